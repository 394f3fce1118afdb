package mach_test

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/mach/mach"
	"github.com/mach/mach/json"
	"github.com/mach/mach/msgpack"
	"github.com/mach/mach/proto"
)

const (
	jsonType    = "application/json"
	msgpackType = "application/vnd.msgpack"
	protoType   = "application/x-protobuf"

	noteJSON    = `{"Text":"hi"}`
	noteMsgpack = "\x81\xa4Text\xa2hi"
)

type note struct{ Text string }

var notes = mach.HTTP{Codecs: codecs(json.Config{}, msgpack.Config{}), MaxBodySize: 100}

// echoing answers a T with itself.
func echoing[T any](h mach.HTTP) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		v := new(T)
		err := h.Read(w, r, v)
		if err == nil {
			err = h.Write(w, r, http.StatusCreated, v)
		}
		if err != nil {
			mach.WriteError(w, err)
		}
	}
}

func posting(contentType, body string) *http.Request {
	r := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body))
	r.Header.Set("Content-Type", contentType)
	return r
}

// exchange sends a request as it is written, ends the input, and returns the answer.
func exchange(t *testing.T, server *httptest.Server, headers, body string) (*http.Response, string) {
	t.Helper()
	conn, err := net.Dial("tcp", server.Listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close() }()
	if !strings.Contains(headers, "Content-Length") && !strings.Contains(headers, "chunked") {
		headers += fmt.Sprintf("\nContent-Length: %d", len(body))
	}
	_, err = io.WriteString(conn, "POST / HTTP/1.1\r\nHost: test\r\n"+strings.ReplaceAll(headers, "\n", "\r\n")+"\r\n\r\n"+body)
	if err := errors.Join(err, conn.(*net.TCPConn).CloseWrite()); err != nil {
		t.Fatal(err)
	}
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		t.Fatal(err)
	}
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response, string(answer)
}

func TestHTTPOverLoopback(t *testing.T) {
	server := httptest.NewServer(echoing[note](notes))
	defer server.Close()
	const asJSON, inChunks = "Content-Type: application/json", "\nTransfer-Encoding: chunked"
	padded := func(size int) string { return fmt.Sprintf("%-*s", size, noteJSON) }
	chunked := func(body string) string { return fmt.Sprintf("%x\r\n%s\r\n0\r\n\r\n", len(body), body) }
	for _, c := range []struct {
		name, headers, body string
		status              int
		answer              string // all of a success, or part of an error
	}{
		{"JSON", asJSON, noteJSON, 201, noteJSON},
		{"to MessagePack", asJSON + "\nAccept: " + msgpackType, noteJSON, 201, noteMsgpack},
		{"from MessagePack", "Content-Type: " + msgpackType, noteMsgpack, 201, noteJSON},
		{"older name", "Content-Type: application/x-msgpack; charset=binary", noteMsgpack, 201, noteJSON},
		{"two Accept lines", asJSON + "\nAccept: text/html\nAccept: application/msgpack", noteJSON, 201, noteMsgpack},
		{"parameters", `Content-Type: Application/JSON ; Charset="UTF-8"; v=2`, noteJSON, 201, noteJSON},
		{"suffix", "Content-Type: application/merge-patch+json", noteJSON, 201, noteJSON},
		{"byte order mark and CRLF", asJSON, "\uFEFF" + noteJSON + "\r\n", 201, noteJSON},
		{"identity", asJSON + "\nContent-Encoding: identity", noteJSON, 201, noteJSON},
		{"at the limit", asJSON, padded(100), 201, noteJSON},
		{"chunks at the limit", asJSON + inChunks, chunked(padded(100)), 201, noteJSON},

		{"empty", asJSON, "", 400, "unexpected end"},
		{"syntax", asJSON, `{"Text":x}`, 400, "invalid character 'x'"},
		{"wrong type", asJSON, `{"Text":1}`, 400, "Text"},
		{"two values", asJSON, noteJSON + noteJSON, 400, "after top-level value"},
		{"UTF-16", asJSON, "\xff\xfe{\x00}\x00", 400, "must be in UTF-8"},
		{"Latin-1", asJSON, "{\"Text\":\"caf\xe9\"}", 400, "must be in UTF-8"},
		{"length too long", asJSON + "\nContent-Length: 50", noteJSON, 400, "unexpected EOF"},
		{"length too short", asJSON + "\nContent-Length: 5", noteJSON, 400, "unexpected end"},
		{"not acceptable", asJSON + "\nAccept: text/html", noteJSON, 406, jsonType + " or " + msgpackType},
		{"past the limit", asJSON, padded(101), 413, "100 bytes"},
		{"chunks past the limit", asJSON + inChunks, chunked(padded(101)), 413, "100 bytes"},
		{"huge length", asJSON + "\nContent-Length: 9000000000000", noteJSON, 413, "100 bytes"},
		{"no type", "Accept: */*", noteJSON, 415, "Content-Type is missing"},
		{"form", "Content-Type: application/x-www-form-urlencoded", noteJSON, 415, jsonType + " or " + msgpackType},
		{"wildcard", "Content-Type: */*", noteJSON, 415, "not supported"},
		{"malformed type", asJSON + "; charset", noteJSON, 415, "malformed"},
		{"charset", asJSON + "; charset=iso-8859-1", noteJSON, 415, "iso-8859-1"},
		{"compressed", asJSON + "\nContent-Encoding: gzip", noteJSON, 415, "gzip"},
	} {
		response, answer := exchange(t, server, c.headers, c.body)
		wantType, right := "text/plain; charset=utf-8", strings.Contains(answer, c.answer)
		if c.status == 201 {
			wantType, right = map[string]string{noteJSON: jsonType, noteMsgpack: msgpackType}[c.answer], answer == c.answer
		}
		if response.StatusCode != c.status || !right || response.Header.Get("Content-Type") != wantType {
			t.Errorf("%s: %d %q %v; want %d %q", c.name, response.StatusCode, answer, response.Header, c.status, c.answer)
		}
		if negotiated := c.status == 201 || c.status == 406; negotiated != (response.Header.Get("Vary") == "Accept") {
			t.Errorf("%s: Vary is %q", c.name, response.Header["Vary"])
		}
	}
}

