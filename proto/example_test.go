package proto_test

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/mach/mach/proto"
)

func Example() {
	data, err := proto.Marshal(durationpb.New(90 * time.Second))
	if err != nil {
		log.Fatal(err)
	}
	var d durationpb.Duration
	if err := proto.Unmarshal(data, &d); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("% x is %v\n", data, d.AsDuration())
	// Output: 08 5a is 1m30s
}

func ExampleConfig() {
	untrusted := proto.Config{MaxSize: 4, DiscardUnknown: true}
	err := untrusted.Unmarshal([]byte("\x0a\x05hello"), new(wrapperspb.StringValue))
	fmt.Println(errors.Is(err, proto.ErrTooLarge))
	// Output: true
}

func ExampleDecodeError() {
	err := proto.Unmarshal([]byte{0x0a, 0x01, 0xff}, new(wrapperspb.StringValue))
	if fault, ok := errors.AsType[*proto.DecodeError](err); ok {
		fmt.Println(fault.Field, fault.Offset, fault.Err)
	}
	// Output: google.protobuf.StringValue.value 0 string is not valid UTF-8
}

func ExampleDecoder() {
	var stream bytes.Buffer
	encoder := proto.NewEncoder(&stream)
	for _, word := range []string{"one", "two"} {
		if err := encoder.Encode(wrapperspb.String(word)); err != nil {
			log.Fatal(err)
		}
	}
	decoder := proto.NewDecoder(&stream)
	for {
		var word wrapperspb.StringValue
		if err := decoder.Decode(&word); err != nil {
			fmt.Println(err)
			break
		}
		fmt.Println(word.Value)
	}
	// Output:
	// one
	// two
	// EOF
}

func ExampleJSON() {
	var d durationpb.Duration
	if err := (proto.JSON{}).Unmarshal([]byte(`"1.5s"`), &d); err != nil {
		log.Fatal(err)
	}
	text, err := proto.JSON{}.Append([]byte("wait: "), &d)
	fmt.Println(string(text), err)
	// Output: wait: "1.500s" <nil>
}
