package protoenc

import (
	"bytes"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/protoplan"
	pb "github.com/mach/mach/internal/prototest"
	"github.com/mach/mach/internal/testkit"
)

func TestShortOutputStaysInItsBuffer(t *testing.T) {
	testkit.NeedGenerated(t)
	for size := range shortEnd + 40 {
		text := strings.Repeat("é", size/2) + strings.Repeat("a", size%2)
		unknown := &pb.User{Id: -1, Name: "a"}
		unknown.ProtoReflect().SetUnknown([]byte(text))
		for _, m := range []proto.Message{
			&pb.User{Id: -1, Name: strings.Repeat("n", 32), Email: text, Age: -1},
			&pb.User{Id: -1, Name: text},
			&descriptorpb.DescriptorProto_ReservedRange{End: new(int32(-size))},
			wrapperspb.Bytes([]byte(text)),
			unknown,
		} {
			message, p := protoplan.Of(m)
			entry(message, false)
			var e shortMachine
			e.Regs[ir.Base] = uintptr(p)
			e.RunLeaf(message.ShortEncoder.Entry())
			want, _ := proto.Marshal(m)
			if start := e.Regs[ir.A]; (start != 0 || len(want) <= shortOutput) && !bytes.Equal(e.buffer[start:shortEnd], want) {
				t.Fatalf("got %x, want %x", e.buffer[start:shortEnd], want)
			}
			if e.buffer[0] != 0 || e.buffer[shortEnd] != 0 {
				t.Fatalf("%x was written past its room", want)
			}
			if got, err := Append(nil, m, Options{}); err != nil || !bytes.Equal(got, want) {
				t.Fatalf("got %x, %v; want %x", got, err, want)
			}
		}
	}
}
