package testkit

import "testing"

// Fence is memory between two unreadable pages. Touching a byte beyond it, or
// writing to a read-only copy in it, kills the process.
type Fence struct {
	t     testing.TB
	pages []byte
}

// AtEnd returns a read-only copy of data that ends just before an unreadable
// page. It is valid until the next call.
func (f *Fence) AtEnd(data []byte) []byte {
	if len(data) == 0 {
		return f.pages[len(f.pages)-1:][:0:0] // no pointer may lead into the unreadable page
	}
	return f.place(data, len(f.pages)-len(data))
}

// AtStart returns a read-only copy of data that begins just after an unreadable
// page. It is valid until the next call.
func (f *Fence) AtStart(data []byte) []byte { return f.place(data, 0) }

// Room returns writable copies of data, which must not be empty: one just after an
// unreadable page and one just before another. They are valid until the next call, and
// overlap if the fence is not twice as long as data.
func (f *Fence) Room(data []byte) (atStart, atEnd []byte) {
	f.setWritable(true)
	atStart, atEnd = f.pages[:len(data):len(data)], f.pages[len(f.pages)-len(data):]
	copy(atStart, data)
	copy(atEnd, data)
	return atStart, atEnd
}

func (f *Fence) place(data []byte, offset int) []byte {
	end := offset + len(data)
	f.setWritable(true)
	copy(f.pages[offset:end], data)
	f.setWritable(false)
	return f.pages[offset:end:end]
}
