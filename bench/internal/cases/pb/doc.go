// Package pb registers the message types of the Protobuf benchmarks. The code of the
// schemas in this directory is committed. For the public ones, run go generate here.
package pb

import (
	_ "github.com/mach/mach/bench/internal/cases/pb/generated/plain/samples"
	_ "github.com/mach/mach/bench/internal/cases/pb/generated/plain/shop"
	_ "github.com/mach/mach/bench/internal/cases/pb/generated/pooled/shop"
)

//go:generate go run ../../../cmd/genpb

// Each schema is generated twice, under these prefixes of its package name, since
// pooling changes the code that vtprotobuf writes for every caller.
const (
	Plain  = "plain"
	Pooled = "pooled"
)
