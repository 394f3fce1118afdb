package mach

// Codec is a format with its options. The Config of every format is one, and a
// Codec fits the encoding.Codec interface of gRPC. It is safe for concurrent use.
type Codec interface {
	// Marshal returns the encoding of v.
	Marshal(v any) ([]byte, error)
	// Append appends the encoding of v to dst.
	Append(dst []byte, v any) ([]byte, error)
	// Unmarshal decodes data into the value that v points to.
	Unmarshal(data []byte, v any) error
	// Name returns the format's name in lower case, such as "json".
	Name() string
	// ContentType returns the format's media type, such as "application/json".
	ContentType() string
}
