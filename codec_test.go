package mach_test

import (
	"testing"

	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/mach/mach"
	"github.com/mach/mach/kspack"
	"github.com/mach/mach/msgpack"
	"github.com/mach/mach/proto"
)

// formats has every format's codec, with the bytes that a Fallback stores for 7.
var formats = []struct {
	codec                     mach.Codec
	name, contentType, stored string
	ofMessages                bool
}{
	{jsonCodec, "json", "application/json", "\xc1\x6a7", false},
	{gobCodec, "gob", "application/x-gob", "\xc1\x67\x03\x04\x00\x0e", false},
	{kspack.Config{}, "kspack", "application/x-kspack", "\xc1\x6b\x18\x00\x07\x00\x00\x00\x00\x00\x00\x00", false},
	{msgpack.Config{}, "msgpack", "application/vnd.msgpack", "\xc1\x6d\x07", false},
	{proto.Config{}, "proto", "application/x-protobuf", "\xc1\x70\x08\x07", true},
	{proto.JSON{}, "protojson", "application/json", "\xc1\x507", true},
	{marked{renamed{name: "own"}, 0x80}, "own", "application/json", "\xc1\x807", false},
	{marked{renamed{name: "json"}, 0xff}, "json", "application/json", "\xc1\xff7", false},
}

func TestCodecNamesAndContentTypes(t *testing.T) {
	check := func(c mach.Codec, name, contentType string) {
		if c.Name() != name || c.ContentType() != contentType {
			t.Errorf("%T: %q, %q", c, c.Name(), c.ContentType())
		}
	}
	for _, f := range formats {
		check(f.codec, f.name, f.contentType)
	}
	check(mach.Fallback{}, "fallback", "application/octet-stream")
}

func TestMarksAreStoredData(t *testing.T) {
	var all []mach.Codec
	for _, f := range formats {
		all = append(all, f.codec)
	}
	for _, f := range formats {
		var seven any = int64(7)
		if f.ofMessages {
			seven = wrapperspb.Int32(7)
		}
		if got, err := (mach.Fallback{Codecs: codecs(f.codec)}).Marshal(seven); err != nil || string(got) != f.stored {
			t.Errorf("%s: got %x, %v; want %x", f.name, got, err, f.stored)
		}
		for _, reader := range []mach.Fallback{{Codecs: all}, {Unmarked: all}} {
			var got wrapperspb.Int32Value
			var into any = &got.Value
			if f.ofMessages {
				into = &got
			}
			if err := reader.Unmarshal([]byte(f.stored), into); err != nil || got.Value != 7 {
				t.Errorf("%s: read %d, %v", f.name, got.Value, err)
			}
		}
	}
}
