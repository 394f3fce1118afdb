package cases

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func TestSeededCasesRepeat(t *testing.T) {
	for _, c := range slices.Concat(Unseen(), DecodeVariations(), EncodeVariations()) {
		first, err := c.Load()
		second, _ := c.Load()
		if err != nil || !json.Valid(first.JSON) || !bytes.Equal(first.JSON, second.JSON) {
			t.Errorf("%s: the text is invalid or differs between loads (error %v)", c.Name, err)
		}
	}
}

func TestSizes(t *testing.T) {
	for want, value := range map[int]any{400: newOrder(newSource()), 110_000: newBatch(newSource())} {
		if got := len(mustMarshal(value)); got < want*95/100 || got > want*105/100 {
			t.Errorf("%T is %d bytes, want about %d", value, got, want)
		}
	}
}

func TestMissingDocumentsAreExplained(t *testing.T) {
	if _, err := TwitterCase(Testdata(t.TempDir())).Load(); err == nil || !strings.Contains(err.Error(), "-testdata") {
		t.Errorf("error %v does not name the flag", err)
	}
}
