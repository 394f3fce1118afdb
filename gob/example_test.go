package gob_test

import (
	"bytes"
	"errors"
	"fmt"
	"log"

	"github.com/mach/mach/gob"
)

func Example() {
	type Session struct {
		User  string
		Roles []string
	}
	data, err := gob.Marshal(Session{"root", []string{"read", "write"}})
	if err != nil {
		log.Fatal(err)
	}
	var s Session
	if err := gob.Unmarshal(data, &s); err != nil {
		log.Fatal(err)
	}
	fmt.Println(s)
	// Output: {root [read write]}
}

func ExampleRegister() {
	type Coupon struct{ Percent int }
	gob.Register(Coupon{})

	data, err := gob.Marshal(map[string]any{"offer": Coupon{10}})
	if err != nil {
		log.Fatal(err)
	}
	var cart map[string]any
	if err := gob.Unmarshal(data, &cart); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%+v\n", cart)
	// Output: map[offer:{Percent:10}]
}

func ExampleConfig() {
	data, err := gob.Marshal([][][]int{{{1}}})
	if err != nil {
		log.Fatal(err)
	}
	err = gob.Config{MaxDepth: 2}.Unmarshal(data, new([][][]int))
	fmt.Println(errors.Is(err, gob.ErrTooDeep))
	// Output: true
}

func ExampleDecoder() {
	var stream bytes.Buffer
	e := gob.NewEncoder(&stream)
	for _, word := range []string{"one", "two"} {
		if err := e.Encode(word); err != nil {
			log.Fatal(err)
		}
	}
	d := gob.NewDecoder(&stream)
	for {
		var word string
		if err := d.Decode(&word); err != nil {
			fmt.Println(err)
			break
		}
		fmt.Println(word)
	}
	// Output:
	// one
	// two
	// EOF
}
