package jobs

import (
	"fmt"
	"reflect"
	"strconv"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"google.golang.org/protobuf/proto"

	"github.com/mach/mach/bench/harness"
)

// Equivalent returns a Loss that says where two values first differ. It passes over
// what several formats do not keep and few programs need: a time's zone, whether an
// empty slice or map is nil, and which Go type within an interface holds a number,
// a list or an object.
func Equivalent(got, want any) error {
	if m, isMessage := want.(proto.Message); isMessage {
		if !proto.Equal(got.(proto.Message), m) {
			return harness.Loss("the message comes back changed")
		}
		return nil
	}
	if found := difference(reflect.ValueOf(got), reflect.ValueOf(want)); found != "" {
		return harness.Loss("value" + found)
	}
	return nil
}

// difference returns a path and what is wrong there, or "".
func difference(got, want reflect.Value) string {
	got, want = content(got), content(want)
	same := false
	switch kind := want.Kind(); {
	case !got.IsValid() || !want.IsValid():
		same = got.IsValid() == want.IsValid()
	case isNumber(want):
		same = isNumber(got) && sameNumber(got, want)
	case got.Kind() != kind || kind == reflect.Struct && got.Type() != want.Type():
	case want.Type() == reflect.TypeFor[time.Time]() && want.CanInterface():
		same = want.Interface().(time.Time).Equal(got.Interface().(time.Time))
	case kind == reflect.Struct:
		for i := range want.NumField() {
			if found := difference(got.Field(i), want.Field(i)); found != "" {
				return "." + want.Type().Field(i).Name + found
			}
		}
		return ""
	case kind == reflect.Slice || kind == reflect.Array || kind == reflect.Map:
		return differenceWithin(got, want)
	case kind == reflect.String:
		same = got.String() == want.String()
	case kind == reflect.Func:
		same = got.IsNil() && want.IsNil()
	default:
		same = got.Equal(want)
	}
	if same {
		return ""
	}
	return fmt.Sprintf(" is %s, and comes back as %s", brief(want), brief(got))
}

func differenceWithin(got, want reflect.Value) string {
	if got.Len() != want.Len() {
		return fmt.Sprintf(" has %d items, and comes back with %d", want.Len(), got.Len())
	}
	for key, wanted := range want.Seq2() {
		var item reflect.Value
		if want.Kind() != reflect.Map {
			item = got.Index(int(key.Int()))
		} else if item = got.MapIndex(key); !item.IsValid() {
			return fmt.Sprintf(" loses the key %s", brief(key))
		}
		if found := difference(item, wanted); found != "" {
			return "[" + brief(key) + "]" + found
		}
	}
	return ""
}

// content follows pointers and interfaces, and makes a map of a BSON document. Nil
// becomes the invalid value.
func content(v reflect.Value) reflect.Value {
	for v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	if v.IsValid() && v.Type() == reflect.TypeFor[bson.D]() && v.CanInterface() {
		object := map[string]any{}
		for _, member := range v.Interface().(bson.D) {
			object[member.Key] = member.Value
		}
		return reflect.ValueOf(object)
	}
	return v
}

func isNumber(v reflect.Value) bool { return v.CanInt() || v.CanUint() || v.CanFloat() }

// sameNumber lets an integer stand for the float that it rounds to, but a float only
// for the integer that it is.
func sameNumber(got, want reflect.Value) bool {
	switch {
	case want.CanFloat():
		return got.Convert(reflect.TypeFor[float64]()).Float() == want.Float()
	case got.Kind() == want.Kind():
		return got.Convert(want.Type()).Equal(want)
	case got.CanFloat():
		return fmt.Sprintf("%.1f", got.Float()) == decimal(want)+".0"
	}
	return decimal(got) == decimal(want)
}

func decimal(integer reflect.Value) string {
	if integer.CanInt() {
		return strconv.FormatInt(integer.Int(), 10)
	}
	return strconv.FormatUint(integer.Uint(), 10)
}

func brief(v reflect.Value) string {
	switch v.Kind() {
	case reflect.Invalid:
		return "nil"
	case reflect.String:
		return fmt.Sprintf("%.40q", v.String())
	}
	return fmt.Sprintf("%.60s", fmt.Sprint(v))
}
