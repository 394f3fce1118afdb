// User is the program that .ci/install builds in a new module.
package main

import (
	"fmt"
	"log"

	ginjson "github.com/gin-gonic/gin/codec/json"
	"google.golang.org/grpc/encoding"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/mach/mach/contrib/machgin"
	"github.com/mach/mach/contrib/machgrpc"
	"github.com/mach/mach/json"
	"github.com/mach/mach/proto"
)

func main() {
	machgin.Register(json.Config{})
	machgrpc.Register(proto.Config{})

	text, err := ginjson.API.Marshal(map[string]string{"name": "lamp"})
	if err != nil {
		log.Fatal(err)
	}
	wire, err := encoding.GetCodecV2("proto").Marshal(wrapperspb.String("lamp"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s %x\n", text, wire.Materialize())
}
