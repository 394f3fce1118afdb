package jsonscan

import "unsafe"

// NearMember searches up to limit leading plain keys of the object that t opens, and returns
// how many tokens after t it stopped. t must lie in the index of text.
//
// It checks no bounds, which would cost a third more. Before an object's closing token each key is
// followed by a value, the spans lead from key to key, and a key's bytes are within the text.
func (t *Token) NearMember(text, key string, limit int) (ahead int, found bool) {
	origin, wanted := unsafe.Pointer(unsafe.StringData(text)), unsafe.Pointer(unsafe.StringData(key))
	ahead = 1
	for closer := -int(t.tail) - 1; ahead < closer && limit > 0; limit-- {
		member := (*[2]Token)(unsafe.Add(unsafe.Pointer(t), ahead*tokenSize))
		if !member[0].Plain() {
			break
		}
		if start := int(member[0].Start); member[0].End()-start == len(key)+len(`""`) {
			name, n := unsafe.Add(origin, start+1), len(key)
			for n >= 4 && *(*[4]byte)(unsafe.Add(name, n-4)) == *(*[4]byte)(unsafe.Add(wanted, n-4)) {
				n -= 4
			}
			for n > 0 && *(*byte)(unsafe.Add(name, n-1)) == *(*byte)(unsafe.Add(wanted, n-1)) {
				n--
			}
			if n == 0 {
				return ahead, true
			}
		}
		// A branch, since the processor then need not wait for the span of a scalar.
		if !member[1].Opens() {
			ahead += 2
			continue
		}
		ahead += 1 - int(member[1].tail)
	}
	return ahead, false
}
