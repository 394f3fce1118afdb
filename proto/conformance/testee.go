//go:build ignore

// Testee answers the conformance runner's binary tests with the library that LIBRARY
// names. The script beside it supplies the imported messages and builds it.
package main

import (
	"encoding/binary"
	"errors"
	"io"
	"log"
	"os"

	official "google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/mach/mach/proto"

	pb "testee/conformance"
	_ "testee/conformance/editions"
	_ "testee/conformance/editionsmigration"
)

var marshal, unmarshal = proto.Marshal, proto.Unmarshal

func main() {
	if os.Getenv("LIBRARY") == "official" {
		marshal, unmarshal = official.Marshal, official.Unmarshal
	}
	for {
		var size uint32
		if err := binary.Read(os.Stdin, binary.LittleEndian, &size); err == io.EOF {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		if err := serve(make([]byte, size)); err != nil {
			log.Fatal(err)
		}
	}
}

func serve(data []byte) error {
	var request pb.ConformanceRequest
	if _, err := io.ReadFull(os.Stdin, data); err != nil {
		return err
	}
	if err := official.Unmarshal(data, &request); err != nil {
		return err
	}
	data, err := official.Marshal(answer(&request))
	_, writeErr := os.Stdout.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(len(data))), data...))
	return errors.Join(err, writeErr)
}

func answer(request *pb.ConformanceRequest) *pb.ConformanceResponse {
	input, isBinary := request.Payload.(*pb.ConformanceRequest_ProtobufPayload)
	if !isBinary || request.RequestedOutputFormat != pb.WireFormat_PROTOBUF {
		return &pb.ConformanceResponse{Result: &pb.ConformanceResponse_Skipped{Skipped: "not a binary test"}}
	}
	t, err := protoregistry.GlobalTypes.FindMessageByName(protoreflect.FullName(request.MessageType))
	if err != nil {
		return &pb.ConformanceResponse{Result: &pb.ConformanceResponse_RuntimeError{RuntimeError: err.Error()}}
	}
	m := t.New().Interface()
	if err := unmarshal(input.ProtobufPayload, m); err != nil {
		return &pb.ConformanceResponse{Result: &pb.ConformanceResponse_ParseError{ParseError: err.Error()}}
	}
	output, err := marshal(m)
	if err != nil {
		return &pb.ConformanceResponse{Result: &pb.ConformanceResponse_SerializeError{SerializeError: err.Error()}}
	}
	return &pb.ConformanceResponse{Result: &pb.ConformanceResponse_ProtobufPayload{ProtobufPayload: output}}
}
