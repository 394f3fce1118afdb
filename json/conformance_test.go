package json_test

import (
	std "encoding/json"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/json"
)

// checkEveryReader gives text to each path that parses arbitrary JSON.
func checkEveryReader(t *testing.T, text string) {
	t.Helper()
	checkUnmarshal(t, zero[any](), text)
	checkUnmarshal(t, zero[json.RawMessage](), text)
	checkUnmarshal(t, zero[struct{ A int }](), text, `{"skipped":`+text+`,"A":1}`)
	checkUnmarshal(t, zero[[0]int](), `[`+text+`]`)
	checkMarshal(t, json.RawMessage(text))
	checkTextFunctions(t, text)
	checkStream(t, stream{text: text}, repeated(opDecode, 3), zero[any]())
}

func TestJSONTestSuite(t *testing.T) {
	files := testkit.Files(t, "jsontestsuite/test_parsing/*.json")
	testkit.Engines(t, func(t *testing.T) {
		for _, file := range files {
			t.Run(file.Name, func(t *testing.T) {
				if valid, class := json.Valid(file.Data), file.Name[0]; class != 'i' && valid != (class == 'y') {
					t.Fatalf("Valid = %v", valid)
				}
				text := string(file.Data)
				checkEveryReader(t, text)
				checkUnmarshal(t, zero[[]string](), text)
				checkUnmarshal(t, zero[[]float64](), text)
				checkUnmarshal(t, zero[[]int](), text)
				checkUnmarshal(t, zero[map[string]string](), text)
				checkStream(t, stream{text: text, largestRead: 1}, repeated(opToken, 30), zero[any]())
			})
		}
	})
}

func TestCorpus(t *testing.T) {
	files := testkit.Corpus(t)
	testkit.Engines(t, func(t *testing.T) {
		for _, file := range files {
			t.Run(file.Name, func(t *testing.T) {
				checkEveryReader(t, string(file.Data))
				var v any
				if err := std.Unmarshal(file.Data, &v); err != nil {
					t.Fatal(err)
				}
				checkMarshal(t, v)
			})
		}
	})
}

func TestFloatSet(t *testing.T) {
	var lines [][]string // the bits of a float16, a float32 and a float64, then the text
	for _, file := range testkit.Files(t, "floats/*.txt") {
		for line := range strings.Lines(string(file.Data)) {
			lines = append(lines, strings.Fields(line))
		}
	}
	testkit.Engines(t, func(t *testing.T) {
		for _, line := range lines {
			bits32, err32 := strconv.ParseUint(line[1], 16, 32)
			bits64, err64 := strconv.ParseUint(line[2], 16, 64)
			if err32 != nil || err64 != nil {
				t.Fatalf("malformed line %q", line)
			}
			checkFloatCase(t, line[3], math.Float32frombits(uint32(bits32)))
			checkFloatCase(t, line[3], math.Float64frombits(bits64))
		}
	})
}

func checkFloatCase[F float32 | float64](t *testing.T, text string, want F) {
	t.Helper()
	checkMarshal(t, []F{want, -want})
	if math.IsInf(float64(want), 0) || !std.Valid([]byte(text)) {
		checkUnmarshal(t, zero[F](), text)
		return
	}
	expectDecoded(t, json.Unmarshal, "["+text+",-"+text+"]", []F{want, -want})
}
