package suites

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
)

// sameBytes holds mach to exactly what the standard package writes.
func sameBytes(got, want []byte) error {
	if bytes.Equal(got, want) {
		return nil
	}
	at := 0
	for at < min(len(got), len(want)) && got[at] == want[at] {
		at++
	}
	return fmt.Errorf("output differs at byte %d: got %.40q, want %.40q", at, got[at:], want[at:])
}

// sameTokens lets a peer spell a number or an escape its own way, which saves
// it no work, but not leave maps unsorted, which does.
func sameTokens(got, want []byte) error {
	difference := sameBytes(got, want)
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
		if gotErr != nil || wantErr != nil || g != w {
			return difference
		}
	}
}

// sameValue also allows members in any order.
func sameValue(got, want []byte) error {
	var g, w any
	if err := errors.Join(json.Unmarshal(got, &g), json.Unmarshal(want, &w)); err != nil {
		return err
	}
	return sameDecoded(g, w)
}

func sameDecoded(got, want any) error {
	if !reflect.DeepEqual(got, want) {
		return errors.New("the value differs from encoding/json's")
	}
	return nil
}
