// Package orderpb is the ordinary output of protoc-gen-go and protoc-gen-go-grpc for
// the order service. Generating it needs those two and protoc.
package orderpb

//go:generate protoc --go_out=. --go_opt=paths=source_relative --go-grpc_out=. --go-grpc_opt=paths=source_relative orders.proto
