// Package json is a drop-in replacement for [encoding/json]. It gives the same
// bytes, values and errors, and on first use compiles each Go type to machine code.
//
// The documentation of encoding/json applies to every name that the two packages
// share. [Append], [MarshalString], [UnmarshalString] and [Config] are additions.
package json
