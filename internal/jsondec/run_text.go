package jsondec

import (
	"bytes"
	"encoding/base64"
	"slices"
	"unsafe"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jit"
	"github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/jsonwire"
	"github.com/mach/mach/internal/kernel"
)

// serveString finishes a string that outgrew its chunk or is odd, and returns it in
// A and B. The kernel has left its progress in the registers.
func (d *machine) serveString(x *exit) (uintptr, error) {
	start, done := d.pos-int(d.Regs[ir.Cursor]-d.Regs[ir.A]), d.Regs[ir.B]-d.arena.Text.Next
	if start >= len(d.Data) {
		return 0, errRejected
	}
	if room := d.arena.Text.End - d.arena.Text.Next; room < alloc.ChunkSize/2 {
		// Unless the string is long, a new chunk is all that it lacks.
		if size := bytes.IndexByte(d.Data[start+1:min(start+alloc.ChunkSize-alloc.TextSlack, len(d.Data))], '"'); size >= int(room) {
			d.arena.NewChunk(size + 1)
			d.pos = start
			return x.Retry, nil
		}
	}
	text, ok := d.longString(start, done)
	if !ok {
		d.pos = start
		end, valid := jsonwire.ScalarEnd(d.Data, start)
		if !valid {
			return 0, errRejected
		}
		unquoted, _ := jsonwire.Unquote(d.Data[start:end], &d.scratch)
		text, d.pos = d.keepText(unquoted, d.Data[start:end]), end
	}
	d.Regs[ir.A], d.Regs[ir.B] = alloc.AddressOf(alloc.AsBytes(text)), uintptr(len(text))
	return x.Next, nil
}

// longString has kernels finish the string at start, of which done bytes are in the chunk.
func (d *machine) longString(start int, done uintptr) (text string, ok bool) {
	if end := d.plainEnd(start + 1); end < len(d.Data) && d.Data[end] == '"' {
		d.pos = end + 1
		return d.keepText(d.Data[start+1:end], d.Data[start:]), true
	}
	defer d.long.Reset()
	if done > 0 {
		d.long.Reserve(int(done))
		d.long.B = append(d.long.B, unsafe.Slice((*byte)(jit.Pointer(d.arena.Text.Next)), done)...) // within the kept chunk
	}
	if !d.unquoteRest() || !kernel.ValidUTF8(&d.Machine.Machine, d.long.B) {
		return "", false
	}
	unquoted := d.long.B
	if len(unquoted) == d.pos-start-2 { // every escape shortens the text
		unquoted = d.Data[start+1 : d.pos-1]
	}
	return d.keepText(unquoted, d.Data[start:d.pos]), true
}

// plainEnd is like [jsonwire.ASCIIEnd] on the input, but may return more than its length.
func (d *machine) plainEnd(pos int) int {
	for done := false; !done && pos <= len(d.Data); pos = d.Pos() {
		d.Seek(pos)
		done = d.Try(kernels.passASCII)
	}
	return pos
}

// unquoteRest appends the rest of a string to the long text, and leaves room after it.
func (d *machine) unquoteRest() bool {
	for {
		d.long.Reserve(alloc.ChunkSize)
		before, text := d.pos, d.long.B
		done, written := d.fill(kernels.unquoteRest, text[len(text):cap(text)-alloc.TextSlack])
		d.long.B = text[:len(text)+written]
		if done || d.pos == before || d.pos > len(d.Data) {
			return done && d.pos <= len(d.Data)
		}
	}
}

// fill runs a thunk that reads on from d.pos and writes into room.
func (d *machine) fill(thunk jit.Routine, room []byte) (done bool, written int) {
	d.Seek(d.pos)
	d.Regs[ir.B] = alloc.AddressOf(room)
	d.Regs[ir.A] = alloc.AddressOf(room) + uintptr(len(room)-alloc.TextSlack)
	done = d.Try(thunk)
	d.pos = d.Pos()
	return done, int(d.Regs[ir.B] - alloc.AddressOf(room))
}

// serveBytes decodes base64 that did not fit the chunk, or has the engine do it.
func (d *machine) serveBytes(x *exit) (uintptr, error) {
	start := d.pos
	size := base64.StdEncoding.DecodedLen(max(0, alloc.IndexByte(d.Data[min(start+1, len(d.Data)):], '"')))
	if size == 0 || start == len(d.Data) {
		return d.serveValue(x)
	}
	room := d.arena.Bytes(size + 1 + alloc.TextSlack)
	for _, decode := range []func(*machine, []byte) ([]byte, bool){(*machine).base64Rest, (*machine).escapedBase64Rest} {
		d.pos = start + 1
		if decoded, ok := decode(d, room); ok {
			*(*[]byte)(x.target()) = decoded
			return x.Next, nil
		}
	}
	d.pos = start
	d.Seek(start)
	return d.serveValue(x)
}

// base64Rest decodes the rest of a string into room.
func (d *machine) base64Rest(room []byte) (decoded []byte, ok bool) {
	for filled := 0; d.pos <= len(d.Data); {
		done, written := d.fill(kernels.decodeBase64, room[filled:])
		if filled += written; done {
			return slices.Clip(room[:filled]), true
		} else if written == 0 || d.Regs[ir.A] == 0 {
			break
		}
	}
	return nil, false
}

// escapedBase64Rest is like base64Rest for a string with escapes. Some writers escape each
// slash or plus sign, and some break lines.
func (d *machine) escapedBase64Rest(room []byte) (decoded []byte, ok bool) {
	defer d.long.Reset()
	if !d.unquoteRest() {
		return nil, false
	}
	joined := d.long.B[:0]
	for rest := d.long.B; len(rest) > 0; {
		n := alloc.IndexByte(rest, '\n')
		if n < 0 {
			n = len(rest)
		}
		joined, rest = alloc.Append(joined, bytes.TrimSuffix(rest[:n], []byte("\r"))), rest[min(n+1, len(rest)):]
	}
	input, end := d.Data, d.pos
	d.SetInput(append(joined, '"'))
	d.pos = 0
	decoded, ok = d.base64Rest(room)
	ok, d.pos = ok && d.pos == len(d.Data), end
	d.SetInput(input)
	return decoded, ok
}

// serveChunk replaces the text chunk, for a short text.
func (d *machine) serveChunk(x *exit) (uintptr, error) {
	d.arena.NewChunk(int(d.Regs[ir.B]) + 1)
	return x.Retry, nil
}
