package mach

import (
	"errors"
	"net/http"
)

// HTTPError is a fault of a request, with the status that answers it.
type HTTPError struct {
	Status int
	Err    error
}

func (e *HTTPError) Error() string { return e.Err.Error() }

func (e *HTTPError) Unwrap() error { return e.Err }

// StatusCode returns e.Status, under the name that go-kit and echo look for.
func (e *HTTPError) StatusCode() int { return e.Status }

// errSending marks an error that came after the status was sent.
var errSending = errors.New("mach: sending the response")

// HTTPStatus returns the status of the [*HTTPError] in err, or 500 if it has none.
func HTTPStatus(err error) int {
	if fault, ok := errors.AsType[*HTTPError](err); ok {
		return fault.Status
	}
	return http.StatusInternalServerError
}

// WriteError answers with the status of err, in plain text. Only the message of an
// [*HTTPError] is shown to the client. If [HTTP.Write] failed after it had begun the
// response, WriteError does nothing.
func WriteError(w http.ResponseWriter, err error) {
	if fault, ok := errors.AsType[*HTTPError](err); ok {
		http.Error(w, fault.Error(), fault.Status)
	} else if !errors.Is(err, errSending) {
		http.Error(w, http.StatusText(http.StatusInternalServerError), http.StatusInternalServerError)
	}
}
