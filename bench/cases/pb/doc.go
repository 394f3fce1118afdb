// Package pb registers the message types of the Protobuf benchmarks. Most come from
// public schemas, so their code is not committed: run go generate here first.
package pb

//go:generate go run ../../cmd/genpb

// Each schema is generated twice, under these prefixes of its package name, since
// pooling changes the code that vtprotobuf writes for every caller.
const (
	Plain  = "plain"
	Pooled = "pooled"
)
