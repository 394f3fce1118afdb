package orders

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/mach/mach/contrib/examples/orders/orderpb"
)

var (
	materials = strings.Fields("Oak Steel Linen Ceramic Bamboo Wool Glass Copper Bouclé Leather")
	products  = strings.Split("desk lamp,shelf,throw & cushion set,kettle,24\" monitor stand,café table,storage box", ",")
	colours   = strings.Fields("black white sand forest-green navy terracotta")
	tags      = strings.Fields("sale new fragile bulky eco bestseller clearance imported")
)

// Sample returns a valid order with that many items, each about 90 bytes of Protobuf.
// The same number gives the same order.
func Sample(items int) *orderpb.Order {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(words []string) string { return words[random.IntN(len(words))] }
	order := &orderpb.Order{
		Status:    orderpb.Order_STATUS_DRAFT,
		Customer:  &orderpb.Customer{Id: 48213, Name: "Example Office Supplies", Email: "purchasing@example.com"},
		ShipTo:    &orderpb.Address{Street: "Musterstraße 12", City: "Köln", PostalCode: "50667", Country: "DE"},
		CreatedAt: timestamppb.New(time.Date(2026, 3, 14, 9, 26, 53, 589e6, time.UTC)),
		Labels:    map[string]string{"channel": "web", "campaign": "spring"},
		Note:      "Deliver to the rear entrance.",
	}
	for range items {
		item := &orderpb.Item{
			Sku:       fmt.Sprintf("SKU-%08d", random.IntN(1e8)),
			Title:     fmt.Sprintf("%s %s, %s, %d cm", pick(materials), pick(products), pick(colours), 10+random.IntN(190)),
			Quantity:  1 + random.Uint32N(12),
			UnitPrice: &orderpb.Money{Currency: "EUR", Cents: 99 + 100*random.Int64N(400)},
			WeightKg:  float64(1+random.IntN(2500)) / 100,
			Gift:      random.IntN(8) == 0,
		}
		for range random.IntN(5) {
			item.Tags = append(item.Tags, pick(tags))
		}
		order.Items = append(order.Items, item)
	}
	return order
}
