package plan

import "unsafe"

// The functions below take the address of a Go integer or float of size bytes.

// LoadUint returns the unsigned integer at p.
func LoadUint(p unsafe.Pointer, size uintptr) uint64 {
	switch size {
	case 1:
		return uint64(*(*uint8)(p))
	case 2:
		return uint64(*(*uint16)(p))
	case 4:
		return uint64(*(*uint32)(p))
	}
	return *(*uint64)(p)
}

// LoadInt returns the signed integer at p.
func LoadInt(p unsafe.Pointer, size uintptr) int64 {
	unused := 64 - 8*size
	return int64(LoadUint(p, size)<<unused) >> unused
}

// LoadFloat returns the float at p.
func LoadFloat(p unsafe.Pointer, size uintptr) float64 {
	if size == 4 {
		return float64(*(*float32)(p))
	}
	return *(*float64)(p)
}

// StoreUint writes the low bytes of v to the signed or unsigned integer at p.
func StoreUint(p unsafe.Pointer, size uintptr, v uint64) {
	switch size {
	case 1:
		*(*uint8)(p) = uint8(v)
	case 2:
		*(*uint16)(p) = uint16(v)
	case 4:
		*(*uint32)(p) = uint32(v)
	default:
		*(*uint64)(p) = v
	}
}

// StoreFloat writes v to the float at p.
func StoreFloat(p unsafe.Pointer, size uintptr, v float64) {
	if size == 4 {
		*(*float32)(p) = float32(v)
	} else {
		*(*float64)(p) = v
	}
}
