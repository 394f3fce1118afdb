package suites

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/internal/cases"
	"github.com/mach/mach/bench/internal/entrants"
	"github.com/mach/mach/bench/internal/jobs"
)

// A body can only be read and a response only written, like those of net/http,
// so that no library can reach the bytes behind them.
type (
	body     struct{ text bytes.Reader }
	response struct{ text bytes.Buffer }
)

func (b *body) Read(p []byte) (int, error)      { return b.text.Read(p) }
func (r *response) Write(p []byte) (int, error) { return r.text.Write(p) }

func encodeAll(e entrants.Encoder, values []any) error {
	for _, v := range values {
		if err := e.Encode(v); err != nil {
			return err
		}
	}
	return nil
}

func ndjson(values []any) ([]byte, error) {
	var text bytes.Buffer
	err := encodeAll(json.NewEncoder(&text), values)
	return text.Bytes(), err
}

// streamEncoding is the job of making an Encoder and writing every message.
func streamEncoding(s cases.Stream, libraries []entrants.Library) ([]harness.Entrant, error) {
	want, err := ndjson(s.Values)
	out := new(response)
	return jobs.Enter(libraries, func(l entrants.Library) *harness.Entrant {
		newEncoder := l.NewEncoder
		if newEncoder == nil {
			return nil
		}
		run := func(n int) error {
			for range n {
				out.text.Reset()
				if err := encodeAll(newEncoder(out), s.Values); err != nil {
					return err
				}
			}
			return nil
		}
		return l.Entrant(run, func() error { return errors.Join(run(1), jobs.Agree(l.Agreement, out.text.Bytes(), want)) })
	}), err
}

// streamDecoding is the job of making a Decoder and reading every message.
func streamDecoding(s cases.Stream, libraries []entrants.Library) ([]harness.Entrant, error) {
	text, err := ndjson(s.Values)
	in := new(body)
	return jobs.Enter(libraries, func(l entrants.Library) *harness.Entrant {
		newDecoder := l.NewDecoder
		if newDecoder == nil {
			return nil
		}
		target, reset := s.Target()
		run := func(n int) error {
			for range n {
				in.text.Reset(text)
				d := newDecoder(in)
				for range s.Values {
					reset()
					if err := d.Decode(target); err != nil {
						return err
					}
				}
			}
			return nil
		}
		return l.Entrant(run, func() error {
			in.text.Reset(text)
			return sameMessages(newDecoder(in), json.NewDecoder(bytes.NewReader(text)), s.Target)
		})
	}), err
}

func sameMessages(gots, wants entrants.Decoder, target cases.Target) error {
	for i := 0; ; i++ {
		got, _ := target()
		want, _ := target()
		gotErr, wantErr := gots.Decode(got), wants.Decode(want)
		if gotErr == io.EOF && wantErr == io.EOF {
			return nil
		}
		if err := errors.Join(gotErr, wantErr, jobs.SameDecoded(got, want)); err != nil {
			return fmt.Errorf("message %d: %w", i, err)
		}
	}
}
