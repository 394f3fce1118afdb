// Package machgrpc has gRPC encode and decode Protobuf messages with mach. The bytes
// on the wire are ordinary Protobuf, so the peer needs no change.
//
//	func init() { machgrpc.Register(proto.Config{}) }
package machgrpc

import (
	"slices"
	"sync"

	"google.golang.org/grpc/encoding"
	grpcproto "google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"

	"github.com/mach/mach/proto"
)

const (
	// piece is the most that is asked of gRPC's pool at once. Its next size is 1 MiB,
	// all of which it clears for every use.
	piece = 32 << 10
	// maxScratch, which is gRPC's default limit on a message, keeps a huge one from
	// holding its memory for ever.
	maxScratch = 4 << 20
)

// scratches hold a whole message for the length of one call of the codec.
var scratches = sync.Pool{New: func() any { return new([]byte) }}

// Register makes [NewCodec] the Protobuf codec of every server and client in the
// process. Like all of gRPC's registration, it must happen before gRPC is in use.
func Register(config proto.Config) { encoding.RegisterCodecV2(NewCodec(config)) }

// NewCodec returns a codec for grpc.ForceServerCodecV2 or grpc.ForceCodecV2. What is
// not a [proto.Message], such as a message of the first Go API or a proxy's raw frame,
// goes to the codec that is registered as "proto" at the time of this call.
func NewCodec(config proto.Config) encoding.CodecV2 {
	previous := encoding.GetCodecV2(grpcproto.Name)
	if old := encoding.GetCodec(grpcproto.Name); old != nil {
		previous = bytesCodec{old}
	}
	return &codec{config, previous}
}

type codec struct {
	config   proto.Config
	previous encoding.CodecV2
}

func (*codec) Name() string { return grpcproto.Name }

func (c *codec) Marshal(v any) (mem.BufferSlice, error) {
	if _, ours := v.(proto.Message); !ours {
		return c.previous.Marshal(v)
	}
	scratch := scratches.Get().(*[]byte)
	defer scratches.Put(scratch)
	data, err := c.config.Append((*scratch)[:0], v)
	if err != nil {
		return nil, err
	}
	if cap(data) > maxScratch {
		return mem.BufferSlice{mem.SliceBuffer(data)}, nil
	}
	*scratch = data
	out := make(mem.BufferSlice, 0, (len(data)+piece-1)/piece)
	for part := range slices.Chunk(data, piece) {
		out = append(out, mem.Copy(part, mem.DefaultBufferPool()))
	}
	return out, nil
}

func (c *codec) Unmarshal(data mem.BufferSlice, v any) error {
	if _, ours := v.(proto.Message); !ours {
		return c.previous.Unmarshal(data, v)
	}
	switch {
	case c.config.ShareInput: // gRPC recycles data, so the message gets a copy to share
		return c.config.Unmarshal(data.Materialize(), v)
	case len(data) == 1:
		return c.config.Unmarshal(data[0].ReadOnlyData(), v)
	}
	size := data.Len()
	scratch := scratches.Get().(*[]byte)
	defer scratches.Put(scratch)
	whole := slices.Grow((*scratch)[:0], size)[:size]
	if cap(whole) <= maxScratch {
		*scratch = whole
	}
	data.CopyTo(whole)
	return c.config.Unmarshal(whole, v)
}

// bytesCodec gives a codec of gRPC's first interface the methods of the second.
type bytesCodec struct{ encoding.Codec }

func (c bytesCodec) Marshal(v any) (mem.BufferSlice, error) {
	data, err := c.Codec.Marshal(v)
	if err != nil {
		return nil, err
	}
	return mem.BufferSlice{mem.SliceBuffer(data)}, nil
}

func (c bytesCodec) Unmarshal(data mem.BufferSlice, v any) error {
	return c.Codec.Unmarshal(data.Materialize(), v)
}
