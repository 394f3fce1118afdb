package json

import (
	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jsondec"
	"github.com/mach/mach/internal/jsonwire"
)

var standardDecoding = jsondec.Options{MaxDepth: jsonwire.MaxDepth}

// Unmarshal decodes data into the target of the pointer v, as
// [encoding/json.Unmarshal] does. Nothing in the result points into data.
func Unmarshal(data []byte, v any) error { return jsondec.Unmarshal(data, v, &standardDecoding) }

// UnmarshalString is like [Unmarshal], without the copy that a conversion would make.
func UnmarshalString(s string, v any) error { return Config{}.UnmarshalString(s, v) }

// Unmarshal is like the package's [Unmarshal].
func (c Config) Unmarshal(data []byte, v any) error { return c.unmarshal(data, v, false) }

// UnmarshalString is like the package's [UnmarshalString].
func (c Config) UnmarshalString(s string, v any) error { return c.unmarshal(alloc.AsBytes(s), v, true) }

func (c *Config) unmarshal(data []byte, v any, readOnly bool) error {
	if c.MaxSize > 0 && len(data) > c.MaxSize {
		return jsonwire.SizeError(c.MaxSize)
	}
	o := c.decoding()
	o.ReadOnly = readOnly
	return jsondec.Unmarshal(data, v, &o)
}
