package jobs

import (
	"bytes"
	"encoding/json"
	"io"
	"reflect"

	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/internal/entrants"
)

// Agree judges JSON by what the standard package writes.
func Agree(degree entrants.Agreement, got, want []byte) error {
	switch degree {
	case entrants.SameBytes:
		return SameBytes(got, want)
	case entrants.SameValue:
		return sameValue(got, want)
	}
	return sameTokens(got, want)
}

// SameBytes holds mach to exactly what the standard package writes.
func SameBytes(got, want []byte) error {
	if bytes.Equal(got, want) {
		return nil
	}
	at := 0
	for at < min(len(got), len(want)) && got[at] == want[at] {
		at++
	}
	return harness.Lossf("output differs at byte %d: got %.40q, want %.40q", at, got[at:], want[at:])
}

// sameTokens lets a peer spell a number or an escape its own way, which saves
// it no work, but not leave maps unsorted, which does.
func sameTokens(got, want []byte) error {
	difference := SameBytes(got, want)
	if difference == nil {
		return nil
	}
	gots, wants := json.NewDecoder(bytes.NewReader(got)), json.NewDecoder(bytes.NewReader(want))
	for {
		g, gotErr := gots.Token()
		w, wantErr := wants.Token()
		if gotErr == io.EOF && wantErr == io.EOF {
			return nil
		}
		if gotErr == nil && wantErr == nil && g == w {
			continue
		} else if sameValue(got, want) == nil {
			return harness.ErrDoesLess
		}
		return difference
	}
}

// sameValue also allows members in any order.
func sameValue(got, want []byte) error {
	var value any
	if err := json.Unmarshal(want, &value); err != nil {
		return err
	}
	return DecodesTo(got, value)
}

// DecodesTo checks a text against a tree of maps and slices.
func DecodesTo(text []byte, want any) error {
	var got any
	if err := json.Unmarshal(text, &got); err != nil {
		return err
	}
	return SameDecoded(got, want)
}

// SameDecoded holds a value to exactly what the standard package decodes.
func SameDecoded(got, want any) error {
	if !reflect.DeepEqual(got, want) {
		return harness.Loss("the value differs from encoding/json's")
	}
	return nil
}
