package interop

import (
	"io"
	"log"
	"strings"
	"testing"

	vmihailenco "github.com/vmihailenco/msgpack/v5"

	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/internal/testkit/random"
	"github.com/mach/mach/msgpack"
)

// theirBytes returns nil where vmihailenco fails or panics.
func theirBytes(v any) []byte {
	defer func() { _ = recover() }()
	data, err := vmihailenco.Marshal(v)
	if err != nil {
		return nil
	}
	return data
}

func TestVmihailencoAgreesOnRandomTypes(t *testing.T) {
	defer log.SetOutput(log.Writer())
	log.SetOutput(io.Discard) // it warns of repeated names
	compared := 0
	testkit.Seeds(t, 600, func(t *testing.T, seed uint64) {
		s := random.New(seed)
		s.TagKey = "msgpack"
		typ := s.Type()
		if strings.Contains(typ.String(), "SelfEmbedder") {
			return // it would recurse without end
		}
		v := s.Value(typ)
		// The trees hide the order of maps and the widths of integers.
		var got, want any
		if data := theirBytes(v); data == nil || msgpack.Unmarshal(data, &want) != nil {
			return
		}
		check(t, msgpack.Unmarshal(marshal(t, msgpack.Config{}, v), &got))
		if compared++; testkit.Diff(got, want) != "" {
			t.Errorf("%s: %s", testkit.Clip(typ.String()), testkit.Diff(got, want))
		}
	})
	if compared < testkit.Cases(600)/3 && !testkit.Tracing() {
		t.Errorf("only %d types were compared", compared)
	}
}
