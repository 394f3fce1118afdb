package stress

import (
	"bytes"
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/mach/mach/json"
	"github.com/mach/mach/msgpack"
)

// The deeds of user code. They have one length, so one can replace another in encoded data.
const (
	rest     = "deed:rest"
	allocate = "deed:heap"
	block    = "deed:wait"
	descend  = "deed:deep"
	reenter  = "deed:mach"
	panicNow = "deed:fail"
)

var harmlessDeeds = []string{rest, allocate, block, descend, reenter}

func do(deed string) error {
	switch deed {
	case rest:
	case allocate: // takes, and overwrites, memory of many sizes that was freed too early
		for size := 16; size <= 4096; size += size / 2 {
			runtime.KeepAlive(bytes.Repeat([]byte{0xAA}, size))
		}
	case block:
		time.Sleep(time.Millisecond)
	case descend:
		return atDepth(200, func() error { runtime.Gosched(); return nil })
	case reenter:
		return callEveryFormat()
	case panicNow:
		panic(panicNow)
	default:
		return fmt.Errorf("a method was given %q", deed)
	}
	return nil
}

// atDepth calls f below the given number of frames. The collector shrinks the stack again.
func atDepth(frames int, f func() error) error {
	if frames == 0 {
		return f()
	}
	var ballast [16]int
	ballast[frames%len(ballast)] = frames
	err := atDepth(frames-1, f)
	if ballast[frames%len(ballast)] != frames {
		return fmt.Errorf("frame %d of the stack was overwritten", frames)
	}
	return err
}

func callEveryFormat() error {
	for _, f := range formats {
		var want any = &part{"inner", []int64{1, 2, 3}}
		if f.messages {
			want = newUser(7)
		}
		if err := f.roundTrip(want); err != nil {
			return fmt.Errorf("within a method: %w", err)
		}
	}
	return nil
}

// hook does its deed whenever it is encoded or decoded.
type hook struct{ deed string }

func (h hook) MarshalText() ([]byte, error)   { return []byte(h.deed), do(h.deed) }
func (h hook) MarshalBinary() ([]byte, error) { return h.MarshalText() }

func (h *hook) UnmarshalBinary(data []byte) error { return h.UnmarshalText(data) }

func (h *hook) UnmarshalText(text []byte) error {
	err := do(string(text))
	h.deed = string(text) // the text and h must both outlast the deed
	return err
}

// wholeHook has the methods that write and read whole values of a format.
type wholeHook struct{ hook }

func (h wholeHook) MarshalJSON() ([]byte, error) { return []byte(strconv.Quote(h.deed)), do(h.deed) }

func (h *wholeHook) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &h.hook) }

func (h wholeHook) MarshalMsgpack() ([]byte, error) { return msgpack.Marshal(h.hook) }

func (h *wholeHook) UnmarshalMsgpack(data []byte) error { return msgpack.Unmarshal(data, &h.hook) }

// busyPipe is a buffer that does a deed at each write and read, and reads in pieces.
type busyPipe struct {
	buffer bytes.Buffer
	deed   string
	piece  int
}

func (p *busyPipe) Write(data []byte) (int, error) {
	if err := do(p.deed); err != nil {
		return 0, err
	}
	return p.buffer.Write(data)
}

func (p *busyPipe) Read(room []byte) (int, error) {
	if err := do(p.deed); err != nil {
		return 0, err
	}
	return p.buffer.Read(room[:min(len(room), p.piece)])
}

// expectPanic runs a call whose user code panics. Some formats make that an error.
func expectPanic(call func() error) (problem error) {
	defer func() {
		if reason := recover(); reason != nil && reason != panicNow {
			problem = fmt.Errorf("the panic became %v", reason)
		}
	}()
	if err := call(); err == nil || !strings.Contains(err.Error(), panicNow) {
		return fmt.Errorf("a panic became the error %v", err)
	}
	return nil
}
