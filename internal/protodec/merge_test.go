package protodec

import (
	"runtime"
	"slices"
	"strings"
	"testing"
	"unsafe"
	"weak"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jit"
	"github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/kernel"
	"github.com/mach/mach/internal/protoplan"
	pb "github.com/mach/mach/internal/prototest"
	"github.com/mach/mach/internal/testkit"
)

func TestAMergeKeepsWhatItOverwrites(t *testing.T) {
	testkit.NeedGenerated(t)
	var old []weak.Pointer[byte]
	text := func() string {
		s := strings.Repeat("old ", 20)
		old = append(old, weak.Make(unsafe.StringData(s)))
		return s
	}
	fill := func(text func() string, spare int) *pb.Three {
		return &pb.Three{
			OneString: text(), OneUser: &pb.User{Name: text()}, ListString: []string{text()}[:1-spare],
			Choice: &pb.Three_PickUser{PickUser: &pb.User{Name: text()}},
		}
	}
	m, want := fill(text, 1), fill(func() string { return "new" }, 0)
	data, _ := proto.Marshal(want)

	message, p := protoplan.Of(m)
	d := &machine{data: slices.Grow(data, kernel.Reach), inPlace: true}
	d.arena.Begin(len(data))
	d.adopt(message, p)
	d.Begin(0, p, protoplan.MaxDepth)
	d.Regs[ir.Cursor], d.Regs[ir.Limit] = alloc.AddressOf(d.data), alloc.AddressOf(d.data)+uintptr(len(data))
	if !d.serve((*site)(d.Run(entry(message, false)))) || !proto.Equal(m, want) {
		t.Fatalf("got %v", m)
	}
	runtime.GC()
	for i, w := range old {
		if w.Value() == nil {
			t.Errorf("text %d was not kept", i)
		}
	}
	runtime.KeepAlive(d)
}

func TestAMergeGoesOnWithoutTheCodeForASubmessage(t *testing.T) {
	testkit.NeedGenerated(t)
	value, _ := protoplan.Of(new(structpb.Value))
	func() { // leaves the unit as a refusal of memory does
		defer func() { _ = recover() }()
		value.Decoder.Compile("", func(*jit.Emitter) { panic("refused") })
	}()
	more, _ := structpb.NewList([]any{1, map[string]any{"k": []any{strings.Repeat("long ", shortInput)}}, 2})
	data, _ := proto.Marshal(more)
	got, _ := structpb.NewList([]any{true})
	want := &structpb.ListValue{Values: slices.Concat(got.Values, more.Values)}
	if !Takes(data, got, Options{Merge: true, MaxDepth: protoplan.MaxDepth}) || !proto.Equal(got, want) || value.Decoder.Entry() != 0 {
		t.Errorf("got %.200v", got)
	}
}
