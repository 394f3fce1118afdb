//go:build !goexperiment.jsonv2

package json_test

// exactErrors says that errors must also match in wording, offset and field.
const exactErrors = true
