package mach

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/limit"
	"github.com/mach/mach/internal/media"
	"github.com/mach/mach/internal/stream"
)

// DefaultMaxBodySize bounds the body of a request unless [HTTP.MaxBodySize] is set.
const DefaultMaxBodySize = 4 << 20

// HTTP reads requests by their Content-Type and writes responses by their Accept.
// Its methods send nothing when they refuse a request: pass the error to
// [WriteError], or answer in your own way with [HTTPStatus].
type HTTP struct {
	// Codecs are the formats served. The first is for clients with no preference.
	Codecs []Codec
	// MaxBodySize bounds the bytes of a request's body. Zero or less means
	// [DefaultMaxBodySize].
	MaxBodySize int64
}

var errNoCodecs = errors.New("mach: HTTP has no codecs")

// Read decodes the body of r into the value that v points to. A fault of the request
// is an [*HTTPError] with the status 400, 413 or 415. The writer, which may be nil, is
// only told to close the connection after a body that is too large.
func (h HTTP) Read(w http.ResponseWriter, r *http.Request, v any) error {
	if len(h.Codecs) == 0 {
		return errNoCodecs
	}
	if pointer := reflect.ValueOf(v); pointer.Kind() != reflect.Pointer || pointer.IsNil() {
		return fmt.Errorf("mach: cannot read a request into %T: need a pointer that is not nil", v)
	}
	codec, isJSON, err := h.requestCodec(r.Header)
	if err != nil {
		return &HTTPError{http.StatusUnsupportedMediaType, err}
	}
	body, err := h.readBody(w, r)
	if err != nil {
		return bodyError(err)
	}
	if isJSON {
		body = bytes.TrimPrefix(body, []byte("\uFEFF")) // Windows tools begin a file with it
		if !utf8.Valid(body) {                          // the codec would replace the bytes, and report nothing
			return bodyError(errors.New("JSON must be in UTF-8"))
		}
	}
	if err := codec.Unmarshal(body, v); err != nil {
		return bodyError(err)
	}
	return nil
}

func (h HTTP) requestCodec(header http.Header) (codec Codec, isJSON bool, err error) {
	for _, coding := range header["Content-Encoding"] {
		if coding != "" && !strings.EqualFold(coding, "identity") {
			return nil, false, fmt.Errorf("the Content-Encoding %q is not supported", coding)
		}
	}
	// A page of any origin can make a browser send a body with no type, so none is guessed.
	contentType := header.Get("Content-Type")
	if contentType == "" {
		return nil, false, fmt.Errorf("the Content-Type is missing: send %s", h.mediaTypes())
	}
	name, parameters, err := media.Parse(contentType)
	if err != nil {
		return nil, false, fmt.Errorf("the Content-Type %q is malformed: %w", contentType, err)
	}
	if codec = h.codecNamed(name); codec == nil {
		codec = h.codecNamed(media.Syntax(name))
	}
	if codec == nil {
		return nil, false, fmt.Errorf("the Content-Type %q is not supported: send %s", name, h.mediaTypes())
	}
	isJSON = media.Syntax(name) == "application/json"
	if charset := parameters["charset"]; isJSON && !media.IsUTF8(charset) {
		return nil, false, fmt.Errorf("the charset %q is not supported: send UTF-8", charset)
	}
	return codec, isJSON, nil
}

func (h HTTP) codecNamed(mediaType string) Codec {
	for _, c := range h.Codecs {
		if media.Name(c.ContentType()) == mediaType {
			return c
		}
	}
	return nil
}

func (h HTTP) mediaTypes() string {
	names := make([]string, len(h.Codecs))
	for i, c := range h.Codecs {
		names[i] = c.ContentType()
	}
	return strings.Join(names, " or ")
}

// readBody returns the body in memory of its own, since a codec may share its input.
// Memory follows the bytes that arrive, not the length that is claimed.
func (h HTTP) readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	maxSize := cmp.Or(max(h.MaxBodySize, 0), DefaultMaxBodySize)
	if r.ContentLength > maxSize {
		return nil, &http.MaxBytesError{Limit: maxSize}
	}
	if r.Body == nil {
		return nil, nil
	}
	var in stream.Input
	defer func() { in.Consume(len(in.Unread())) }()
	for body := http.MaxBytesReader(w, r.Body, maxSize); ; {
		if err := in.ReadOnce(body, math.MaxInt); err == io.EOF {
			return alloc.Append(nil, in.Unread()), nil
		} else if err != nil {
			return nil, err
		}
	}
}

func bodyError(err error) *HTTPError {
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return &HTTPError{http.StatusRequestEntityTooLarge, fmt.Errorf("%w: the limit is %d bytes", err, tooLarge.Limit)}
	}
	if errors.Is(err, limit.ErrTooLarge) {
		return &HTTPError{http.StatusRequestEntityTooLarge, err}
	}
	if network, ok := errors.AsType[*net.OpError](err); ok {
		err = network.Err // without the server's own address, which the client would be shown
	}
	return &HTTPError{http.StatusBadRequest, fmt.Errorf("reading the body: %w", err)}
}

// Negotiate returns the codec that [HTTP.Write] will use for r, or an [*HTTPError]
// with the status 406. Call it first in a handler whose work cannot be undone.
func (h HTTP) Negotiate(r *http.Request) (Codec, error) {
	if len(h.Codecs) == 0 {
		return nil, errNoCodecs
	}
	chosen := media.Choose(r.Header["Accept"], h.Codecs)
	if chosen < 0 {
		return nil, &HTTPError{http.StatusNotAcceptable, fmt.Errorf("the Accept header must allow %s", h.mediaTypes())}
	}
	return h.Codecs[chosen], nil
}

// maxPooledResponse keeps one huge response from holding its memory for ever.
const maxPooledResponse = 1 << 20

var responses = sync.Pool{New: func() any { return new([]byte) }}

// Write sends v with the given status, in the format that r prefers. It encodes all of
// v first, so after an error of the codec the handler can still answer.
func (h HTTP) Write(w http.ResponseWriter, r *http.Request, status int, v any) error {
	header := w.Header()
	if !media.Lists(header["Vary"], "Accept") {
		header.Add("Vary", "Accept")
	}
	codec, err := h.Negotiate(r)
	if err != nil {
		return err
	}
	buffer := responses.Get().(*[]byte)
	defer responses.Put(buffer)
	body, err := codec.Append((*buffer)[:0], v)
	if err != nil {
		return &CodecError{codec, false, err}
	}
	if cap(body) <= maxPooledResponse {
		*buffer = body
	}
	header.Set("Content-Type", codec.ContentType())
	if len(header["Content-Encoding"]) == 0 { // or else w compresses, and the length is not ours
		header.Set("Content-Length", strconv.Itoa(len(body)))
	}
	w.WriteHeader(status)
	if _, err := w.Write(body); err != nil {
		return fmt.Errorf("%w: %w", errSending, err)
	}
	return nil
}
