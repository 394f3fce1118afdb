package pack

// class is what an item is, whatever its spelling.
type class uint8

const (
	classInvalid class = iota
	classNull
	classBool
	classInt
	classUint
	classFloat
	classString
	classBinary
	classExtension
	classArray
	classMap
)

func (c class) String() string {
	return [...]string{
		"an invalid item", "null", "a bool", "an integer", "an unsigned integer", "a float",
		"a string", "binary data", "an extension", "an array", "a map",
	}[c]
}

// head is an item without its key and content.
type head struct {
	bits      uint64 // a scalar's value, a text's length or a container's count
	class     class
	width     uint8 // of a number, in bytes
	extension int8
}

// item is a head and its place in the input.
type item struct {
	head
	start          int
	keyFrom, keyTo int // both 0 unless the item carries a key
	from           int // where the content of a text starts
	next           int // where the next item starts, which in a container is the first within it
	end            int // of a sized container; past the input if that is cut short
}

// key is the name that an item carries, in a format that has it within the item.
type key struct {
	name  string
	named bool
}
