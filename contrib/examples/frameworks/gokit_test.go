package frameworks_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"

	kithttp "github.com/go-kit/kit/transport/http"

	"github.com/mach/mach"
	"github.com/mach/mach/contrib/internal/webtest"
	"github.com/mach/mach/json"
)

var api = mach.HTTP{Codecs: []mach.Codec{json.Config{}}}

func decodeRequest[T any](_ context.Context, r *http.Request) (any, error) {
	var request T
	err := api.Read(nil, r, &request)
	return request, err
}

func encodeResponse(_ context.Context, w http.ResponseWriter, response any) error {
	w.Header().Set("Content-Type", "application/json")
	return json.NewEncoder(w).Encode(response)
}

func Example_goKit() {
	double := func(_ context.Context, request any) (any, error) {
		item := request.(webtest.Item)
		item.Count *= 2
		return item, nil
	}
	server := httptest.NewServer(kithttp.NewServer(double, decodeRequest[webtest.Item], encodeResponse))
	defer server.Close()

	fmt.Print(webtest.Post(server.URL, `{"count": 2, "name": "lamp"}`))
	fmt.Print(webtest.Post(server.URL, `{"count": two}`))
	// Output:
	// 200 application/json {"name":"lamp","count":4}
	// 400 text/plain; charset=utf-8 reading the body: invalid character 'w' in literal true (expecting 'r')
}
