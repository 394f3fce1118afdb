package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/mach/mach/internal/transcode"
)

const help = `mach converts and prints JSON, MessagePack, kspack and Protobuf.

Usage:
  mach convert --to FORMAT [FILE]   rewrite each value in another format
  mach get POINTER [FILE]           print one part of each value, as JSON
  mach fmt [FILE]                   print each value as indented JSON

A FORMAT is json, msgpack, kspack or proto. A POINTER is a JSON Pointer.
Without FILE, or with -, mach reads standard input.

Flags, before or after FILE:
  --from FORMAT        default: by the extension of FILE; json if it has none
  --to FORMAT          for convert; default: by the extension of -o
  -o FILE              replace FILE, on success only; it may be the input
  --lossy              round numbers and drop time zones that the target cannot hold
  --descriptors FILE   for proto: what protoc --include_imports -o FILE wrote
  --message NAME       for proto: the full name of the message
  --delimited          for proto: a sequence, each message after its size
  --discard-unknown    for proto input: drop fields that the schema lacks

Examples:
  mach fmt order.msgpack
  mach get /items/0/price orders.ndjson
  mach convert order.json -o order.kspack
  mach convert --from msgpack --to json < events.bin > events.ndjson
  mach fmt order.pb --descriptors shop.binpb --message shop.Order
  mach fmt config.json -o config.json

In JSON, binary is {"$binary":"aGk="} and a time is {"$time":"2024-05-06T07:08:09Z"}.
The exit status is 0, or 1 for bad data or a missing value, or 2 for bad usage.
`

// standardStream is the name for standard input or output.
const standardStream = "-"

const formatNames = "json, msgpack, kspack or proto"

var extensions = map[string]transcode.Format{
	".json": transcode.JSON, ".ndjson": transcode.JSON, ".jsonl": transcode.JSON,
	".msgpack": transcode.MessagePack, ".mpk": transcode.MessagePack,
	".kspack": transcode.KSPack,
	".pb":     transcode.Protobuf, ".binpb": transcode.Protobuf,
}

// formatOf returns the format that the extension of a name stands for, or "".
func formatOf(name string) transcode.Format { return extensions[extensionOf(name)] }

// holdsLines reports whether the extension of a name promises one value on each line.
func holdsLines(name string) bool {
	return extensionOf(name) == ".ndjson" || extensionOf(name) == ".jsonl"
}

func extensionOf(name string) string { return strings.ToLower(filepath.Ext(name)) }

// usageError is a fault in the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// request is a parsed command line. Its job still lacks the schema.
type request struct {
	transcode.Job
	input, output        string
	descriptors, message string
}

func parseRequest(args []string) (*request, error) {
	r := &request{input: standardStream}
	words, err := parseFlags(r.flags(), args)
	if errors.Is(err, flag.ErrHelp) || len(words) > 0 && words[0] == "help" {
		return nil, flag.ErrHelp
	} else if err != nil {
		return nil, usageError{err}
	} else if len(words) == 0 {
		return nil, usagef("give a command: convert, get or fmt")
	}
	command, files := words[0], words[1:]
	switch command {
	case "get":
		if len(files) == 0 {
			return nil, usagef("get needs a pointer, such as /items/0/name")
		} else if r.Pointer, err = transcode.ParsePointer(files[0]); err != nil {
			return nil, usagef("%q is not a JSON Pointer, such as /items/0/name; within a key, write ~ as ~0 and / as ~1", files[0])
		}
		files = files[1:]
		fallthrough
	case "fmt":
		if r.To != "" {
			return nil, usagef("%s always writes JSON: --to is for convert", command)
		} else if f := formatOf(r.output); f != "" && f != transcode.JSON {
			return nil, usagef("%s always writes JSON, but %s is a name for %s: use convert, or another name", command, r.output, f)
		}
		r.To, r.Indented = transcode.JSON, !holdsLines(r.output)
	case "convert":
	default:
		return nil, usagef("unknown command %q: give convert, get or fmt", command)
	}
	if len(files) > 1 {
		return nil, usagef("%s reads one file, but was given %q", command, files)
	} else if len(files) == 1 {
		r.input = files[0]
	}
	return r, r.settleFormats()
}

func (r *request) flags() *flag.FlagSet {
	flags := flag.NewFlagSet("mach", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	for name, format := range map[string]*transcode.Format{"from": &r.From, "to": &r.To} {
		flags.Func(name, "", func(value string) error {
			switch *format = transcode.Format(value); *format {
			case transcode.JSON, transcode.MessagePack, transcode.KSPack, transcode.Protobuf:
				return nil
			}
			return errors.New("give " + formatNames)
		})
	}
	flags.StringVar(&r.output, "o", standardStream, "")
	flags.StringVar(&r.descriptors, "descriptors", "", "")
	flags.StringVar(&r.message, "message", "", "")
	flags.BoolVar(&r.Lossy, "lossy", false, "")
	flags.BoolVar(&r.Delimited, "delimited", false, "")
	flags.BoolVar(&r.DiscardUnknown, "discard-unknown", false, "")
	return flags
}

// parseFlags takes flags from anywhere before a "--", and returns the other words.
func parseFlags(flags *flag.FlagSet, args []string) (words []string, err error) {
	for len(args) > 0 {
		if err := flags.Parse(args); err != nil {
			return nil, err
		}
		rest := flags.Args()
		if parsed := len(args) - len(rest); len(rest) == 0 || parsed > 0 && args[parsed-1] == "--" {
			return append(words, rest...), nil
		}
		words, args = append(words, rest[0]), rest[1:]
	}
	return words, nil
}

// settleFormats fills in the formats that were not given, and checks that the flags suit them.
func (r *request) settleFormats() error {
	r.From, r.To = cmp.Or(r.From, formatOf(r.input)), cmp.Or(r.To, formatOf(r.output))
	if len(filepath.Ext(r.input)) <= len(".") {
		r.From = cmp.Or(r.From, transcode.JSON)
	}
	switch protobuf := r.From == transcode.Protobuf || r.To == transcode.Protobuf; {
	case r.input == "" || r.output == "":
		return usagef("the name of a file is empty")
	case r.From == "":
		return usagef("%s: unknown extension: give --from %s", r.input, formatNames)
	case r.To == "":
		return usagef("convert needs --to %s", formatNames)
	case protobuf && (r.descriptors == "" || r.message == ""):
		return usagef("proto needs --descriptors FILE and --message NAME")
	case !protobuf && (r.descriptors != "" || r.message != "" || r.Delimited):
		return usagef("--descriptors, --message and --delimited need --from proto or --to proto")
	case r.DiscardUnknown && r.From != transcode.Protobuf:
		return usagef("--discard-unknown needs --from proto")
	}
	return nil
}