var threeFormats = mach.HTTP{Codecs: codecs(json.Config{}, msgpack.Config{}, proto.Config{})}

func negotiate(accept string) (mach.Codec, error) {
	return threeFormats.Negotiate(&http.Request{Header: http.Header{"Accept": {accept}}})
}

var acceptCases = map[string]string{
	"":                         jsonType,
	" , ":                      jsonType,
	"*/*":                      jsonType,
	"application/*":            jsonType,
	"APPLICATION/X-Protobuf":   protoType,
	"application/protobuf":     protoType,
	"*/*, application/msgpack": msgpackType,
	"text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8": jsonType,
	"text/html, *; q=.2, */*; q=.2":                                   jsonType,
	"application/msgpack, application/json":                           jsonType,
	"application/json;q=0.5, application/msgpack; Q=0.501":            msgpackType,
	"application/json;q=0.5, */*":                                     msgpackType,
	"*/*, application/json;q=0":                                       msgpackType,
	"application/*;q=0, application/protobuf;q=0.001":                 protoType,
	"application/json;charset=utf-8":                                  jsonType,
	"application/json;v=1;q=0, application/json;v=2":                  jsonType,
	`text/x;a="\",application/json,", application/protobuf;q=0.1`:     protoType,
	"application/json;q=2, application/msgpack;q=0.1":                 msgpackType,
	"application/vnd.api+json":                                        jsonType,
	"application/*+json":                                              jsonType,
	"application/problem+json, application/protobuf;q=0.001":          protoType,
	"application/problem+json;q=0, */*":                               jsonType,
	"application/problem+json, application/json;q=0":                  "",
	"application/*;q=0.000, */*":                                      "",
	"*/*;q=0":                                                         "",
	"text/*":                                                          "",
	"application/jsonl":                                               "",
	"application/json;q=NaN":                                          "",
	"json":                                                            "",
}

func TestNegotiate(t *testing.T) {
	for accept, want := range acceptCases {
		codec, err := negotiate(accept)
		if err == nil && codec.ContentType() != want || err != nil && (want != "" || mach.HTTPStatus(err) != 406) {
			t.Errorf("%q: %T, %v; want %q", accept, codec, err, want)
		}
	}
}

func FuzzHTTPHeaders(f *testing.F) {
	for accept := range acceptCases {
		f.Add(accept, jsonType)
		f.Add("", accept)
	}
	f.Fuzz(func(t *testing.T, accept, contentType string) {
		w, r := httptest.NewRecorder(), posting(contentType, noteJSON)
		r.Header.Set("Accept", accept)
		echoing[note](notes)(w, r)
		if !slices.Contains([]int{201, 400, 406, 415}, w.Code) {
			t.Errorf("status %d: %s", w.Code, w.Body)
		}
		if _, err := negotiate("application/json," + accept); err != nil {
			t.Errorf("more ranges took back one that was allowed: %v", err)
		}
	})
}

func TestHTTPServesMessages(t *testing.T) {
	w, r := httptest.NewRecorder(), posting(jsonType, `"7"`)
	r.Header.Set("Accept", protoType)
	echoing[wrapperspb.Int64Value](mach.HTTP{Codecs: codecs(proto.JSON{}, proto.Config{})})(w, r)
	if w.Code != 201 || w.Body.String() != "\x08\x07" || w.Header().Get("Content-Length") != "2" {
		t.Errorf("%d %q %v", w.Code, w.Body, w.Header())
	}
}

