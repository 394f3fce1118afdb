package json_test

import (
	"testing"

	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/internal/testkit/random"
	"github.com/mach/mach/json"
)

func randomConfig(s *random.Source) json.Config {
	return json.Config{
		NoEscapeHTML:        s.OneIn(3),
		UnsortedMaps:        s.OneIn(4),
		NilAsEmpty:          s.OneIn(3),
		Floats:              random.Pick(s, json.Config{}.Floats, json.Decimals(s.IntN(31))),
		Numbers:             random.Pick(s, json.AsFloat64, json.AsNumber, json.AsInt64),
		CaseSensitive:       s.OneIn(3),
		RejectUnknownFields: s.OneIn(4),
		RejectDuplicateKeys: s.OneIn(4),
		ShareInput:          s.OneIn(3),
		SlabStructs:         s.OneIn(3),
		MaxSize:             random.Pick(s, 0, 0, 0, s.IntN(3000)),
		MaxDepth:            random.Pick(s, 0, 0, 0, s.IntN(8)),
		Funcs:               random.Pick(s, nil, nil, nil, unixSeconds, bracketed),
	}
}

func portableEncode(encode encodeFunc) encodeFunc {
	return func(v any) (out []byte, err error) {
		testkit.Portably(func() { out, err = encode(v) })
		return out, err
	}
}

func portableDecode(decode decodeFunc) decodeFunc {
	return func(data []byte, v any) (err error) {
		testkit.Portably(func() { err = decode(data, v) })
		return err
	}
}

// TestEnginesAgree covers mixed options, for which the Go engine is the only oracle.
func TestEnginesAgree(t *testing.T) {
	testkit.NeedGenerated(t)
	testkit.Seeds(t, 800, func(t *testing.T, seed uint64) {
		s := random.New(seed)
		typ, c := s.Type(), randomConfig(s)
		t.Logf("%+v", c)
		for range roundsPerType {
			encode := randomEncodeFunc(s, c)
			if c.UnsortedMaps {
				encode = ignoringOrder(encode)
			}
			compareEncodes(t, randomValue(s, typ), encode, portableEncode(encode))

			decode := random.Pick(s, everyDecoder(c)...)
			compareDecodes(t, sometimesDamaged(s, textFor(s, typ)), randomTarget(s, typ), decode, portableDecode(decode))
		}
	})
}
