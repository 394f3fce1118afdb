package gob_test

import (
	"bytes"
	stdgob "encoding/gob"
	"errors"
	"io"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/mach/mach/gob"
	"github.com/mach/mach/internal/testkit"
)

func TestStreams(t *testing.T) {
	values := slices.Concat(samples(), samples())
	var got, want bytes.Buffer
	var messages []byte
	e, std := gob.NewEncoder(&got), stdgob.NewEncoder(&want)
	for _, v := range values {
		if err := errors.Join(e.Encode(v), std.Encode(v)); err != nil {
			t.Fatal(err)
		}
		messages = append(messages, mustMarshal(t, v)...)
	}
	if diff := testkit.DiffBytes(got.Bytes(), want.Bytes()); diff != "" {
		t.Error(diff)
	}

	for name, r := range map[string]io.Reader{
		"stream":       bytes.NewReader(want.Bytes()),
		"byte by byte": iotest.OneByteReader(bytes.NewReader(want.Bytes())),
		"early EOF":    iotest.DataErrReader(bytes.NewReader(want.Bytes())),
		"messages":     bytes.NewReader(messages),
	} {
		d := gob.NewDecoder(r)
		for i, v := range values {
			got, want := fresh(v), fresh(v)
			if err := errors.Join(d.Decode(got), stdUnmarshal(mustMarshal(t, v), want)); err != nil {
				t.Fatalf("%s, value %d: %v", name, i, err)
			}
			if diff := testkit.Diff(got, want); diff != "" {
				t.Errorf("%s, value %d: %s", name, i, diff)
			}
		}
		if err := d.Decode(new(int)); err != io.EOF {
			t.Errorf("%s: error %v at the end", name, err)
		}
	}
}

func TestDecoderGoesOnAfterADiscardOrAMismatch(t *testing.T) {
	var stream bytes.Buffer
	e := gob.NewEncoder(&stream)
	for i := range int64(3) {
		if err := e.Encode(user{ID: i}); err != nil {
			t.Fatal(err)
		}
	}
	stream.WriteString("rest")
	var got user
	d := gob.NewDecoder(&stream)
	if discard, mismatch, last := d.Decode(nil), d.Decode(new(int)), d.Decode(&got); discard != nil || mismatch == nil || last != nil {
		t.Errorf("errors %v, %v, %v", discard, mismatch, last)
	}
	if got.ID != 2 || stream.String() != "rest" {
		t.Errorf("got %+v and left %q", got, stream.String())
	}
}

func TestDecoderStopsAtAFailedReadOrALimit(t *testing.T) {
	data := mustMarshal(t, make([]byte, 1000))
	source := bytes.NewReader(data)
	for want, d := range map[error]*gob.Decoder{
		errMoody:        gob.NewDecoder(io.MultiReader(bytes.NewReader(data[:10]), iotest.ErrReader(errMoody))),
		gob.ErrTooLarge: gob.Config{MaxSize: 100}.NewDecoder(source),
	} {
		for range 2 {
			if err := d.Decode(new([]byte)); !errors.Is(err, want) {
				t.Errorf("error %v, want %v", err, want)
			}
		}
	}
	if read := len(data) - source.Len(); read > 100 {
		t.Errorf("read %d bytes", read)
	}
}
