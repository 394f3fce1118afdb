package kernel

import (
	"unsafe"

	. "github.com/mach/mach/internal/jit/ir"
)

// UnixEpoch is the start of 1970 in the seconds that [LoadTime] gives.
const UnixEpoch = year1970

// StoreTime writes at m the time.Time in UTC that [LoadTime] reads as seconds and nanos.
func StoreTime(b *Builder, m Mem, seconds, nanos Reg) {
	b.Store(m.Offset(int(unsafe.Offsetof(clock{}.wall))), nanos)
	b.Store(m.Offset(int(unsafe.Offsetof(clock{}.ext))), seconds)
	b.Store(m.Offset(int(unsafe.Offsetof(clock{}.loc))), Imm(0))
}

// ZoneOffset sets d to the offset from UTC, in seconds, of the time.Time at m, for
// which [LoadTime] gave seconds. It declines zones that are not UTC or among the
// [Zones] at zones.
func ZoneOffset(b *Builder, d Reg, m Mem, seconds Reg, zones Mem, decline Label) {
	defer b.Scope()()
	span, t := b.Temp(), b.Temp()
	b.Mov(d, m.Offset(int(unsafe.Offsetof(clock{}.loc))))
	b.When(d, NE, Imm(0), func() {
		findSpan(b, span, zones, d, t, decline, func(other Label) { requireWithin(b, span, seconds, t, other) })
		b.Mov(d, At(span, unsafe.Offsetof(zoneSpan{}.offset)))
	})
}
