// Package orders is a small gRPC service with every kind of call. It knows nothing of
// mach: the programs in server and client adopt that with one line each.
package orders

import (
	"context"
	"io"
	"math"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/mach/mach/contrib/examples/orders/orderpb"
)

// Service keeps orders in memory. Its zero value is ready.
type Service struct {
	orderpb.UnimplementedOrdersServer

	mu     sync.Mutex
	placed []*orderpb.Order // an ID is an index plus one; an order never changes once here
}

// Quote returns the order with its total.
func (*Service) Quote(_ context.Context, order *orderpb.Order) (*orderpb.Order, error) {
	if len(order.Items) == 0 {
		return nil, status.Error(codes.InvalidArgument, "the order has no items")
	}
	total := &orderpb.Money{Currency: order.Items[0].GetUnitPrice().GetCurrency()}
	for i, item := range order.Items {
		cents, quantity := item.GetUnitPrice().GetCents(), int64(item.GetQuantity())
		switch {
		case item.GetUnitPrice().GetCurrency() != total.Currency:
			return nil, status.Errorf(codes.InvalidArgument, "item %d is not priced in %q", i, total.Currency)
		case quantity == 0 || cents < 0 || cents > (math.MaxInt64-total.Cents)/quantity:
			return nil, status.Errorf(codes.InvalidArgument, "item %d has a quantity or price out of range", i)
		}
		total.Cents += cents * quantity
	}
	order.Total = total
	return order, nil
}

// QuoteEach answers each order of the stream as Quote does.
func (s *Service) QuoteEach(stream grpc.BidiStreamingServer[orderpb.Order, orderpb.Order]) error {
	return receiveEach(stream.Recv, func(order *orderpb.Order) error {
		quoted, err := s.Quote(stream.Context(), order)
		if err != nil {
			return err
		}
		return stream.Send(quoted)
	})
}

// Place stores the order, and returns it with its ID, status and total.
func (s *Service) Place(ctx context.Context, order *orderpb.Order) (*orderpb.Order, error) {
	order, err := s.Quote(ctx, order)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.placed = append(s.placed, order)
	order.Id, order.Status = uint64(len(s.placed)), orderpb.Order_STATUS_PLACED
	return order, nil
}

// Import places the orders of the stream, up to the first that is not valid.
func (s *Service) Import(stream grpc.ClientStreamingServer[orderpb.Order, orderpb.ImportSummary]) error {
	summary := new(orderpb.ImportSummary)
	err := receiveEach(stream.Recv, func(order *orderpb.Order) error {
		placed, err := s.Place(stream.Context(), order)
		summary.Ids = append(summary.Ids, placed.GetId())
		return err
	})
	if err != nil {
		return err
	}
	return stream.SendAndClose(summary)
}

// Get returns a placed order.
func (s *Service) Get(_ context.Context, request *orderpb.GetRequest) (*orderpb.Order, error) {
	placed := s.snapshot()
	if request.Id == 0 || request.Id > uint64(len(placed)) {
		return nil, status.Errorf(codes.NotFound, "there is no order %d", request.Id)
	}
	return placed[request.Id-1], nil
}

// List sends a customer's orders, the oldest first.
func (s *Service) List(request *orderpb.ListRequest, stream grpc.ServerStreamingServer[orderpb.Order]) error {
	for _, order := range s.snapshot() {
		if order.GetCustomer().GetId() != request.CustomerId {
			continue
		}
		if err := stream.Send(order); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) snapshot() []*orderpb.Order {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.placed
}

func receiveEach(receive func() (*orderpb.Order, error), handle func(*orderpb.Order) error) error {
	for {
		order, err := receive()
		if err == io.EOF {
			return nil
		}
		if err == nil {
			err = handle(order)
		}
		if err != nil {
			return err
		}
	}
}
