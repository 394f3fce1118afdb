package kspack_test

import (
	"bytes"
	"fmt"
	"log"
	"time"

	"github.com/mach/mach/kspack"
)

func Example() {
	type Event struct {
		Name string    `json:"name"`
		At   time.Time `json:"at"`
	}
	data, err := kspack.Marshal(Event{"launch", time.Date(2024, 5, 1, 12, 0, 0, 0, time.UTC)})
	if err != nil {
		log.Fatal(err)
	}
	var event Event
	if err := kspack.Unmarshal(data, &event); err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(data), event.Name, event.At)
	// Output: 50 launch 2024-05-01 12:00:00 +0000 UTC
}

func ExampleConfig_NewDecoder() {
	var stream bytes.Buffer
	enc := kspack.NewEncoder(&stream)
	for _, v := range []any{[]int{1, 2}, []int{3, 400}} {
		if err := enc.Encode(v); err != nil {
			log.Fatal(err)
		}
	}
	dec := kspack.Config{MaxSize: 1 << 20}.NewDecoder(&stream)
	var small []int8
	fmt.Println(dec.Decode(&small), small)
	fmt.Println(dec.Decode(&small))
	fmt.Println(dec.Decode(&small))
	// Output:
	// <nil> [1 2]
	// kspack: in [1] at offset 50: 400 does not fit int8
	// EOF
}
