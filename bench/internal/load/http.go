package load

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	kithttp "github.com/go-kit/kit/transport/http"

	"github.com/mach/mach"
	"github.com/mach/mach/bench/internal/entrants"
	"github.com/mach/mach/contrib/examples/orders"
	"github.com/mach/mach/contrib/examples/orders/orderpb"
)

// codec makes a library a mach.Codec, so that all run behind the same HTTP code.
type codec struct{ library entrants.Library }

func (c codec) Name() string                       { return c.library.Format }
func (c codec) ContentType() string                { return "application/" + c.library.Format }
func (c codec) Marshal(v any) ([]byte, error)      { return c.library.Marshal(v) }
func (c codec) Unmarshal(data []byte, v any) error { return c.library.Unmarshal(data, v) }

func (c codec) Append(dst []byte, v any) ([]byte, error) {
	if c.library.Append != nil {
		return c.library.Append(dst, v)
	}
	data, err := c.Marshal(v)
	return append(dst, data...), err
}

// httpLibraries returns those that take the order's Go type as it is.
func httpLibraries() []entrants.Library {
	order := any(new(orderpb.Order))
	return entrants.Where(func(l entrants.Library) bool {
		return l.Marshal != nil && l.Unmarshal != nil && l.Adapted(order) == order
	})
}

func quotePath(l entrants.Library) string { return "/" + l.ID().String() + "/quote" }

// An exchange is an order with the request that it came in, for which the answer's format is chosen.
type exchange struct {
	request *http.Request
	order   *orderpb.Order
}

func newHTTPServer() *http.Server {
	mux, service := http.NewServeMux(), new(orders.Service)
	quote := func(ctx context.Context, request any) (_ any, err error) {
		e := request.(exchange)
		if err := inject(ctx, e.request.Header.Get); errors.Is(err, errInjected) {
			return nil, &mach.HTTPError{Status: http.StatusServiceUnavailable, Err: err}
		} else if err != nil {
			return nil, &mach.HTTPError{Status: http.StatusBadRequest, Err: err}
		}
		if e.order, err = service.Quote(ctx, e.order); err != nil {
			return nil, &mach.HTTPError{Status: http.StatusBadRequest, Err: err}
		}
		return e, nil
	}
	for _, l := range httpLibraries() {
		bodies := mach.HTTP{Codecs: []mach.Codec{codec{l}}, MaxBodySize: maxMessage}
		mux.Handle("POST "+quotePath(l), kithttp.NewServer(quote,
			func(_ context.Context, r *http.Request) (any, error) {
				order := new(orderpb.Order)
				return exchange{r, order}, bodies.Read(nil, r, order)
			},
			func(_ context.Context, w http.ResponseWriter, response any) error {
				e := response.(exchange)
				return bodies.Write(w, e.request, http.StatusOK, e.order)
			}))
	}
	return &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
}

// newHTTPClient uses no proxy and follows no redirection.
func newHTTPClient(connections int) *http.Client {
	return &http.Client{
		Transport:     &http.Transport{MaxConnsPerHost: connections, MaxIdleConnsPerHost: connections, DisableCompression: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

func httpCaller(client *http.Client, port int, l entrants.Library) caller {
	endpoint := kithttp.NewClient(http.MethodPost, &url.URL{Scheme: "http", Host: loopback(port), Path: quotePath(l)},
		func(_ context.Context, r *http.Request, request any) error {
			call := request.(call)
			body, err := l.Marshal(call.order)
			r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
			r.Header.Set("Content-Type", codec{l}.ContentType())
			for name, value := range call.headers {
				r.Header.Set(name, value)
			}
			return err
		},
		func(_ context.Context, r *http.Response) (any, error) {
			var body bytes.Buffer
			body.Grow(int(max(r.ContentLength, 0)) + bytes.MinRead)
			switch _, err := body.ReadFrom(r.Body); {
			case err != nil:
				return nil, err
			case r.StatusCode == http.StatusServiceUnavailable:
				return nil, errInjected
			case r.StatusCode != http.StatusOK:
				return nil, fmt.Errorf("%s: %.200s", r.Status, &body)
			}
			order := new(orderpb.Order)
			return order, l.Unmarshal(body.Bytes(), order)
		},
		kithttp.SetClient(client)).Endpoint()
	return func(ctx context.Context, c call) (*orderpb.Order, error) {
		response, err := endpoint(ctx, c)
		order, _ := response.(*orderpb.Order)
		return order, err
	}
}
