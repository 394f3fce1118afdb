// Package jsonseek moves through JSON text without validating what it skips. It
// checks the punctuation of the containers that it walks, and that strings end and
// brackets balance within the values that it passes over.
package jsonseek

import (
	"encoding/binary"
	"unsafe"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jit"
	"github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/jsonscan"
	"github.com/mach/mach/internal/jsonwire"
)

// stride is how much text one uninterruptible step takes at most.
const stride = 128 << 10

// Malformed is returned in place of an offset where the text is not JSON.
const Malformed = -1

// Status is the outcome of a search within a container.
type Status uint8

// The outcomes of a search.
const (
	Found  Status = iota
	Closed        // the container has ended
	Failed        // the text is not JSON
)

// Seeker walks one text. It may be on the stack.
type Seeker struct {
	machine jit.Machine

	// Data is the text. Generated code has its address, so it must not be on a
	// stack: see [Seeker.Reset].
	Data []byte
	// Depth is the number of containers around the values being skipped.
	Depth int

	code    *kernels // nil if Go does everything
	inPlace int      // how far Limit may be
	mirror  []byte   // keeps the memory that generated code copies to
}

// escape is never set. Storing a slice through it keeps that off its owner's stack,
// which may move while generated code has the address.
var escape *[]byte

func keepOffStack(b []byte) {
	if escape != nil {
		*escape = b
	}
}

// Reset makes data the text.
func (s *Seeker) Reset(data []byte) {
	keepOffStack(data)
	s.Data, s.Depth, s.code = data, 0, nil
	if jit.Enabled() {
		s.code, s.inPlace = plainKernels(), jsonscan.InPlace(data)
	}
}

// MirrorSlack is the room that a mirror needs beyond the text.
const MirrorSlack = ir.BlockSize

// StartMirror lets the seeker copy the text from pos on to dst while it skips, so that
// the wait for memory and the work overlap. dst must have room for all of that and
// [MirrorSlack], any of which may be overwritten.
func (s *Seeker) StartMirror(dst []byte, pos int) {
	if s.code == nil || len(dst) < len(s.Data)-pos+MirrorSlack || mirroringKernels() == nil {
		return
	}
	keepOffStack(dst)
	s.code, s.mirror = mirroringKernels(), dst
	// Aligned stores are cheaper, so the copy up to the first whole line is made here.
	lead := copy(dst[:-uintptr(unsafe.Pointer(&dst[0]))%ir.BlockSize], s.Data[pos:])
	next := s.origin() + uintptr(pos+lead)
	binary.LittleEndian.PutUint64(s.machine.Scratch[mirrorNext:], uint64(next))
	binary.LittleEndian.PutUint64(s.machine.Scratch[mirrorDistance:], uint64(uintptr(unsafe.Pointer(&dst[lead]))-next))
}

// Mirroring reports whether a mirror is on.
func (s *Seeker) Mirroring() bool { return s.mirror != nil }

// StopMirror ends a mirror that is on, and returns the offset up to which it has copied.
func (s *Seeker) StopMirror() int {
	s.code, s.mirror = plainKernels(), nil
	return int(uintptr(binary.LittleEndian.Uint64(s.machine.Scratch[mirrorNext:])) - s.origin())
}

// Filter is a set of keys that may hold some more than were added.
type Filter uint64

// Add adds a key to the filter.
func (f *Filter) Add(key string) {
	switch n := len(key); n {
	case 0:
		*f = ^Filter(0)
	case 1:
		*f |= keyBit(n, key[0], '"', key[0])
	default:
		*f |= keyBit(n, key[n/2], key[n-2], key[n-1])
	}
}

const keyMixer = 0x61C88647

func keyBit(length int, middle, nextToLast, last byte) Filter {
	return 1 << ((uint32(length) + 8*uint32(middle) + uint32(nextToLast) + uint32(last)<<8) * keyMixer >> 26)
}

// Member is the place of an object's member.
type Member struct {
	Start, KeyEnd, Value int
	// Plain is set if the key is ASCII without escapes.
	Plain bool
}

// Item moves from just past an opening bracket, or from the end of an item, to the
// next item, or else to the closer.
func (s *Seeker) Item(pos int, closer byte) (int, Status) {
	data := s.Data
	first := data[pos-1] == closer-2
	switch pos = jsonwire.SkipSpace(data, pos); {
	case pos == len(data):
		return pos, Failed
	case data[pos] == closer:
		return pos, Closed
	case first:
		return pos, Found
	case data[pos] != ',':
		return pos, Failed
	}
	if pos = jsonwire.SkipSpace(data, pos+1); pos == len(data) {
		return pos, Failed
	}
	return pos, Found
}

// NextMember is like [Seeker.Item] for the next member whose key may be in keys. If
// there is none, the closing bracket is at the result's Start.
func (s *Seeker) NextMember(pos int, keys Filter) (Member, Status) {
	s.machine.Regs[wanted] = uintptr(keys)
	for pos != Malformed {
		start, status := s.Item(pos, '}')
		if status != Found {
			return Member{Start: start}, status
		}
		at := atKey
		if pos = start; s.code != nil {
			pos, at = s.run(s.code.keys, start, atKey)
		}
		for at == atKey {
			m, ok := s.member(jsonwire.SkipSpace(s.Data, pos))
			if !ok {
				return m, Failed
			}
			if n := m.KeyEnd - m.Start - 2; !m.Plain || keys&keyBit(n, s.Data[m.Start+1+n/2], s.Data[m.KeyEnd-3], s.Data[m.KeyEnd-2]) != 0 {
				return m, Found
			}
			if pos, at = m.Value, atValue; s.code != nil {
				pos, at = s.run(s.code.members, pos, atValue)
			}
		}
		if at == atWantedValue && pos < len(s.Data) {
			return Member{s.offset(mark), s.offset(keyEnd), pos, true}, Found
		}
		pos = s.finishValue(pos, at)
	}
	return Member{}, Failed
}

