// Package webtest sends the same requests to a framework with and without mach.
package webtest

import (
	"fmt"
	"io"
	"math"
	"net/http"
	"strings"
	"testing"
	"time"
)

// Item is what the servers under test read and send back.
type Item struct {
	Name   string         `json:"name" binding:"required"`
	Count  uint8          `json:"count,omitempty"`
	Serial int64          `json:"serial,string,omitempty"`
	Added  time.Time      `json:"added,omitzero"`
	Extra  map[string]any `json:"extra,omitempty"`
	Parts  []Item         `json:"parts,omitempty"`
}

// Answer returns what to send for the item. That cannot be encoded if its name is NaN.
func (item Item) Answer() any {
	if item.Name == "NaN" {
		return []any{item, math.NaN()}
	}
	return item
}

// BodyLimit is a size that only the last of Bodies passes.
const BodyLimit = 200 << 10

func withParts(n int) string {
	return `{"name":"kit","parts":[` + strings.Repeat(`{"name":"bolt","count":7},`, n) + `{"name":"nut"}]}`
}

// Bodies are requests for an Item, good and bad.
var Bodies = []string{
	`{"name":"<lamp> & café \u2028 😀","count":2,"serial":"9007199254740993","added":"2026-03-14T09:26:53.5+01:00"}`,
	`{"name":"numbers","extra":{"z":9007199254740993,"a":[1.0,1e2,null,true]}}`,
	"{\r\n  \"NAME\": \"first\",\r\n  \"name\": \"last\"\r\n}\r\n",
	`{"name":"unknown field","colour":"red"}`,
	`{"name":"two"} {"name":"values"}`,
	`{"name":"junk"}]`,
	"{\"name\":\"\xff\"}",
	`{"name":"NaN"}`,
	``, ` `, `null`, `{}`, `[]`, `7`,
	"\uFEFF{}",
	`{"name":"cut`,
	`{"name":"x",}`,
	`{"name":7}`,
	`{"name":"x","count":256}`,
	`{"name":"x","serial":1}`,
	`{"name":"x","added":"today"}`,
	`{"name":"x","extra":{"n":1e999}}`,
	`{"name":"x","parts":[{"count":"1"}]}`,
	`{"extra":{"deep":` + strings.Repeat("[", 10001),
	withParts(4000),
	withParts(4000) + "x",
	withParts(4000)[:100_000],
	withParts(8000),
}

// Post returns the status, type and body of the answer to a JSON request.
func Post(url, body string) string {
	response, err := http.Post(url, "application/json", strings.NewReader(body))
	if err != nil {
		panic(err)
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		panic(err)
	}
	return fmt.Sprintf("%d %s %s", response.StatusCode, response.Header.Get("Content-Type"), answer)
}

// Answers returns the answer to each of Bodies.
func Answers(url string) []string {
	answers := make([]string, len(Bodies))
	for i, body := range Bodies {
		answers[i] = Post(url, body)
	}
	return answers
}

// Compare reports the results of [Answers] that differ.
func Compare(t *testing.T, got, want []string) {
	t.Helper()
	if !strings.HasPrefix(want[0], "200 ") {
		t.Fatalf("a good request is refused: %s", want[0])
	}
	for i, body := range Bodies {
		if got[i] != want[i] {
			t.Errorf("%.80q:\n got %.300q\nwant %.300q", body, got[i], want[i])
		}
	}
}
