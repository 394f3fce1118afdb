// Server runs the order service until it is interrupted.
package main

import (
	"context"
	"flag"
	"log"
	"net"
	"os"
	"os/signal"

	"google.golang.org/grpc"

	"github.com/mach/mach/contrib/examples/orders"
	"github.com/mach/mach/contrib/examples/orders/orderpb"
	"github.com/mach/mach/contrib/machgrpc"
	"github.com/mach/mach/proto"
)

func init() { machgrpc.Register(proto.Config{}) }

func main() {
	address := flag.String("addr", "localhost:50051", "`address` to listen on")
	flag.Parse()
	listener, err := net.Listen("tcp", *address)
	if err != nil {
		log.Fatal(err)
	}
	server := grpc.NewServer()
	orderpb.RegisterOrdersServer(server, new(orders.Service))

	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	context.AfterFunc(interrupted, func() {
		stop() // a second interrupt does not wait for open streams
		server.GracefulStop()
	})
	log.Print("listening on ", listener.Addr())
	if err := server.Serve(listener); err != nil {
		log.Fatal(err)
	}
}
