package frameworks_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"
	"connectrpc.com/connect/v2/connectproto"
	official "google.golang.org/protobuf/proto"

	"github.com/mach/mach/contrib/examples/orders"
	"github.com/mach/mach/contrib/examples/orders/orderpb"
	"github.com/mach/mach/contrib/internal/webtest"
	"github.com/mach/mach/proto"
)

// connectCodec is Connect's codec named "proto". Its last two methods serve clients that send GET requests.
type connectCodec struct{ proto.Config }

func (c connectCodec) MarshalWrite(_ context.Context, w io.Writer, v any) error {
	var room []byte
	if pooled, ok := w.(interface{ AvailableBuffer() []byte }); ok {
		room = pooled.AvailableBuffer()
	}
	data, err := c.Append(room, v)
	if err == nil {
		_, err = w.Write(data)
	}
	return err
}

func (c connectCodec) UnmarshalRead(_ context.Context, r io.Reader, v any) error {
	data, err := io.ReadAll(r)
	if err != nil {
		return err
	}
	return c.Unmarshal(data, v)
}

func (c connectCodec) MarshalWriteStable(ctx context.Context, w io.Writer, v any) error {
	c.Deterministic = true
	return c.MarshalWrite(ctx, w, v)
}

func (connectCodec) IsBinary() bool { return true }

// withMach names Connect's own JSON codec too, since the list replaces the default one.
var withMach = connecthttp.WithCodecs(connectCodec{}, connectproto.NewJSONCodec())

func Example_connect() {
	server := serveConnect(withMach)
	defer server.Close()
	quoted, err := quoteByConnect(server, orders.Sample(3), withMach)
	fmt.Println(len(quoted.GetItems()), quoted.GetTotal().GetCurrency(), err)
	// Output: 3 EUR <nil>
}

var quoteSpec = connect.Spec{Procedure: orderpb.Orders_Quote_FullMethodName, IdempotencyLevel: connect.IdempotencyNoSideEffects}

func serveConnect(options ...connecthttp.Option) *httptest.Server {
	server, mux := connect.NewServer(), http.NewServeMux()
	server.Register(connect.Method{Spec: quoteSpec, Handler: func(ctx context.Context, _ connect.Spec, stream connect.ServerStream) error {
		order := new(orderpb.Order)
		if err := stream.Receive(order); err != nil {
			return err
		}
		quoted, err := new(orders.Service).Quote(ctx, order)
		if err != nil {
			return err
		}
		return stream.Send(quoted)
	}})
	connecthttp.Mount(mux, server, options...)
	return httptest.NewServer(mux)
}

func quoteByConnect(server *httptest.Server, order *orderpb.Order, options ...connecthttp.Option) (*orderpb.Order, error) {
	client, quoted := connect.NewClient(connecthttp.NewTransport(server.Client(), server.URL, options...)), new(orderpb.Order)
	return quoted, client.CallUnary(context.Background(), quoteSpec, order, quoted)
}

func TestConnectWorksWithUnchangedPeers(t *testing.T) {
	plain := connecthttp.WithCodecs(connectproto.NewBinaryCodec())
	malformed := new(orderpb.Order)
	malformed.ProtoReflect().SetUnknown([]byte("\x2a\x05ab"))
	want, _ := new(orders.Service).Quote(t.Context(), orders.Sample(500))
	for pairing, sides := range [][2]connecthttp.Option{{plain, plain}, {plain, withMach}, {withMach, plain}, {withMach, withMach}} {
		server := serveConnect(sides[0])
		defer server.Close()
		for name, protocol := range map[string]connecthttp.Option{
			"POST":     connecthttp.WithSendCodec(connect.CodecNameProto),
			"GET":      connecthttp.WithHTTPGet(),
			"gzip":     connecthttp.WithSendGzip(),
			"gRPC-Web": connecthttp.WithGRPCWeb(),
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
	server := serveConnect(withMach)
	defer server.Close()
	const order = `"status":"STATUS_DRAFT","items":[{"quantity":2,"unitPrice":{"cents":"150"}}]`
	got := webtest.Post(server.URL+quoteSpec.Procedure, `{`+order+`,"createdAt":"2026-03-14T09:26:53Z"}`)
	want := `200application/json{` + order + `,"total":{"cents":"300"},"createdAt":"2026-03-14T09:26:53Z"}`
	if strings.ReplaceAll(got, " ", "") != want { // protojson varies its spaces on purpose
		t.Errorf("got %s", got)
	}
}
