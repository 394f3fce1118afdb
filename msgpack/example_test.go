package msgpack_test

import (
	"errors"
	"fmt"
	"image/color"
	"log"

	"github.com/mach/mach/msgpack"
)

func Example() {
	type Item struct {
		Name  string `msgpack:"name"`
		Count int    `msgpack:"count,omitempty"`
	}
	data, err := msgpack.Marshal(Item{Name: "bolt"})
	if err != nil {
		log.Fatal(err)
	}
	var item Item
	if err := msgpack.Unmarshal(data, &item); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("% x\n%+v\n", data, item)
	// Output:
	// 81 a4 6e 61 6d 65 a4 62 6f 6c 74
	// {Name:bolt Count:0}
}

func ExampleExtend() {
	extensions, err := msgpack.NewExtensions(msgpack.Extend(1,
		func(c color.Gray) ([]byte, error) { return []byte{c.Y}, nil },
		func(data []byte) (color.Gray, error) {
			if len(data) != 1 {
				return color.Gray{}, errors.New("a gray has one byte")
			}
			return color.Gray{Y: data[0]}, nil
		}))
	if err != nil {
		log.Fatal(err)
	}
	config := msgpack.Config{Extensions: extensions}
	data, err := config.Marshal(color.Gray{Y: 200})
	if err != nil {
		log.Fatal(err)
	}
	var v any
	if err := config.Unmarshal(data, &v); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("% x\n%#v\n", data, v)
	// Output:
	// d4 01 c8
	// color.Gray{Y:0xc8}
}

func ExampleRawMessage() {
	data, err := msgpack.Marshal(map[string]any{"Kind": "point", "Body": []int{3, 4}})
	if err != nil {
		log.Fatal(err)
	}
	var envelope struct {
		Kind string
		Body msgpack.RawMessage
	}
	var point [2]int
	if err := errors.Join(msgpack.Unmarshal(data, &envelope), msgpack.Unmarshal(envelope.Body, &point)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(envelope.Kind, point)
	// Output: point [3 4]
}
