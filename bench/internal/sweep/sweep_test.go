package sweep

import (
	"bytes"
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"testing"

	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/internal/cases"
)

func generate(t *testing.T, seed uint64, s shape, size int) cases.Specimen {
	t.Helper()
	specimen, err := generator{s, Defaults().Kinds, random(seed)}.specimen(size)
	if err != nil {
		t.Fatal(err)
	}
	return specimen
}

func TestSeedDecidesTheData(t *testing.T) {
	first, again, other := generate(t, 1, base, 2000), generate(t, 1, base, 2000), generate(t, 2, base, 2000)
	if !bytes.Equal(first.JSON, again.JSON) || bytes.Equal(first.JSON, other.JSON) {
		t.Error("the text does not follow the seed")
	}
	if want, err := json.Marshal(first.Sent); err != nil || !bytes.Equal(first.JSON, want) {
		t.Errorf("got %s, want %s", first.JSON, want)
	}
}

func TestEachDimensionShowsInTheText(t *testing.T) {
	for _, c := range []struct {
		dimension, level int
		pattern          string
	}{
		{depth, 8, `^[^{]*\{[^{]*(\{[^{}]*){9}\}{9}`},
		{fields, 64, `"Field63":[^"]*"Child"`},
		{stringLength, 256, `"Field0":"[^"]{256}"`},
		{floatDigits, 17, `"Field2":\d\d\.\d{15},`},
		{integerDigits, 18, `"Field1":\d{18},`},
		{arrayLength, 64, `\[(\d+,){63}\d+\]`},
		{escapes, 50, `\\n.*\\u003c`},
		{nonASCII, 100, `"[^\x00-\x7f]{8}`},
		{nulls, 90, `(:null,"\w+"){4}`},
		{unknown, 50, `"Extra7"[^F]*"Child"`},
		{keyOrder, reversed, `^\{"Records":\[\{"Child":\{"Field7"`},
		{whiteSpace, spaced, `", "Field1": `},
		{whiteSpace, indented, `\n {6}"Field0": `},
	} {
		s := base
		s[c.dimension] = c.level
		pattern := regexp.MustCompile(c.pattern)
		if !pattern.Match(generate(t, 1, s, 3000).JSON) || pattern.Match(generate(t, 1, base, 3000).JSON) {
			t.Errorf("%s: %s does not tell it from the base", s, c.pattern)
		}
	}
}

func TestReaderLacksTheUnknownFields(t *testing.T) {
	s := base
	s[unknown] = 50
	specimen := generate(t, 1, s, 100)
	if text, _ := json.Marshal(specimen.Value); bytes.Contains(text, []byte("Extra")) || reflect.TypeOf(specimen.Sent) == reflect.TypeOf(specimen.Value) {
		t.Errorf("the reader has %s", text)
	}
}

func TestSizes(t *testing.T) {
	for _, want := range []int{100, 1e3, 1e5} {
		if got := len(generate(t, 1, smallest, want).JSON); got < want*9/10 || got > want*11/10 {
			t.Errorf("%d bytes, want about %d", got, want)
		}
	}
}

func TestCoveringHasEveryTwoLevels(t *testing.T) {
	shapes := covering(random(3))
	for a := range dimensions {
		for b := range a {
			for _, x := range dimensions[a].levels {
				for _, y := range dimensions[b].levels {
					if !slices.ContainsFunc(shapes, func(s shape) bool { return s[a] == x && s[b] == y }) {
						t.Errorf("%s=%d never meets %s=%d", dimensions[a].name, x, dimensions[b].name, y)
					}
				}
			}
		}
	}
	if len(shapes) > 60 {
		t.Errorf("%d shapes are no sample", len(shapes))
	}
}

func TestKneeIsInTheCostOfAByte(t *testing.T) {
	id := harness.ID{Format: "json", Name: "mach"}
	s := series{steps: []string{"a", "b", "c"}}
	var r harness.Report
	for i, step := range [][2]float64{{100, 100}, {1000, 1100}, {10000, 20000}} {
		sample := harness.Sample{Nanoseconds: step[1]}
		s.cases = append(s.cases, cases.Case{Name: s.steps[i]})
		r.Rows = append(r.Rows, harness.Row{Group: "decode", Name: s.steps[i], Results: []harness.Result{
			{ID: id, Outcome: harness.Sound, Size: step[0], Sample: sample, Samples: []harness.Sample{sample}},
		}})
	}
	section, knees := s.section(r)
	if cells := section.Tables[0].Lines[0].Cells; !slices.Equal(knees, []Knee{{id, "decode", "c"}}) || cells[3] != "^2.000" {
		t.Errorf("knees %v, cells %q", knees, cells)
	}
}
