package json

// Name returns "json", the name of the format as a codec.
func (Config) Name() string { return "json" }

// ContentType returns the media type of JSON.
func (Config) ContentType() string { return "application/json" }
