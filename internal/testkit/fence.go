package testkit

import "testing"

// Fence is read-only memory between two unreadable pages. Writing to it, or
// reading a byte beyond it, kills the process.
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

func (f *Fence) place(data []byte, offset int) []byte {
	end := offset + len(data)
	f.setWritable(true)
	copy(f.pages[offset:end], data)
	f.setWritable(false)
	return f.pages[offset:end:end]
}
