package cases

import (
	"fmt"
	"strconv"
	"time"
)

// User is the smallest message.
type User struct {
	Id          int64
	Name, Email string
	Age         int32
}

// Person is a small message with a time and an interface.
type Person struct {
	Name     string
	BirthDay time.Time
	Phone    string
	Siblings int
	Spouse   bool
	Money    float64
	ExInfo   any
}

// Result is a vector of measurements.
type Result struct {
	ID        uint64
	Data      []float64
	Timestamp int64
}

// Order is an object of about 400 bytes, 3 deep.
type Order struct {
	ID       int64    `json:"id"`
	Status   string   `json:"status"`
	Paid     bool     `json:"paid"`
	Total    float64  `json:"total"`
	Customer Customer `json:"customer"`
	Shipping Shipping `json:"shipping"`
	Tags     []string `json:"tags"`
	Note     string   `json:"note"`
}

// Customer is who placed an order.
type Customer struct {
	ID      int64   `json:"id"`
	Name    string  `json:"name"`
	Email   string  `json:"email"`
	Address Address `json:"address"`
}

// Address is where a customer lives.
type Address struct {
	Street  string `json:"street"`
	City    string `json:"city"`
	Zip     string `json:"zip"`
	Country string `json:"country"`
}

// Shipping is how an order travels.
type Shipping struct {
	Carrier  string `json:"carrier"`
	Tracking string `json:"tracking"`
	Parcel   Parcel `json:"parcel"`
}

// Parcel is the size of a shipment.
type Parcel struct {
	Grams   int  `json:"grams"`
	Fragile bool `json:"fragile"`
}

// Batch is a read from a message queue, whose bodies are JSON inside strings.
type Batch struct {
	Topic    string     `json:"topic"`
	Messages []Envelope `json:"messages"`
}

// Envelope is one queued message.
type Envelope struct {
	Offset int64  `json:"offset"`
	Key    string `json:"key"`
	Body   string `json:"body"`
}

// Inventory is a document made of maps.
type Inventory struct {
	Settings     map[string]string            `json:"settings"`
	Stock        map[string]int               `json:"stock"`
	Prices       map[string]float64           `json:"prices"`
	Parcels      map[string]Parcel            `json:"parcels"`
	Translations map[string]map[string]string `json:"translations"`
}

func newUser(r source) User {
	return User{Id: r.Int64N(1e9), Name: r.name(), Email: r.email(), Age: 18 + r.Int32N(60)}
}

func newPerson(r source) Person {
	return Person{
		Name: r.name(), BirthDay: r.time(), Phone: fmt.Sprintf("+1-555-%07d", r.IntN(1e7)),
		Siblings: r.IntN(5), Spouse: r.flip(), Money: r.Float64() * 1e4, ExInfo: r.words(3),
	}
}

func newResult(r source) Result {
	return Result{ID: r.Uint64N(1e12), Data: list(r, 1024, source.Float64), Timestamp: r.time().UnixMilli()}
}

func newOrder(r source) Order {
	return Order{
		ID: r.Int64N(1e10), Status: "shipped", Paid: r.flip(), Total: r.decimal(500, 2),
		Customer: Customer{ID: r.Int64N(1e7), Name: r.name(), Email: r.email(), Address: newAddress(r)},
		Shipping: Shipping{Carrier: r.word(), Tracking: r.hex(16), Parcel: newParcel(r)},
		Tags:     list(r, 2, source.word), Note: r.words(5),
	}
}

func newAddress(r source) Address {
	return Address{Street: r.words(2), City: r.word(), Zip: strconv.Itoa(1e4 + r.IntN(9e4)), Country: r.pick("DE", "JP", "US")}
}

func newParcel(r source) Parcel { return Parcel{Grams: r.IntN(9000), Fragile: r.flip()} }

func newBatch(r source) Batch {
	return Batch{Topic: "orders", Messages: list(r, 206, func(r source) Envelope {
		return Envelope{Offset: r.Int64N(1e9), Key: r.hex(12), Body: string(mustMarshal(newOrder(r)))}
	})}
}

func newInventory(r source) Inventory {
	phrase := func(r source) string { return r.words(3) }
	return Inventory{
		Settings:     table(r, 40, phrase),
		Stock:        table(r, 200, func(r source) int { return r.IntN(5000) }),
		Prices:       table(r, 100, func(r source) float64 { return r.decimal(300, 2) }),
		Parcels:      table(r, 50, newParcel),
		Translations: table(r, 30, func(r source) map[string]string { return table(r, 2+r.IntN(8), phrase) }),
	}
}
