package json_test

import (
	"encoding"
	"encoding/base64"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/mach/mach/internal/testkit/random"
	"github.com/mach/mach/json"
)

// variation is one way for a valid text to depart from what Marshal writes.
type variation int

const (
	reordered variation = iota
	duplicated
	missing
	unknown
	recased
	escaped
	nulls
	spaced
	wrongKinds
	oversized
	variations
)

// textWriter writes valid JSON that roughly suits a type. It need not know
// exactly how names resolve, since the oracle decides what a text means.
type textWriter struct {
	*random.Source
	rarity [variations]int // once in so many chances; 0 is never
	budget int
	out    []byte
}

// textFor returns a valid text for t, with a few variations switched on.
func textFor(s *random.Source, t reflect.Type) string {
	w := &textWriter{Source: s, budget: 200}
	for v := range variations {
		if s.OneIn(4) {
			w.rarity[v] = random.Pick(s, 2, 4, 12)
		}
	}
	if !s.OneIn(4) {
		w.rarity[oversized] = 0
	}
	w.value(t, 0)
	return string(w.out)
}

func anyText(s *random.Source) string { return textFor(s, anyType) }

var anyType = reflect.TypeFor[any]()

func (w *textWriter) now(v variation) bool { return w.rarity[v] > 0 && w.OneIn(w.rarity[v]) }

func (w *textWriter) write(text string) { w.out = append(w.out, text...) }

func (w *textWriter) space() {
	if w.now(spaced) {
		w.write(random.Pick(w.Source, " ", " ", "\n", "\t", "\r\n", "\n"+strings.Repeat(" ", w.IntN(70)), " \t\n\r"))
	}
}

func (w *textWriter) value(t reflect.Type, depth int) {
	w.budget--
	w.space()
	switch {
	case depth > 14 || depth > 0 && w.now(nulls):
		w.write("null")
	case depth > 0 && w.now(wrongKinds):
		w.arbitrary(depth)
	default:
		w.fitting(t, depth)
	}
	w.space()
}

var arbitraryTypes = []reflect.Type{
	reflect.TypeFor[bool](), reflect.TypeFor[int8](), reflect.TypeFor[uint64](), reflect.TypeFor[float64](), reflect.TypeFor[string](),
	reflect.TypeFor[string](), reflect.TypeFor[chan int](), reflect.TypeFor[random.Base](), reflect.TypeFor[[]any](), reflect.TypeFor[map[string]any](),
}

func (w *textWriter) arbitrary(depth int) {
	choices := arbitraryTypes
	if depth == 0 && !w.OneIn(3) {
		choices = choices[len(choices)-2:]
	}
	w.fitting(random.Pick(w.Source, choices...), depth)
}

func pointerImplements[I any](t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[I]())
}

func (w *textWriter) fitting(t reflect.Type, depth int) {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Time]() || t == reflect.TypeFor[random.EmbedsTime]():
		w.quoted(w.timeText())
	case t == reflect.TypeFor[json.Number]():
		w.write(fmt.Sprintf(random.Pick(w.Source, `%s`, `%s`, `"%s"`), w.Decimal()))
	case kind == reflect.Interface || pointerImplements[json.Unmarshaler](t):
		w.arbitrary(depth)
	case kind == reflect.String || pointerImplements[encoding.TextUnmarshaler](t):
		w.quoted(w.stringText())
	case kind == reflect.Pointer && w.budget > 0:
		w.fitting(t.Elem(), depth+1)
	case kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8 && !w.OneIn(5):
		w.quoted(w.base64Text())
	case kind == reflect.Slice || kind == reflect.Array:
		w.list("[", w.length(t), "]", func(int) { w.value(t.Elem(), depth+1) })
	case kind == reflect.Map:
		members := make([]member, w.length(t))
		for i := range members {
			members[i] = member{name: w.mapKey(t.Key()), typ: t.Elem()}
		}
		w.object(members, depth)
	case kind == reflect.Struct:
		w.object(membersOf(t, 0), depth)
	default:
		w.write(w.scalar(t))
	}
}

func (w *textWriter) scalar(t reflect.Type) string {
	switch v := reflect.Zero(t); {
	case v.Kind() == reflect.Bool:
		return strconv.FormatBool(w.OneIn(2))
	case v.CanInt():
		return strconv.FormatInt(w.Int(t.Bits()), 10)
	case v.CanUint():
		return strconv.FormatUint(w.Uint(t.Bits()), 10)
	case v.CanFloat() && w.OneIn(4):
		return w.Decimal()
	case v.CanFloat():
		return strconv.FormatFloat(w.Float(t.Bits()), 'g', -1, t.Bits())
	}
	return "null"
}

func (w *textWriter) large() bool {
	if w.budget <= 0 || !w.now(oversized) {
		return false
	}
	w.budget -= 100
	return true
}

func (w *textWriter) length(t reflect.Type) int {
	switch {
	case t.Kind() == reflect.Array && !w.OneIn(4):
		return t.Len()
	case w.large():
		return min(w.LargeSize()/int(max(t.Elem().Size(), 1)), random.Pick(w.Source, 600, 600, 9000))
	case w.budget <= 0:
		return w.IntN(2)
	}
	return w.IntN(random.Pick(w.Source, 3, 5, 5, 20))
}

func (w *textWriter) stringText() string {
	switch {
	case w.large():
		return w.TextOf(w.LargeSize())
	case w.now(wrongKinds):
		return random.Poison
	}
	return w.Text()
}

func (w *textWriter) base64Text() string {
	text := base64.StdEncoding.EncodeToString([]byte(w.stringText()))
	if w.now(wrongKinds) {
		return w.splice(text, "\n", "\r\n", "=", "-", " ", "é", "")
	}
	return text
}

