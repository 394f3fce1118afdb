package proto_test

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"google.golang.org/protobuf/encoding/protodelim"

	pb "github.com/mach/mach/internal/prototest"
	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/proto"
)

func TestStreamsAgreeWithProtodelim(t *testing.T) {
	s := pb.NewSource(4)
	messages := []proto.Message{new(pb.Three)}
	for range 20 {
		messages = append(messages, s.Message(messages[0]))
	}
	var ours, theirs bytes.Buffer
	encoder, writer := proto.Config{Deterministic: true}.NewEncoder(&ours), protodelim.MarshalOptions{}
	writer.Deterministic = true
	for _, m := range messages {
		if _, err := writer.MarshalTo(&theirs, m); errors.Join(err, encoder.Encode(m)) != nil {
			t.Fatalf("cannot write %v", m)
		}
	}
	if !bytes.Equal(ours.Bytes(), theirs.Bytes()) {
		t.Fatal("the streams differ")
	}
	for _, cut := range []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.HalfReader, iotest.DataErrReader} {
		d := proto.Config{ShareInput: true}.NewDecoder(cut(bytes.NewReader(theirs.Bytes())))
		got := make([]pb.Three, len(messages))
		for i := range got {
			if err := d.Decode(&got[i]); err != nil {
				t.Fatal(err)
			}
		}
		if err := d.Decode(new(pb.Three)); err != io.EOF {
			t.Errorf("at the end: got %v", err)
		}
		for i := range got {
			requireEqual(t, &got[i], messages[i])
		}
	}
}

type idleReader struct{}

func (idleReader) Read([]byte) (int, error) { return 0, nil }

func TestStreamErrors(t *testing.T) {
	for _, c := range []struct {
		input   string
		then    io.Reader
		maxSize int
		want    error
	}{
		{input: "\x80", want: io.ErrUnexpectedEOF},
		{input: "\xff\xff\xff\xff\x03abc", want: io.ErrUnexpectedEOF}, // B1
		{input: strings.Repeat("\xff", 11), want: proto.ErrTooLarge},
		{input: "\x05", maxSize: 4, want: proto.ErrTooLarge},
		{input: "\x05", then: iotest.ErrReader(io.ErrClosedPipe), want: io.ErrClosedPipe},
		{input: "\x05", then: idleReader{}, want: io.ErrNoProgress},
	} {
		allocated, _ := testkit.Allocated(func() {
			r := io.Reader(strings.NewReader(c.input))
			if c.then != nil {
				r = io.MultiReader(r, c.then)
			}
			if err := (proto.Config{MaxSize: c.maxSize}).NewDecoder(r).Decode(new(pb.User)); !errors.Is(err, c.want) {
				t.Fatalf("%x: got %v, want %v", c.input, err, c.want)
			}
		})
		if allocated > 64<<10 {
			t.Errorf("%x: allocated %d bytes", c.input, allocated)
		}
	}
}

func TestDecoderGoesOnAfterAMalformedMessage(t *testing.T) {
	d, m := proto.NewDecoder(strings.NewReader("\x00\x01\x08\x02\x08\x07")), new(pb.User)
	first, second, third := d.Decode(m), d.Decode(m), d.Decode(m)
	if first != nil || second == nil || !strings.Contains(second.Error(), "offset 1 of the stream") || third != nil || m.Id != 7 {
		t.Errorf("got %v, %v, %v and %v", first, second, third, m)
	}
}

func FuzzDecoder(f *testing.F) {
	f.Add([]byte("\x00\x02\x08\x07\x83\x00\x12\x01a\x05"))
	f.Fuzz(func(t *testing.T, data []byte) {
		ours, theirs := proto.NewDecoder(iotest.HalfReader(bytes.NewReader(data))), bufio.NewReader(bytes.NewReader(data))
		for {
			got, want := new(pb.User), new(pb.User)
			err, wantErr := ours.Decode(got), protodelim.UnmarshalOptions{MaxSize: int64(len(data))}.UnmarshalFrom(theirs, want)
			if (err == nil) != (wantErr == nil) || (err == io.EOF) != (wantErr == io.EOF) {
				t.Fatalf("got %v, want %v", err, wantErr)
			}
			if err != nil {
				return
			}
			requireEqual(t, got, want)
		}
	})
}
