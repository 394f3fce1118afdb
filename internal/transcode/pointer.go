package transcode

import (
	"errors"
	"slices"

	"github.com/mach/mach/internal/jsonseek"
	"github.com/mach/mach/internal/jsonwire"
	"github.com/mach/mach/internal/pack"
	"github.com/mach/mach/json/ast"
)

var (
	errMissing  = errors.New("no such value")
	errRepeated = errors.New("the key is repeated, so it names no single value")
)

// Pointer leads to a part of a value's JSON form.
type Pointer []jsonseek.Step

// ParsePointer parses a JSON Pointer (RFC 6901).
func ParsePointer(text string) (Pointer, error) {
	path, err := ast.ParsePointer(text)
	pointer := make(Pointer, len(path))
	for i, element := range path {
		switch e := element.(type) {
		case jsonseek.Step:
			pointer[i] = e
		case string:
			pointer[i] = jsonseek.Step{Key: e, Index: jsonseek.NoIndex, Keyed: true}
		}
	}
	return pointer, err
}

// inJSON returns the part of valid text that p leads to.
func (p Pointer) inJSON(text []byte) ([]byte, error) {
	if len(p) == 0 {
		return text, nil
	}
	var s jsonseek.Seeker
	s.Reset(text)
	pos := 0
	for i, step := range p {
		next, err := follow(&s, pos, step)
		if err != nil {
			err = faultAt(next, err)
			for _, step := range slices.Backward(p[:i+1]) {
				err = within(err, step.Key)
			}
			return nil, err
		}
		pos = next
	}
	return text[pos:s.ValueEnd(pos)], nil
}

// follow takes a step into the value at pos. With an error it returns the place to blame.
func follow(s *jsonseek.Seeker, pos int, step jsonseek.Step) (int, error) {
	if !step.Enters(s.Data[pos]) {
		return pos, errMissing
	} else if s.Data[pos] == '[' {
		if element, _, status := s.NextElement(pos+1, step.Index); status == jsonseek.Found {
			return element, nil
		}
		return pos, errMissing
	}
	var (
		filter  jsonseek.Filter
		scratch []byte
	)
	filter.Add(step.Key)
	found, err := pos, errMissing
	for m, status := s.NextMember(pos+1, filter); status == jsonseek.Found; m, status = s.NextMember(s.ValueEnd(m.Value), filter) {
		if key, _ := jsonwire.Unquote(s.Data[m.Start:m.KeyEnd], &scratch); string(key) != step.Key {
			continue
		} else if err == nil {
			return m.Start, errRepeated
		}
		found, err = m.Value, nil
	}
	return found, err
}

// seek checks the whole value, and then follows p for as long as it meets containers. It
// returns how many steps it took or tried.
func (w *packWalker) seek(p Pointer) (int, error) {
	if whole := w.ItemReader; len(p) > 0 {
		if err := whole.Skip(); err != nil {
			return 0, faultAt(0, err)
		}
	}
	for taken, step := range p {
		r, start := w.ItemReader, w.Offset()
		if _, isTime := r.Time(); isTime {
			return taken, nil
		}
		c, err := r.Next(&w.item)
		if err != nil || w.item.Class < pack.ClassArray {
			return taken, faultAt(start, err)
		}
		if err := w.follow(r, c, step); err != nil {
			return taken + 1, faultAt(start, err)
		}
	}
	return len(p), nil
}

// follow moves w to an item of the container that r has just entered.
func (w *packWalker) follow(r pack.ItemReader, c pack.Container, step jsonseek.Step) error {
	isMap, outcome := w.item.Class == pack.ClassMap, errMissing
	for index := 0; ; index++ {
		if more, err := r.More(&c); err != nil {
			return err
		} else if !more {
			return outcome
		}
		start, matches := r.Offset(), index == step.Index
		if isMap {
			if err := r.Key(&w.item); err != nil {
				return err
			}
			key, err := keyText(&w.item)
			matches = err == nil && string(key) == step.Key
		}
		if matches && outcome == nil {
			return faultAt(start, errRepeated)
		} else if matches {
			w.ItemReader, outcome = r, nil
		}
		if err := r.Skip(); err != nil {
			return err
		}
	}
}
