package sweep

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/mach/mach/bench/internal/cases"
)

// fieldTypes are the kinds of field, by the names in Options.Kinds.
var fieldTypes = map[string]reflect.Type{
	"string": reflect.TypeFor[string](), "integer": reflect.TypeFor[int64](),
	"float": reflect.TypeFor[float64](), "array": reflect.TypeFor[[]int64](),
}

// A generator makes a message: a struct with a list of records of one shape.
type generator struct {
	shape shape
	kinds []string // that the fields have in turn
	*rand.Rand
}

func random(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

// specimen returns a message of about size bytes of compact JSON, or of one record.
func (g generator) specimen(size int) (cases.Specimen, error) {
	sender := reflect.New(g.messageType(g.shape[unknown]))
	records := sender.Elem().Field(0)
	for written, last := 0, 0; written == 0 || written+last/2 < size; written += last {
		record := reflect.New(records.Type().Elem()).Elem()
		g.fill(record)
		records.Set(reflect.Append(records, record))
		text, err := json.Marshal(record.Interface())
		if last = len(text) + 1; err != nil {
			return cases.Specimen{}, err
		}
	}
	reader := g.messageType(0)
	s := cases.Specimen{Value: reflect.New(reader).Interface(), Sent: sender.Interface(), Target: cases.ZeroedOf(reader)}
	text, err := g.appendText(nil, sender.Elem())
	if s.JSON = text; err == nil && g.shape[whiteSpace] == indented {
		var out bytes.Buffer
		err = json.Indent(&out, text, "", "  ")
		s.JSON = out.Bytes()
	}
	if err != nil {
		return s, err
	}
	return s, json.Unmarshal(s.JSON, s.Value)
}

// messageType has the given percentage of fields that the reader's type lacks.
func (g generator) messageType(unknownShare int) reflect.Type {
	var own []reflect.StructField
	add := func(prefix string, i int) {
		t := fieldTypes[g.kinds[i%len(g.kinds)]]
		if g.shape[nulls] > 0 && t.Kind() != reflect.Slice {
			t = reflect.PointerTo(t)
		}
		own = append(own, reflect.StructField{Name: prefix + strconv.Itoa(i), Type: t})
	}
	extras := 0
	for i := range g.shape[fields] {
		add("Field", i)
		for ; extras < (i+1)*unknownShare/(100-unknownShare); extras++ {
			add("Extra", extras)
		}
	}
	record := reflect.StructOf(own)
	for range g.shape[depth] {
		record = reflect.StructOf(append(slices.Clone(own), reflect.StructField{Name: "Child", Type: record}))
	}
	return reflect.StructOf([]reflect.StructField{{Name: "Records", Type: reflect.SliceOf(record)}})
}

func (g generator) chance(percent int) bool { return g.IntN(100) < percent }

// fill stores no zero behind a pointer, which gob would lose.
func (g generator) fill(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for _, field := range v.Fields() {
			if field.Kind() == reflect.Struct || !g.chance(g.shape[nulls]) {
				g.fill(field)
			}
		}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		g.fill(v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), g.shape[arrayLength], g.shape[arrayLength]))
		for i := range v.Len() {
			g.fill(v.Index(i))
		}
	case reflect.String:
		v.SetString(g.text())
	case reflect.Int64:
		lowest := int64(math.Pow10(g.shape[integerDigits] - 1))
		v.SetInt(lowest + g.Int64N(9*lowest))
	case reflect.Float64:
		v.SetFloat(floatOf(g.Rand, g.shape[floatDigits]))
	}
}

var wideCharacters = strings.Split("é ü ж λ 山 語 € 😀", " ")

func (g generator) text() string {
	const escaped, plain = "\"\\\n\t<", "abcdefghijklmnopqrstuvwxyz0123456789    "
	text := make([]byte, 0, g.shape[stringLength])
	for room := g.shape[stringLength]; room > 0; room = g.shape[stringLength] - len(text) {
		if g.chance(g.shape[escapes]) {
			text = append(text, escaped[g.IntN(len(escaped))])
		} else if wide := wideCharacters[g.IntN(len(wideCharacters))]; g.chance(g.shape[nonASCII]) && len(wide) <= room {
			text = append(text, wide...)
		} else {
			text = append(text, plain[g.IntN(len(plain))])
		}
	}
	return string(text)
}

// floatOf returns a number from 10 to 100 whose shortest form has that many digits.
func floatOf(r *rand.Rand, digits int) float64 {
	for {
		text := strconv.FormatFloat(10+90*r.Float64(), 'f', digits-2, 64)
		if f, _ := strconv.ParseFloat(text, 64); f < 100 && len(strconv.FormatFloat(f, 'f', -1, 64)) == len(text) {
			return f
		}
	}
}

// appendText writes v with the shape's order of keys, and its spaces on one line.
func (g generator) appendText(text []byte, v reflect.Value) (_ []byte, err error) {
	gap := ""
	if g.shape[whiteSpace] == spaced {
		gap = " "
	}
	var order []int
	brackets := "{}"
	switch {
	case v.Kind() == reflect.Struct:
		order = g.fieldOrder(v.NumField())
	case v.Kind() == reflect.Slice && !v.IsNil():
		order, brackets = ascending(v.Len()), "[]"
	default:
		scalar, err := json.Marshal(v.Interface())
		return append(text, scalar...), err
	}
	text = append(text, brackets[0])
	for n, i := range order {
		if n > 0 {
			text = append(text, ","+gap...)
		}
		if v.Kind() == reflect.Slice {
			text, err = g.appendText(text, v.Index(i))
		} else {
			text, err = g.appendText(fmt.Appendf(text, "%q:%s", v.Type().Field(i).Name, gap), v.Field(i))
		}
		if err != nil {
			return nil, err
		}
	}
	return append(text, brackets[1]), nil
}

func ascending(n int) []int {
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	return order
}

func (g generator) fieldOrder(n int) []int {
	if g.shape[keyOrder] == shuffled {
		return g.Perm(n)
	}
	order := ascending(n)
	if g.shape[keyOrder] == reversed {
		slices.Reverse(order)
	}
	return order
}
