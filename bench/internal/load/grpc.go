package load

import (
	"context"
	"errors"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/encoding"
	grpcproto "google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/mach/mach/bench/internal/entrants"
	"github.com/mach/mach/contrib/examples/orders"
	"github.com/mach/mach/contrib/examples/orders/orderpb"
	"github.com/mach/mach/contrib/machgrpc"
	"github.com/mach/mach/proto"
)

var grpcCodecs = []struct {
	name  string
	codec encoding.CodecV2
}{
	{entrants.Mach, machgrpc.NewCodec(proto.Config{})},
	{"official", encoding.GetCodecV2(grpcproto.Name)},
}

func newGRPCServer(codec encoding.CodecV2) *grpc.Server {
	injecting := func(ctx context.Context, request any, _ *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
		err := inject(ctx, func(name string) string { return strings.Join(metadata.ValueFromIncomingContext(ctx, name), ",") })
		if errors.Is(err, errInjected) {
			return nil, status.Error(codes.Unavailable, err.Error())
		} else if err != nil {
			return nil, status.Error(codes.InvalidArgument, err.Error())
		}
		return handle(ctx, request)
	}
	server := grpc.NewServer(grpc.ForceServerCodecV2(codec), grpc.UnaryInterceptor(injecting), grpc.MaxRecvMsgSize(maxMessage))
	orderpb.RegisterOrdersServer(server, new(orders.Service))
	return server
}

func grpcCaller(port int, codec encoding.CodecV2) (_ caller, hangUp func() error, err error) {
	connection, err := grpc.NewClient("passthrough:///"+loopback(port), grpc.WithNoProxy(),
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithDefaultCallOptions(grpc.ForceCodecV2(codec)))
	if err != nil {
		return nil, nil, err
	}
	client := orderpb.NewOrdersClient(connection)
	return func(ctx context.Context, c call) (*orderpb.Order, error) {
		for name, value := range c.headers {
			ctx = metadata.AppendToOutgoingContext(ctx, name, value)
		}
		order, err := client.Quote(ctx, c.order)
		if s := status.Convert(err); s.Code() == codes.Unavailable && s.Message() == errInjected.Error() {
			err = errInjected
		}
		return order, err
	}, connection.Close, nil
}