func TestReadLimits(t *testing.T) {
	text := func(size int) string { return `"` + strings.Repeat("a", size-2) + `"` }
	plain := codecs(json.Config{})
	for _, c := range []struct {
		h    mach.HTTP
		size int
	}{
		{mach.HTTP{Codecs: plain}, mach.DefaultMaxBodySize},
		{mach.HTTP{Codecs: plain, MaxBodySize: -1}, mach.DefaultMaxBodySize},
		{mach.HTTP{Codecs: codecs(json.Config{MaxSize: 9})}, 9},
	} {
		var got string
		if err := c.h.Read(httptest.NewRecorder(), posting(jsonType, text(c.size)), &got); err != nil || len(got) != c.size-2 {
			t.Errorf("%+v: read %d bytes, %v", c.h, len(got), err)
		}
		if err := c.h.Read(httptest.NewRecorder(), posting(jsonType, text(c.size+1)), &got); mach.HTTPStatus(err) != 413 {
			t.Errorf("%+v: one more byte gives %v", c.h, err)
		}
	}
}

func TestReadDoesNotTrustContentLength(t *testing.T) {
	h, r := mach.HTTP{Codecs: notes.Codecs, MaxBodySize: math.MaxInt64}, posting(jsonType, noteJSON)
	r.ContentLength = 1 << 30
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := h.Read(httptest.NewRecorder(), r, new(note))
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; err != nil || used > 8<<20 {
		t.Errorf("allocated %d bytes, %v", used, err)
	}
}

func TestReadErrorHidesAddresses(t *testing.T) {
	r := posting(jsonType, noteJSON)
	r.Body = io.NopCloser(iotest.ErrReader(&net.OpError{
		Op: "read", Net: "tcp", Source: &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 8080}, Err: os.ErrDeadlineExceeded,
	}))
	if err := notes.Read(nil, r, new(note)); !errors.Is(err, os.ErrDeadlineExceeded) || strings.Contains(err.Error(), "8080") {
		t.Errorf("got %v", err)
	}
}

func TestReadLetsCodecsShareTheBody(t *testing.T) {
	h := mach.HTTP{Codecs: codecs(json.Config{ShareInput: true})}
	var kept [8]note
	for i := range kept {
		if err := h.Read(httptest.NewRecorder(), posting(jsonType, fmt.Sprintf(`{"Text":"%0500d"}`, i)), &kept[i]); err != nil {
			t.Fatal(err)
		}
	}
	for i, got := range kept {
		if got.Text != fmt.Sprintf("%0500d", i) {
			t.Errorf("a later request changed value %d", i)
		}
	}
}

func TestFaultsOfTheServerAre500(t *testing.T) {
	w, r := httptest.NewRecorder(), posting(jsonType, noteJSON)
	for name, err := range map[string]error{
		"encoding":        notes.Write(w, r, 200, []any{strings.Repeat("a", 1<<16), math.NaN()}),
		"not a pointer":   notes.Read(w, r, note{}),
		"no codecs":       mach.HTTP{}.Read(w, r, new(note)),
		"none to write":   mach.HTTP{}.Write(w, r, 200, note{}),
		"handler's error": errors.New("secret"),
	} {
		answer := httptest.NewRecorder()
		mach.WriteError(answer, err)
		if err == nil || mach.HTTPStatus(err) != 500 || answer.Code != 500 || answer.Body.String() != "Internal Server Error\n" {
			t.Errorf("%s: %v gives %d %q", name, err, answer.Code, answer.Body)
		}
	}
	if w.WriteHeader(418); w.Code != 418 || w.Body.Len() > 0 || w.Header().Get("Content-Type") != "" {
		t.Errorf("a failure wrote %d %v %q", w.Code, w.Header(), w.Body)
	}
}

func TestWriteKeepsHeadersOfMiddleware(t *testing.T) {
	for given, want := range map[string][]string{"Accept-Encoding": {"Accept-Encoding", "Accept"}, "Origin, accept": {"Origin, accept"}} {
		w := httptest.NewRecorder()
		w.Header().Set("Vary", given)
		w.Header().Set("Content-Encoding", "gzip")
		err := notes.Write(w, posting("", ""), 200, note{})
		if err != nil || !slices.Equal(w.Header()["Vary"], want) || w.Header().Get("Content-Length") != "" {
			t.Errorf("%s: %v, %v", given, w.Header(), err)
		}
	}
}

// hungUp is a response to a client that has gone.
type hungUp struct {
	http.ResponseWriter
	attempts bytes.Buffer
}

func (w *hungUp) Write(b []byte) (int, error) {
	w.attempts.Write(b)
	return 0, net.ErrClosed
}

func TestWriteErrorLeavesABegunResponseAlone(t *testing.T) {
	w := &hungUp{ResponseWriter: httptest.NewRecorder()}
	err := notes.Write(w, posting("", ""), 200, note{"hi"})
	mach.WriteError(w, err)
	if !errors.Is(err, net.ErrClosed) || w.attempts.String() != noteJSON {
		t.Errorf("%v after %q", err, &w.attempts)
	}
}
