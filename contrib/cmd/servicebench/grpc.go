//go:build unix

package main

import (
	"context"
	"errors"
	"net"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/mem"
	official "google.golang.org/protobuf/proto"

	"github.com/mach/mach/contrib/examples/orders"
	"github.com/mach/mach/contrib/examples/orders/orderpb"
	"github.com/mach/mach/contrib/machgrpc"
	"github.com/mach/mach/proto"
)

func serveGRPC(useMach bool) (string, error) {
	if useMach {
		machgrpc.Register(proto.Config{})
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	server := grpc.NewServer()
	orderpb.RegisterOrdersServer(server, new(orders.Service))
	go func() { _ = server.Serve(listener) }() // the client reports a server that is gone
	return listener.Addr().String(), nil
}

// protoOrder returns a request of about size bytes.
func protoOrder(size int) *orderpb.Order {
	const envelope, perItem = 190, 89
	return orders.Sample((size - envelope + perItem/2) / perItem)
}

// connect returns a connection on which the order has been quoted rightly.
func connect(address string, request *orderpb.Order, options ...grpc.CallOption) (*grpc.ClientConn, error) {
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithDefaultCallOptions(options...))
	if err != nil {
		return nil, err
	}
	want, errWant := new(orders.Service).Quote(context.Background(), official.CloneOf(request))
	got, err := orderpb.NewOrdersClient(conn).Quote(context.Background(), request)
	if err := errors.Join(errWant, err); err != nil || !official.Equal(got, want) {
		return nil, errors.Join(errWrongAnswer, err, conn.Close())
	}
	return conn, nil
}

// dialGRPC returns a call that encodes and decodes with the same codec as the server.
func dialGRPC(address string, useMach bool, size int) (func() error, error) {
	var options []grpc.CallOption
	if useMach {
		options = append(options, grpc.ForceCodecV2(machgrpc.NewCodec(proto.Config{})))
	}
	request := protoOrder(size)
	conn, err := connect(address, request, options...)
	client := orderpb.NewOrdersClient(conn)
	return func() error {
		_, err := client.Quote(context.Background(), request)
		return err
	}, err
}

// dialGRPCWithBytes returns a call that sends prepared bytes and does not decode the answer.
func dialGRPCWithBytes(address string, _ bool, size int) (func() error, error) {
	request := protoOrder(size)
	wire, err := official.Marshal(request)
	if err != nil {
		return nil, err
	}
	conn, err := connect(address, request)
	codec := grpc.ForceCodecV2(prepared(wire))
	return func() error {
		return conn.Invoke(context.Background(), orderpb.Orders_Quote_FullMethodName, request, request, codec)
	}, err
}

// prepared is a codec that ignores its values: it sends itself, and expects a longer answer.
type prepared []byte

func (prepared) Name() string { return "proto" }

func (p prepared) Marshal(any) (mem.BufferSlice, error) {
	return mem.BufferSlice{mem.SliceBuffer(p)}, nil
}

func (p prepared) Unmarshal(answer mem.BufferSlice, _ any) error {
	if answer.Len() <= len(p) {
		return errWrongAnswer
	}
	return nil
}
