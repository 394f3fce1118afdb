// Client places an order with the order service, and lists its customer's orders.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/mach/mach/contrib/examples/orders"
	"github.com/mach/mach/contrib/examples/orders/orderpb"
	"github.com/mach/mach/contrib/machgrpc"
	"github.com/mach/mach/proto"
)

func init() { machgrpc.Register(proto.Config{}) }

func main() {
	address := flag.String("addr", "localhost:50051", "`address` of the server")
	flag.Parse()
	if err := run(*address); err != nil {
		log.Fatal(err)
	}
}

func run(address string) error {
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()

	client := orderpb.NewOrdersClient(conn)
	placed, err := client.Place(ctx, orders.Sample(3))
	if err != nil {
		return err
	}
	list, err := client.List(ctx, &orderpb.ListRequest{CustomerId: placed.GetCustomer().GetId()})
	if err != nil {
		return err
	}
	for {
		order, err := list.Recv()
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		total := order.GetTotal()
		fmt.Printf("order %d: %d items, %d.%02d %s\n", order.Id, len(order.Items), total.GetCents()/100, total.GetCents()%100, total.GetCurrency())
	}
}
