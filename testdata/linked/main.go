// Command linked uses each format on a type with a method that nothing calls.
package main

import (
	"fmt"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/mach/mach"
	"github.com/mach/mach/gob"
	"github.com/mach/mach/json"
	"github.com/mach/mach/kspack"
	"github.com/mach/mach/msgpack"
	"github.com/mach/mach/proto"
)

type value struct{ N int }

func (v value) Uncalled() int { return v.N }

func main() {
	for _, codec := range []mach.Codec{json.Config{}, msgpack.Config{}, kspack.Config{}, gob.Config{}, proto.Config{}} {
		for _, v := range []any{&value{}, &durationpb.Duration{}} {
			data, err := codec.Marshal(v)
			fmt.Println(err, codec.Unmarshal(data, v))
		}
	}
}