func (w *textWriter) timeText() string {
	text := w.Time().Format(random.Pick(w.Source, time.RFC3339, time.RFC3339Nano, time.RFC3339Nano, "2006-01-02T15:04:05.000-07:00"))
	if w.now(wrongKinds) {
		return w.splice(text, "0", "3", "6", "9", ",", " ", "t", "z", "0000", "")
	}
	return text
}

// splice puts one of the pieces into text, before a byte or in its place.
func (w *textWriter) splice(text string, pieces ...string) string {
	at := w.IntN(len(text) + 1)
	return text[:at] + random.Pick(w.Source, pieces...) + text[min(len(text), at+w.IntN(2)):]
}

func (w *textWriter) mapKey(t reflect.Type) string {
	switch {
	case t.Kind() == reflect.String || t.Kind() == reflect.Struct:
		return random.Pick(w.Source, w.stringText(), random.Pick(w.Source, random.FieldNames...))
	case w.now(wrongKinds):
		return random.Pick(w.Source, "", "x", "+1", "01", "-0", "1.0", " 1", "-1", "300", "18446744073709551616")
	}
	return w.scalar(t)
}

type member struct {
	name   string
	typ    reflect.Type
	quoted bool
}

func membersOf(t reflect.Type, embedding int) []member {
	var members []member
	for field := range t.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		inner := field.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		switch {
		case name != "":
		case !field.Anonymous || inner.Kind() != reflect.Struct:
			name = field.Name
		default:
			if embedding < 4 {
				members = append(members, membersOf(inner, embedding+1)...)
			}
			continue
		}
		scalar := inner.Kind() <= reflect.Float64 || inner.Kind() == reflect.String
		members = append(members, member{name, field.Type, scalar && strings.Contains(options, "string")})
	}
	return members
}

func (w *textWriter) object(members []member, depth int) {
	var varied []member
	for _, m := range members {
		if w.budget > 0 && w.now(unknown) {
			name := random.Pick(w.Source, w.Text(), m.name+"x", w.splice(m.name, "", "_", "-", "\x00"), random.Pick(w.Source, random.FieldNames...))
			varied = append(varied, member{name: name, typ: anyType})
		}
		if !w.now(missing) {
			varied = append(varied, m)
		}
		if w.budget > 0 && w.now(duplicated) {
			varied = slices.Insert(varied, w.IntN(len(varied)+1), m)
		}
	}
	if w.now(reordered) {
		w.Shuffle(len(varied), reflect.Swapper(varied))
	}
	w.list("{", len(varied), "}", func(i int) { w.member(varied[i], depth) })
}

func (w *textWriter) member(m member, depth int) {
	if w.now(recased) {
		m.name = strings.Map(random.Pick(w.Source, unicode.ToLower, unicode.ToUpper, unicode.SimpleFold, func(r rune) rune {
			return random.Pick(w.Source, r, r, r, unicode.SimpleFold(r), r^0x20)
		}), m.name)
	}
	w.space()
	w.quoted(m.name)
	w.space()
	w.write(":")
	if !m.quoted || w.now(wrongKinds) {
		w.value(m.typ, depth+1)
		return
	}
	inner := *w
	inner.out, inner.rarity[spaced] = nil, 20*w.rarity[spaced]
	inner.value(m.typ, depth+1)
	w.quoted(string(inner.out))
}

func (w *textWriter) list(open string, n int, closer string, item func(i int)) {
	w.write(open)
	for i := range n {
		if i > 0 {
			w.write(",")
		}
		item(i)
	}
	w.space()
	w.write(closer)
}

// quoted writes text as a JSON string, leaving malformed UTF-8 as it is.
func (w *textWriter) quoted(text string) {
	w.write(`"`)
	fancy := w.now(escaped)
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		short := strings.IndexRune("\"\\\b\f\n\r\t/", r)
		switch escape := fancy && w.OneIn(3); {
		case short >= 0 && escape == (r == '/'):
			w.write(`\` + `"\bfnrt/`[short:short+1])
		case escape || r < ' ':
			for _, unit := range utf16.AppendRune(nil, r) {
				w.out = fmt.Appendf(w.out, random.Pick(w.Source, `\u%04x`, `\u%04X`), unit)
			}
		default:
			w.write(text[:size])
		}
		if fancy && w.OneIn(60) {
			w.write(random.Pick(w.Source, `\ud83d`, `\ude00`, `\ud83d\ud83d\ude00`, `\udbff\u0041`))
		}
		text = text[size:]
	}
	w.write(`"`)
}

// damage makes a small change to a text, which most often leaves it invalid.
func damage(s *random.Source, text string) string {
	at := s.IntN(len(text) + 1)
	if next := strings.IndexAny(text[at:], `{}[],:"\`); next >= 0 && s.OneIn(2) {
		at += next + s.IntN(2)
	}
	piece := random.Pick(s, "{", "}", "[", "]", ",", ":", `"`, `\`, `\u12`, `\x`, "0", "-", "+", ".", "e", "t", "nul", "null",
		" ", "\n", "\f", "\x00", "\x1f", "\xff", "\ufeff", "//", string([]byte{byte(s.Uint32())}))
	after := text[min(len(text), at+1):]
	return random.Pick(s, text[:at], text[:at]+after, text[:at]+piece+after, text[:at]+piece+text[at:], text+piece,
		text[:at]+text[s.IntN(len(text)+1):])
}

func sometimesDamaged(s *random.Source, text string) string {
	if s.OneIn(4) {
		return damage(s, text)
	}
	return text
}
