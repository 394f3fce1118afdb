//go:build unix

package main

import (
	"testing"

	official "google.golang.org/protobuf/proto"
)

func TestRequestsHaveTheirStatedSize(t *testing.T) {
	for _, size := range []int{1000, 100_000} {
		text, _, err := jsonOrder(size)
		for format, got := range map[string]int{"JSON": len(text), "Protobuf": official.Size(protoOrder(size))} {
			if err != nil || got < size*92/100 || got > size*108/100 {
				t.Errorf("%s has %d bytes, %v; want about %d", format, got, err, size)
			}
			t.Log(format, got)
		}
	}
}

func TestEveryServiceAnswersRightly(t *testing.T) {
	for _, useMach := range []bool{false, true} {
		for _, s := range services {
			address, err := s.serve(useMach)
			if err != nil {
				t.Fatal(err)
			}
			call, err := s.dial(address, useMach, 100_000)
			if err == nil {
				err = call()
			}
			if err != nil {
				t.Errorf("%s, with mach %t: %v", s.name, useMach, err)
			}
		}
	}
}
