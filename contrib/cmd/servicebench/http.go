//go:build unix

package main

import (
	"bytes"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/mach/mach"
	"github.com/mach/mach/contrib/examples/orders"
	"github.com/mach/mach/contrib/machgin"
	"github.com/mach/mach/json"
)

// order is the order service's message, as a JSON API would declare it.
type order struct {
	Customer struct {
		ID    uint64 `json:"id" binding:"required"`
		Name  string `json:"name"`
		Email string `json:"email"`
	} `json:"customer"`
	ShipTo struct {
		Street     string `json:"street"`
		City       string `json:"city"`
		PostalCode string `json:"postal_code"`
		Country    string `json:"country" binding:"len=2"`
	} `json:"ship_to"`
	Items []struct {
		SKU       string   `json:"sku"`
		Title     string   `json:"title"`
		Quantity  int64    `json:"quantity"`
		UnitPrice money    `json:"unit_price"`
		Tags      []string `json:"tags,omitempty"`
		WeightKg  float64  `json:"weight_kg"`
		Gift      bool     `json:"gift"`
	} `json:"items" binding:"min=1"`
	Total     money             `json:"total,omitzero"`
	CreatedAt time.Time         `json:"created_at"`
	Labels    map[string]string `json:"labels"`
	Note      string            `json:"note"`
}

type money struct {
	Currency string `json:"currency"`
	Cents    int64  `json:"cents"`
}

func (o *order) quoted() *order {
	for _, item := range o.Items {
		o.Total = money{item.UnitPrice.Currency, o.Total.Cents + item.Quantity*item.UnitPrice.Cents}
	}
	return o
}

func serveGin(useMach bool) (string, error) {
	if useMach {
		machgin.Register(json.Config{})
	}
	gin.SetMode(gin.ReleaseMode)
	router := gin.New()
	router.POST("/", func(c *gin.Context) {
		if o := new(order); c.BindJSON(o) == nil {
			c.JSON(http.StatusOK, o.quoted())
		}
	})
	return httptest.NewServer(router).URL, nil
}

func serveHTTP(useMach bool) (string, error) {
	if useMach {
		return httptest.NewServer(http.HandlerFunc(quoteWithMach)).URL, nil
	}
	return httptest.NewServer(http.HandlerFunc(quotePlainly)).URL, nil
}

func quotePlainly(w http.ResponseWriter, r *http.Request) {
	var o order
	if err := stdjson.NewDecoder(http.MaxBytesReader(w, r.Body, mach.DefaultMaxBodySize)).Decode(&o); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = stdjson.NewEncoder(w).Encode(o.quoted()) // the client checks the answer
}

var api = mach.HTTP{Codecs: []mach.Codec{json.Config{}}}

func quoteWithMach(w http.ResponseWriter, r *http.Request) {
	var o order
	err := api.Read(w, r, &o)
	if err == nil {
		err = api.Write(w, r, http.StatusOK, o.quoted())
	}
	if err != nil {
		mach.WriteError(w, err)
	}
}

// jsonOrder returns a request of about size bytes, and the answer that it must get.
func jsonOrder(size int) (request, answer []byte, err error) {
	const envelope, perItem = 330, 183
	sample := orders.Sample((size - envelope + perItem/2) / perItem)
	o := order{CreatedAt: sample.CreatedAt.AsTime()}
	sample.CreatedAt = nil // the one field whose JSON differs
	text, err := stdjson.Marshal(sample)
	if err := errors.Join(err, stdjson.Unmarshal(text, &o)); err != nil {
		return nil, nil, err
	}
	request, errRequest := stdjson.Marshal(&o)
	answer, errAnswer := stdjson.Marshal(o.quoted())
	return request, answer, errors.Join(errRequest, errAnswer)
}

// dialHTTP returns a call that sends prepared bytes and does not decode the answer.
func dialHTTP(url string, _ bool, size int) (func() error, error) {
	request, want, err := jsonOrder(size)
	if err != nil {
		return nil, err
	}
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: *callers}}
	post := func(answer io.Writer) error {
		r, err := http.NewRequest(http.MethodPost, url, bytes.NewReader(request))
		if err != nil {
			return err
		}
		r.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/plain, */*"}}
		response, err := client.Do(r)
		if err != nil {
			return err
		}
		n, err := io.Copy(answer, response.Body)
		if response.StatusCode != http.StatusOK || n < int64(len(want)) {
			err = errors.Join(err, fmt.Errorf("%s with %d bytes", response.Status, n))
		}
		return errors.Join(err, response.Body.Close())
	}
	var first bytes.Buffer
	if err := post(&first); err != nil || !bytes.Equal(bytes.TrimSpace(first.Bytes()), want) {
		return nil, errors.Join(errWrongAnswer, err)
	}
	return func() error { return post(io.Discard) }, nil
}
