package machgrpc_test

import (
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/encoding/gzip"
	"google.golang.org/grpc/status"
	official "google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/apipb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/mach/mach/contrib/examples/orders"
	"github.com/mach/mach/contrib/examples/orders/orderpb"
)

// eachPairing runs a test with mach on neither side, which is the oracle, on one, and on both.
func eachPairing(t *testing.T, test func(*testing.T, *grpc.ClientConn)) {
	for _, p := range []struct{ client, server bool }{{false, false}, {true, false}, {false, true}, {true, true}} {
		t.Run(fmt.Sprintf("%+v", p), func(t *testing.T) {
			var serverOptions []grpc.ServerOption
			if p.server {
				serverOptions = append(serverOptions, grpc.ForceServerCodecV2(ours))
			}
			server, listener := grpc.NewServer(serverOptions...), must(net.Listen("tcp", "127.0.0.1:0"))
			orderpb.RegisterOrdersServer(server, new(orders.Service))
			go func() { _ = server.Serve(listener) }()
			defer server.Stop()

			dialOptions := []grpc.DialOption{grpc.WithTransportCredentials(insecure.NewCredentials())}
			if p.client {
				dialOptions = append(dialOptions, grpc.WithDefaultCallOptions(grpc.ForceCodecV2(ours)))
			}
			conn := must(grpc.NewClient(listener.Addr().String(), dialOptions...))
			defer func() { _ = conn.Close() }()
			test(t, conn)
		})
	}
}

var itemCounts = []int{1, 9, 200, 1000, 3, 3000}

func checkQuote(t *testing.T, got *orderpb.Order, items int) {
	t.Helper()
	if want := must(new(orders.Service).Quote(t.Context(), orders.Sample(items))); !official.Equal(got, want) {
		t.Errorf("the quote for %d items differs", items)
	}
}

func TestConcurrentUnaryCalls(t *testing.T) {
	eachPairing(t, func(t *testing.T, conn *grpc.ClientConn) {
		for _, options := range [][]grpc.CallOption{nil, {grpc.UseCompressor(gzip.Name)}} {
			answers := make([]*orderpb.Order, len(itemCounts))
			var calls sync.WaitGroup
			for i, items := range itemCounts {
				calls.Go(func() {
					answers[i] = must(orderpb.NewOrdersClient(conn).Quote(t.Context(), orders.Sample(items), options...))
				})
			}
			calls.Wait()
			for i, items := range itemCounts {
				checkQuote(t, answers[i], items)
			}
		}
	})
}

func TestBidirectionalStream(t *testing.T) {
	eachPairing(t, func(t *testing.T, conn *grpc.ClientConn) {
		stream := must(orderpb.NewOrdersClient(conn).QuoteEach(t.Context()))
		go func() { // Recv reports what goes wrong
			for _, items := range itemCounts {
				_ = stream.Send(orders.Sample(items))
			}
			_ = stream.CloseSend()
		}()
		for _, items := range itemCounts {
			checkQuote(t, must(stream.Recv()), items)
		}
		if _, err := stream.Recv(); err != io.EOF {
			t.Errorf("the stream ends with %v", err)
		}
	})
}

// The server keeps the orders, so this also shows that later traffic does not change them.
func TestClientAndServerStreams(t *testing.T) {
	eachPairing(t, func(t *testing.T, conn *grpc.ClientConn) {
		client := orderpb.NewOrdersClient(conn)
		upload := must(client.Import(t.Context()))
		for _, items := range itemCounts {
			if err := upload.Send(orders.Sample(items)); err != nil {
				t.Fatal(err)
			}
		}
		if ids := must(upload.CloseAndRecv()).Ids; !slices.Equal(ids, []uint64{1, 2, 3, 4, 5, 6}) {
			t.Fatalf("imported %v", ids)
		}
		list := must(client.List(t.Context(), &orderpb.ListRequest{CustomerId: orders.Sample(0).Customer.Id}))
		for _, items := range itemCounts {
			order := must(list.Recv())
			if stored := must(client.Get(t.Context(), &orderpb.GetRequest{Id: order.Id})); !official.Equal(stored, order) {
				t.Errorf("Get and List differ on order %d", order.Id)
			}
			order.Id, order.Status = 0, orderpb.Order_STATUS_DRAFT
			checkQuote(t, order, items)
		}
		if summary := must(must(client.Import(t.Context())).CloseAndRecv()); len(summary.Ids) > 0 {
			t.Errorf("the empty answer is %v", summary)
		}
	})
}

func TestStatusCodes(t *testing.T) {
	const quote, get = orderpb.Orders_Quote_FullMethodName, orderpb.Orders_Get_FullMethodName
	malformed := new(orderpb.Order)
	malformed.ProtoReflect().SetUnknown([]byte("\x2a\x05ab"))
	order, huge := orders.Sample(20), &orderpb.Order{Note: strings.Repeat("a", 4<<20)}
	size := official.Size(order)
	var plain grpc.EmptyCallOption
	eachPairing(t, func(t *testing.T, conn *grpc.ClientConn) {
		for _, c := range []struct {
			name, method    string
			request, answer any
			option          grpc.CallOption
			want            codes.Code
		}{
			{"empty request", get, new(orderpb.GetRequest), nil, plain, codes.NotFound},
			{"nil request", quote, (*orderpb.Order)(nil), nil, plain, codes.InvalidArgument},
			{"legacy request", get, new(legacy), nil, plain, codes.NotFound},
			{"legacy answer", quote, order, new(legacy), plain, codes.OK},
			{"not a message", quote, "text", nil, plain, codes.Internal},
			{"invalid string", quote, &orderpb.Order{Note: "\xff"}, nil, plain, codes.Internal},
			{"malformed request", quote, malformed, nil, plain, codes.Internal},
			{"answer of another type", quote, order, new(apipb.Api), plain, codes.Internal},
			{"at the send limit", quote, order, new(wrapperspb.BoolValue), grpc.MaxCallSendMsgSize(size), codes.OK},
			{"past the send limit", quote, order, nil, grpc.MaxCallSendMsgSize(size - 1), codes.ResourceExhausted},
			{"past the receive limit", quote, order, nil, grpc.MaxCallRecvMsgSize(size), codes.ResourceExhausted},
			{"past the server's limit", quote, huge, nil, plain, codes.ResourceExhausted},
			{"past it once inflated", quote, huge, nil, grpc.UseCompressor(gzip.Name), codes.ResourceExhausted},
		} {
			if err := conn.Invoke(t.Context(), c.method, c.request, c.answer, c.option); status.Code(err) != c.want {
				t.Errorf("%s: %v; want %v", c.name, err, c.want)
			}
		}
	})
}
