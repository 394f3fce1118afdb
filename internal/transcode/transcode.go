// Package transcode rewrites a sequence of values from one format to another, with no Go
// types between them. Whatever it cannot carry over is an error that names the place.
// docs/command.md has the rules.
package transcode

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jsonscan"
	"github.com/mach/mach/internal/pack"
)

// Format is the name of a format.
type Format string

// The formats.
const (
	JSON        Format = "json"
	MessagePack Format = "msgpack"
	KSPack      Format = "kspack"
	Protobuf    Format = "proto"
)

var packFormats = map[Format]*pack.Format{MessagePack: pack.MessagePack, KSPack: pack.KSPack}

// Job says what to do with each value.
type Job struct {
	From, To Format
	// Pointer selects a part of each value, and Indented gives each item a line. Both
	// apply only if To is JSON.
	Pointer  Pointer
	Indented bool
	// Schema is needed if either format is Protobuf.
	Schema *Schema
	// Delimited puts each Protobuf message after its size. Otherwise there is just one.
	Delimited bool
	// DiscardUnknown drops the fields of Protobuf input that the schema lacks.
	DiscardUnknown bool
	// Lossy takes the nearest float for a number that the target cannot hold, and drops the
	// zone of a time for MessagePack.
	Lossy bool
}

// source cuts an input into values.
type source interface {
	// next returns a value that is valid until the next call, or [io.EOF].
	next() ([]byte, error)
	// place words an offset within the last value, to follow the input's name.
	place(offset int) string
}

// sink takes a value item by item. Each container is followed by its contents and End.
type sink interface {
	Key(*pack.Item) error
	Value(*pack.Item) error
	Time(time.Time) error
	End(pack.Class) error
}

// bufferSize is how much is read or written at once.
const bufferSize = 64 << 10

// converter is the state of one run.
type converter struct {
	Job
	from     *pack.Format // nil unless the input is of that package
	out      *bufio.Writer
	printer  printer
	tree     jsonTree
	text     jsonWriter
	packed   pack.ItemWriter
	wire     wireWriter
	messages int // written so far
}

// Run converts all of r to w. Errors in the data start with name and a place. The values
// before an error are written, and each value is written before Run waits for another.
func (j Job) Run(w io.Writer, r io.Reader, name string) error {
	machine := jsonscan.Get()
	defer machine.Release()
	c := &converter{Job: j, from: packFormats[j.From], out: bufio.NewWriterSize(w, bufferSize)}
	c.printer = printer{out: c.out, machine: machine, indented: j.Indented}
	c.tree.machine, c.tree.lossy, c.packed.Format = machine, j.Lossy, packFormats[j.To]
	c.text.forProtobuf, c.text.untagged = j.To == Protobuf, j.From == Protobuf

	in := c.open(bufio.NewReaderSize(flushFirst{r, c.out}, bufferSize), machine)
	for empty := true; ; empty = false {
		value, err := in.next()
		if err == nil {
			if err = c.convert(value); err == nil {
				continue
			}
		}
		flushErr := c.out.Flush()
		if f, ok := errors.AsType[*fault](err); ok {
			return fmt.Errorf("%s%s: %w", name, in.place(f.offset), f)
		} else if err != io.EOF {
			return err
		} else if empty {
			return fmt.Errorf("%s: the input is empty", name)
		}
		return flushErr
	}
}

// flushFirst lets nothing wait in the output while the input is awaited.
type flushFirst struct {
	in  io.Reader
	out *bufio.Writer
}

func (f flushFirst) Read(p []byte) (int, error) {
	if err := f.out.Flush(); err != nil {
		return 0, err
	}
	return f.in.Read(p)
}

func (c *converter) open(r *bufio.Reader, machine *jsonscan.Machine) source {
	switch c.From {
	case JSON:
		return newJSONSource(r, machine)
	case Protobuf:
		return &protoSource{r: r, delimited: c.Delimited}
	}
	return &packSource{decoder: pack.NewDecoder(r, pack.Options{Format: c.from})}
}

func (c *converter) convert(value []byte) error {
	switch c.To {
	case JSON:
		return c.toJSON(value)
	case Protobuf:
		return c.toProtobuf(value)
	}
	var to sink = &c.packed
	if c.Lossy && c.To == MessagePack {
		to = inUTC{&c.packed}
	}
	c.packed.B = emptied(c.packed.B, len(value))
	if err := c.walk(value, to); err != nil {
		return err
	}
	_, err := c.out.Write(c.packed.B)
	return err
}

// inUTC is the sink that drops the zones of times.
type inUTC struct{ *pack.ItemWriter }

func (w inUTC) Time(t time.Time) error { return w.ItemWriter.Time(t.UTC()) }

// emptied returns an empty buffer that most outputs for an input of that size fit in. Room that
// is not written to costs no memory, whereas growing in steps leaves several copies behind.
func emptied(buffer []byte, inputSize int) []byte {
	if room := max(inputSize+inputSize/2, inputSize); cap(buffer) < room {
		return alloc.Uncleared(room)[:0]
	}
	return buffer[:0]
}

func (c *converter) walk(value []byte, to sink) error {
	switch c.From {
	case JSON:
		return c.tree.walk(value, to)
	case Protobuf:
		return c.walkProtobuf(value, to)
	}
	w := packWalker{ItemReader: c.from.Items(value), to: to}
	return w.value()
}

func (c *converter) toJSON(value []byte) error {
	if c.From == JSON {
		part, err := c.Pointer.inJSON(value)
		if err != nil {
			return err
		}
		return c.printer.print(part)
	}
	taken, err := 0, error(nil)
	c.text.reset(len(value))
	if c.From == Protobuf {
		err = c.walk(value, &c.text)
	} else { // what the pointer passes over need not suit JSON
		w := packWalker{ItemReader: c.from.Items(value), to: &c.text}
		if taken, err = w.seek(c.Pointer); err == nil {
			err = w.value()
		}
	}
	part := c.text.result()
	if err == nil {
		part, err = c.Pointer[taken:].inJSON(part)
		err = withoutOffset(err)
	}
	if err != nil {
		for _, step := range slices.Backward(c.Pointer[:taken]) {
			err = within(err, step.Key)
		}
		return err
	} else if !c.Indented {
		return c.printer.printAsIs(part)
	}
	return c.printer.print(part)
}
