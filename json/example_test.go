package json_test

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/mach/mach/json"
)

func Example() {
	type User struct {
		ID   int64    `json:"id"`
		Name string   `json:"name"`
		Tags []string `json:"tags,omitempty"`
	}
	var user User
	if err := json.Unmarshal([]byte(`{"name": "Ada", "id": 7}`), &user); err != nil {
		log.Fatal(err)
	}
	text, err := json.Marshal(&user)
	fmt.Println(string(text), err)
	// Output: {"id":7,"name":"Ada"} <nil>
}

func ExampleAppend() {
	line, err := json.Append([]byte("data: "), []int{1, 2})
	fmt.Println(string(line), err)
	// Output: data: [1,2] <nil>
}

func ExampleDecoder() {
	dec := json.NewDecoder(strings.NewReader("{\"N\": 1}\n{\"N\": 2}\n"))
	for {
		var record struct{ N int }
		if err := dec.Decode(&record); err == io.EOF {
			break
		} else if err != nil {
			log.Fatal(err)
		}
		fmt.Println(record.N)
	}
	// Output:
	// 1
	// 2
}

func ExampleConfig_encoding() {
	config := json.Config{NoEscapeHTML: true, NilAsEmpty: true, Floats: json.Decimals(2)}
	err := config.NewEncoder(os.Stdout).Encode(struct {
		Title string
		Price float64
		Tags  []string
	}{Title: "R&D", Price: 9.5})
	if err != nil {
		log.Fatal(err)
	}
	// Output: {"Title":"R&D","Price":9.50,"Tags":[]}
}

func ExampleConfig_untrustedInput() {
	strict := json.Config{RejectDuplicateKeys: true, MaxSize: 1 << 20, MaxDepth: 2}
	var v any
	fmt.Println(strict.UnmarshalString(`{"role": "user", "role": "admin"}`, &v))
	fmt.Println(errors.Is(strict.UnmarshalString(`[[[]]]`, &v), json.ErrTooDeep))
	// Output:
	// json: duplicate key "role" at offset 17
	// true
}

func ExampleNewFuncs() {
	config := json.Config{Funcs: json.NewFuncs(
		json.EncodeFunc(func(dst []byte, t time.Time) ([]byte, error) {
			return strconv.AppendInt(dst, t.Unix(), 10), nil
		}),
		json.DecodeFunc(func(data []byte, t *time.Time) error {
			seconds, err := strconv.ParseInt(string(data), 10, 64)
			*t = time.Unix(seconds, 0).UTC()
			return err
		}),
	)}
	var event struct{ At time.Time }
	if err := config.UnmarshalString(`{"At": 1700000000}`, &event); err != nil {
		log.Fatal(err)
	}
	text, err := config.MarshalString(event)
	fmt.Println(event.At, text, err)
	// Output: 2023-11-14 22:13:20 +0000 UTC {"At":1700000000} <nil>
}
