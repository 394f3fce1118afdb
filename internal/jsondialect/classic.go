//go:build !goexperiment.jsonv2

package jsondialect

import (
	"encoding/json"
	"reflect"

	"github.com/mach/mach/internal/plan"
)

// The files named version2*.go say what the names here mean.

const (
	version2    = false
	InvalidUTF8 = `\ufffd`
)

func readTag(sf reflect.StructField) plan.Tag {
	tag := plan.ParseTag(sf.Tag.Get("json"))
	if !plan.PlainName(tag.Name, " !#$%&()*+-./:;<=>?@[]^_{|}~") {
		tag.Name = ""
	}
	return tag
}

func DecodesItself(reflect.Type) bool               { return false }
func EncodesItself(reflect.Type, bool) bool         { return false }
func HasNewerRule(reflect.Type) bool                { return false }
func CallsNilReceiver(reflect.Value) bool           { return false }
func SortsAsWritten(reflect.Type) bool              { return false }
func MethodFailure(err error) (stops bool, _ error) { return true, err }

// Nothing leads to these.

func SetCause(*json.UnmarshalTypeError, error) { panic(unreachable) }
func Unquote([]byte) ([]byte, error)           { panic(unreachable) }
func Path([]byte, int) string                  { panic(unreachable) }
func Decode([]byte, any, Decoding) error       { panic(unreachable) }
func Encode(any, Encoding) ([]byte, error)     { panic(unreachable) }

const unreachable = "jsondialect: a rule of encoding/json/v2 was used without it"
