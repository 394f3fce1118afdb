package mach

import "reflect"

// protoMessage is a Protobuf message, or a struct that embeds one.
type protoMessage interface {
	ProtoMessage()
	Reset()
}

// clearDestination empties what the pointer points to. A message is reset instead,
// since zeroing a dynamic one would lose its descriptor.
func clearDestination(pointer reflect.Value) {
	target := pointer.Elem()
	message, isMessage := reflect.TypeAssert[protoMessage](pointer)
	if !isMessage {
		target.SetZero()
		return
	}
	embedded, ok := embeddedMessage(target)
	if !ok {
		message.Reset()
		return
	}
	// Reset would miss the other fields, and panic if the message is nil.
	if embedded.Kind() == reflect.Struct || !embedded.CanSet() || embedded.IsNil() {
		target.SetZero()
		return
	}
	// Protobuf codecs need the message to be there.
	kept := reflect.ValueOf(embedded.Interface())
	target.SetZero()
	if kept.Kind() == reflect.Pointer && !kept.IsNil() {
		clearDestination(kept)
		embedded.Set(kept)
	}
}

// embeddedMessage returns the struct, pointer or interface in v that lends it
// the methods of a message.
func embeddedMessage(v reflect.Value) (field reflect.Value, ok bool) {
	if v.Kind() != reflect.Struct {
		return field, false
	}
	message := reflect.TypeFor[protoMessage]()
	for f, value := range v.Fields() {
		t := f.Type
		if t.Kind() == reflect.Struct {
			t = reflect.PointerTo(t)
		}
		if f.Anonymous && (t.Kind() == reflect.Pointer || t.Kind() == reflect.Interface) && t.Implements(message) {
			return value, true
		}
	}
	return field, false
}
