// Package graph declares 300 struct types that all reach one another, as the
// types of a large API client do. They are generated because reflect can make
// neither named nor recursive types.
package graph

//go:generate go run generate.go
