// Package ast reads and changes parts of a JSON document without decoding the rest.
//
// [Get] and [GetMany] skip to the values asked for. [Set], [Delete] and [Edits]
// return a new document in which every other byte is as it was. [Parse] validates a
// document and returns a tree, for many lookups or edits, or to hold data that has
// no schema.
//
// A path is a list of string keys and int indexes; see [Path]. Keys compare after
// unescaping. Where an object repeats a key, reading gives the first member, and
// writing acts on all of them.
//
// Nodes refer to the text that they came from, which must not change while they
// are in use; [Node.Clone] detaches one. The package never writes to that text.
package ast
