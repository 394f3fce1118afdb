//go:build go1.27 && goexperiment.jsonv2

package json_test

import (
	"encoding/json/jsontext"
	"testing"

	"github.com/mach/mach/internal/testkit"
)

// exactErrors is off where encoding/json stands on version 2: there, errors
// must match in type only.
const exactErrors = false

// streamer has version 2's methods beside the older ones that they outrank.
type streamer struct{ Via string }

func (streamer) MarshalJSON() ([]byte, error) { return []byte(`"old"`), nil }

func (streamer) MarshalJSONTo(e *jsontext.Encoder) error {
	return e.WriteToken(jsontext.String("<new>"))
}

func (s *streamer) UnmarshalJSON([]byte) error {
	s.Via = "old"
	return nil
}

func (s *streamer) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	value, err := d.ReadValue()
	s.Via = "new " + string(value)
	return err
}

func TestVersion2Methods(t *testing.T) { // V1
	testkit.Engines(t, func(t *testing.T) {
		checkMarshal(t, streamer{})
		checkMarshal(t, placed(streamer{}))
		checkUnmarshalPlaced[streamer](t, `{"a": [1]}`, `null`, `[1,]`)
	})
}
