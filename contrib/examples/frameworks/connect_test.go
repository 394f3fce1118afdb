package frameworks_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"connectrpc.com/connect"
	official "google.golang.org/protobuf/proto"

	"github.com/mach/mach/contrib/examples/orders"
	"github.com/mach/mach/contrib/examples/orders/orderpb"
	"github.com/mach/mach/contrib/internal/webtest"
	"github.com/mach/mach/proto"
)

// connectCodec replaces only the codec named "proto", so JSON stays with protojson.
// A Config alone would do; these methods add Connect's buffer pool and GET requests.
type connectCodec struct{ proto.Config }

func (c connectCodec) MarshalAppend(dst []byte, v any) ([]byte, error) { return c.Append(dst, v) }

func (connectCodec) MarshalStable(v any) ([]byte, error) {
	return proto.Config{Deterministic: true}.Marshal(v)
}

func (connectCodec) IsBinary() bool { return true }

func Example_connect() {
	withMach := connect.WithCodec(connectCodec{})

	server := serveConnect(withMach)
	defer server.Close()
	quoted, err := quoteByConnect(server, orders.Sample(3), withMach)
	fmt.Println(len(quoted.GetItems()), quoted.GetTotal().GetCurrency(), err)
	// Output: 3 EUR <nil>
}

const quotePath = orderpb.Orders_Quote_FullMethodName

var noSideEffects = connect.WithIdempotency(connect.IdempotencyNoSideEffects)

func serveConnect(options ...connect.HandlerOption) *httptest.Server {
	return httptest.NewServer(connect.NewUnaryHandlerSimple(quotePath, new(orders.Service).Quote, append(options, noSideEffects)...))
}

func quoteByConnect(server *httptest.Server, order *orderpb.Order, options ...connect.ClientOption) (*orderpb.Order, error) {
	client := connect.NewClient[orderpb.Order, orderpb.Order](http.DefaultClient, server.URL+quotePath, options...)
	response, err := client.CallUnary(context.Background(), connect.NewRequest(order))
	if err != nil {
		return nil, err
	}
	return response.Msg, nil
}

func TestConnectWorksWithUnchangedPeers(t *testing.T) {
	withMach, configAlone, plain := connect.WithCodec(connectCodec{}), connect.WithCodec(proto.Config{}), connect.WithOptions()
	malformed := new(orderpb.Order)
	malformed.ProtoReflect().SetUnknown([]byte("\x2a\x05ab"))
	want, _ := new(orders.Service).Quote(t.Context(), orders.Sample(500))
	for pairing, sides := range [][2]connect.Option{{plain, plain}, {plain, withMach}, {withMach, plain}, {withMach, withMach}, {configAlone, withMach}} {
		server := serveConnect(sides[0])
		defer server.Close()
		for name, protocol := range map[string]connect.ClientOption{
			"POST":     plain,
			"GET":      connect.WithClientOptions(connect.WithHTTPGet(), noSideEffects),
			"gzip":     connect.WithSendGzip(),
			"gRPC-Web": connect.WithGRPCWeb(),
		} {
			if got, err := quoteByConnect(server, orders.Sample(500), sides[1], protocol); err != nil || !official.Equal(got, want) {
				t.Errorf("pairing %d, %s: the quote differs, %v", pairing, name, err)
			}
			if _, err := quoteByConnect(server, malformed, sides[1], protocol); connect.CodeOf(err) != connect.CodeInvalidArgument {
				t.Errorf("pairing %d, %s: a malformed order gives %v", pairing, name, err)
			}
		}
	}
}

func TestConnectKeepsProtoJSON(t *testing.T) {
	server := serveConnect(connect.WithCodec(connectCodec{}))
	defer server.Close()
	const order = `"status":"STATUS_DRAFT","items":[{"quantity":2,"unitPrice":{"cents":"150"}}]`
	got := webtest.Post(server.URL+quotePath, `{`+order+`,"createdAt":"2026-03-14T09:26:53Z"}`)
	want := `200application/json{` + order + `,"total":{"cents":"300"},"createdAt":"2026-03-14T09:26:53Z"}`
	if strings.ReplaceAll(got, " ", "") != want { // protojson varies its spaces on purpose
		t.Errorf("got %s", got)
	}
}
