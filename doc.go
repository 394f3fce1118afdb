// Package mach has what all formats share. The formats themselves are the packages json, json/ast,
// proto, msgpack, kspack and gob. This one imports none of them, so a program links only those that it uses.
//
// The Config of each format is a [Codec]. [HTTP] reads requests and writes responses with the codec
// that their headers ask for, and a [Fallback] stores values with the first codec that can take them.
// [Engine] tells whether generated code is running.
package mach