// member reads the key at start and its colon.
func (s *Seeker) member(start int) (m Member, ok bool) {
	data := s.Data
	if start >= len(data) || data[start] != '"' {
		return m, false
	}
	end := jsonwire.ASCIIEnd(data, start+1) + 1
	plain := end <= len(data) && data[end-1] == '"'
	if !plain {
		if end, ok = jsonwire.ScalarEnd(data, start); !ok {
			return m, false
		}
	}
	colon := jsonwire.SkipSpace(data, end)
	if colon == len(data) || data[colon] != ':' {
		return m, false
	}
	value := jsonwire.SkipSpace(data, colon+1)
	return Member{start, end, value, plain}, value < len(data)
}

// NextElement is like [Seeker.Item], but first skips n elements. It also returns
// how many of those the array did not have.
func (s *Seeker) NextElement(pos, n int) (next, lacking int, status Status) {
	for {
		if pos, status = s.Item(pos, ']'); status != Found || n == 0 {
			return pos, n, status
		}
		at := atValue
		if s.code != nil {
			s.machine.Regs[wanted] = uintptr(n)
			pos, at = s.run(s.code.elements, pos, atValue)
			n = int(s.machine.Regs[wanted])
		}
		if pos = s.finishValue(pos, at); pos == Malformed {
			return pos, n, Failed
		}
		n--
	}
}

// finishValue returns the end of the value that a kernel stopped in.
func (s *Seeker) finishValue(pos int, at stop) int {
	switch {
	case pos > len(s.Data):
		return Malformed
	case at == afterValue:
		return pos
	case at == inContainer:
		return s.containerEnd(pos, int(s.machine.Regs[depth])+1, s.machine.Regs[inString] != 0)
	}
	return s.ValueEnd(jsonwire.SkipSpace(s.Data, pos))
}

// ValueEnd returns the end of the value at pos, or [Malformed].
func (s *Seeker) ValueEnd(pos int) int {
	data := s.Data
	switch {
	case pos >= len(data):
		return Malformed
	case data[pos] == '"':
		if end := jsonwire.ASCIIEnd(data[:min(len(data), pos+ir.BlockSize)], pos+1); end < len(data) && data[end] == '"' {
			return end + 1
		}
		return stringEnd(data, pos+1)
	case data[pos]|0x20 == '{':
		return s.containerEnd(pos+1, 1, false)
	case endsWord[data[pos]]:
		return Malformed
	}
	for pos < len(data) && !endsWord[data[pos]] {
		pos++
	}
	return pos
}

// ContainerEnd moves from between the items of a container to just past its end,
// or returns [Malformed]. Depth must not count that container.
func (s *Seeker) ContainerEnd(pos int) int { return s.containerEnd(pos, 1, false) }

// endsWord marks the bytes that a skipped number or literal runs up to.
var endsWord = func() (table [256]bool) {
	for c := range table {
		table[c] = int8(c) <= '"' || c == ',' || c == '\\' || c|0x20 == '{' || c|0x20 == '}'
	}
	return table
}()

// stringEnd moves from within a string, but not within an escape, to just past it.
func stringEnd(data []byte, start int) int {
	for pos := start; pos < len(data); {
		n := alloc.IndexByte(data[pos:], '"')
		if n < 0 {
			break
		}
		pos += n
		run := pos
		for run > start && data[run-1] == '\\' {
			run--
		}
		if (pos-run)%2 == 0 {
			return pos + 1
		}
		pos++
	}
	return Malformed
}

func (s *Seeker) containerEnd(pos, open int, quoted bool) int {
	data, code := s.Data, s.code
	for pos < len(data) {
		until := len(data)
		if code != nil {
			regs := &s.machine.Regs
			regs[depth], regs[inString] = uintptr(open-1), 0
			if quoted {
				regs[inString]--
			}
			var at stop
			if pos, at = s.run(code.rest, pos, inContainer); at == afterValue && pos <= len(data) {
				return pos
			}
			open, quoted, until = int(regs[depth])+1, regs[inString] != 0, min(until, pos+ir.BlockSize)
		}
		for ; pos < until; pos++ {
			switch c := data[pos]; {
			case c == '"':
				quoted = !quoted
			case c == '\\' && quoted:
				pos++
			case quoted:
			case c == '\\':
				return Malformed
			case c|0x20 == '{':
				if open++; s.Depth+open > jsonwire.MaxDepth {
					return Malformed
				}
			case c|0x20 == '}':
				if open--; open == 0 {
					return pos + 1
				}
			}
		}
	}
	return Malformed
}

// run enters a kernel at pos, which is a stop of the kind from, and returns where it
// stopped. The kernel may take what follows the text in its last page for text, but
// then it stops past the end.
func (s *Seeker) run(kernel jit.Routine, pos int, from stop) (int, stop) {
	limit := min(s.inPlace, pos+stride)
	if pos >= limit {
		return pos, from
	}
	regs, origin := &s.machine.Regs, s.origin()
	regs[ir.Cursor], regs[ir.Limit] = origin+uintptr(pos), origin+uintptr(limit)
	regs[safeDepth] = uintptr(max(0, jsonwire.MaxDepth-ir.BlockSize-s.Depth))
	s.machine.RunLeaf(uintptr(kernel))
	return s.offset(ir.Cursor), stop(regs[stoppedAt])
}

// origin is the address of the text, which Data keeps alive and Reset keeps in place.
func (s *Seeker) origin() uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(s.Data))) }

func (s *Seeker) offset(r ir.Reg) int { return int(s.machine.Regs[r] - s.origin()) }
