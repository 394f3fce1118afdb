package kernel

import (
	"time"
	"unsafe"

	. "github.com/mach/mach/internal/jit/ir"
)

// The calendar arithmetic counts years from March, so that a leap day comes last.
const (
	marchToYear1 = 306 // days from 0000-03-01 to 0001-01-01
	daysPer400   = 146097
	daysPer4     = 1461
)

// LoadTime sets seconds, counted from the year 1, and nanos from the time.Time at m.
func LoadTime(b *Builder, seconds, nanos Reg, m Mem) {
	b.Mov(nanos, m)
	b.Mov(seconds, m.Offset(8))
	b.When(nanos, LT, Imm(0), func() {
		b.Shl(seconds, nanos, Imm(1))
		b.Shr(seconds, seconds, Imm(nanoBits+1))
		b.Add(seconds, seconds, Imm(year1885))
	})
	b.And(nanos, nanos, Imm(1<<nanoBits-1))
}

// findSpan points span at the entry of the [Zones] at zones that has key and for
// which accept does not go to its label. It overwrites t.
func findSpan(b *Builder, span Reg, zones Mem, key, t Reg, decline Label, accept func(other Label)) {
	const size = int(unsafe.Sizeof(zoneSpan{}))
	b.Lea(span, zones.Offset(-size))
	other := b.Here()
	b.Lea(t, zones.Offset((zoneSpans-1)*size))
	b.If(span, EQ, t, decline)
	b.Add(span, span, Imm(size))
	b.If(key, NE, At(span, unsafe.Offsetof(zoneSpan{}.key)), other)
	accept(other)
}

// requireWithin takes one branch, since a time is as often before a span as after it. It
// overwrites t.
func requireWithin(b *Builder, span, seconds, t Reg, outside Label) {
	b.Sub(t, seconds, At(span, unsafe.Offsetof(zoneSpan{}.start)))
	b.If(t, AboveEq, At(span, unsafe.Offsetof(zoneSpan{}.length)), outside)
}

// FormatTime writes the time.Time at A as time.RFC3339Nano does. It declines years
// outside 1 to 9999, and zones that are not UTC or among the [Zones] at zones.
func FormatTime(b *Builder, zones Mem, decline Label) {
	defer b.Scope()()
	seconds, nanos, zone, t, u, days := b.Temp(), b.Temp(), b.Temp(), b.Temp(), b.Temp(), b.Temp()
	v, part := b.Vec16(), b.Vec16()
	LoadTime(b, seconds, nanos, At(A, 0))
	b.Mov(A, At(A, unsafe.Offsetof(clock{}.loc)))
	b.Mov(zone, Imm('Z'|1<<56))
	b.When(A, NE, Imm(0), func() {
		findSpan(b, u, zones, A, t, decline, func(other Label) { requireWithin(b, u, seconds, t, other) })
		b.Add(seconds, seconds, At(u, unsafe.Offsetof(zoneSpan{}.offset)))
		b.Mov(zone, At(u, unsafe.Offsetof(zoneSpan{}.text)))
	})
	b.If(seconds, AboveEq, Imm(year10000), decline)
	divideWide(b, days, seconds, secondsPerDay)
	subtractProduct(b, seconds, days, secondsPerDay, t)

	// Adding 40 for each minute and 4000 for each hour spells hhmmss.
	divide(b, t, seconds, 60, 17)
	divide(b, u, seconds, 3600, 17)
	subtractProduct(b, seconds, t, -40, t)
	subtractProduct(b, seconds, u, -4000, u)
	spellDate(b, A, days, t, u)
	spreadDigits(b, v, A, seconds)
	const gap = 0x80
	b.VShuffle(part, v, Lanes{0, 1, 2, 3, gap, 4, 5, gap, 6, 7, gap, 10, 11, gap, 12, 13})
	b.VOr(part, part, Lanes([]byte("0000-00-00T00:00")))
	b.VStore(At(Cursor, 0), part)
	b.VShuffle(part, v, Lanes{gap, 14, 15, gap})
	b.VOr(part, part, Lanes([]byte(":00.            ")))
	b.VStore(At(Cursor, 16), part)
	b.Add(Cursor, Cursor, Imm(19))

	b.When(nanos, NE, Imm(0), func() {
		divide(b, t, nanos, 1e8, nanoBits)
		subtractProduct(b, nanos, t, 1e8, u)
		spreadDigits(b, v, t, nanos)
		b.VShuffle(v, v, Lanes{7, 8, 9, 10, 11, 12, 13, 14, 15, gap, gap, gap, gap, gap, gap, gap})
		b.VGreater(part, v, Splat(0))
		b.VMask(t, part)
		b.VOr(v, v, Splat('0'))
		b.VStore(At(Cursor, 1), v)
		b.LeadingZeros(t, t)
		b.Xor(t, t, Imm(63))
		b.Lea(Cursor, At(Cursor, 2).Plus(t, 1))
	})
	b.Store(At(Cursor, 0), zone)
	b.Shr(zone, zone, Imm(56))
	b.Add(Cursor, Cursor, zone)
}

// spellDate sets d to the number YYYYMMDD for days since the year 1. It overwrites
// days, t and u.
func spellDate(b *Builder, d, days, t, u Reg) {
	b.Shl(days, days, Imm(2))
	b.Add(days, days, Imm(4*marchToYear1+3))
	divide(b, d, days, daysPer400, 24) // centuries
	subtractProduct(b, days, d, daysPer400, t)
	b.Or(days, days, Imm(3))
	divide(b, u, days, daysPer4, 18) // years
	subtractProduct(b, days, u, daysPer4, t)
	b.Shr(days, days, Imm(2))
	b.Mul(d, d, Imm(100))
	b.Add(d, d, u)
	b.Mul(d, d, Imm(100))

	// One product has the month, 3 to 14, above 16 bits and the day in them (Neri
	// and Schneider, "Euclidean affine functions and calendar algorithms", 2022).
	b.SetIf(u, days, AboveEq, Imm(marchToYear1))
	subtractProduct(b, d, u, 12-100, t)
	b.Mul(days, days, Imm(2141))
	b.Add(days, days, Imm(197913))
	b.Shr(t, days, Imm(16))
	b.Add(d, d, t)
	b.Mul(d, d, Imm(100))
	b.And(days, days, Imm(0xFFFF))
	divide(b, days, days, 2141, 16)
	b.Lea(d, At(d, 1).Plus(days, 1))
}

// ParseTime reads a time in RFC 3339 form between two delimiters at Cursor, and
// stores what time.Time's UnmarshalText would at A. It declines the year 0, more
// than 9 decimals, and offsets that are not among the [Zones] at zones.
func ParseTime(b *Builder, delimiter byte, zones Mem, decline Label) {
	defer b.Scope()()
	seconds, nanos, end, t, u := b.Temp(), b.Temp(), b.Temp(), b.Temp(), b.Temp()
	table := loadTables(b)
	date, clockTime, w := b.Vec16(), b.Vec16(), b.Vec16()
	const gap = 0x80

	b.If(Byte(Cursor, 0), NE, Imm(delimiter), decline)
	b.VMov(date, At(Cursor, 1))
	b.VSub(date, date, Lanes([]byte("0000-00-00T00:00")))
	b.VMov(clockTime, At(Cursor, 4))
	b.VSub(clockTime, clockTime, Lanes([]byte("0-00-00T00:00:00")))
	b.VSubFloor(w, date, Lanes{9, 9, 9, 9, 0, 9, 9, 0, 9, 9, 0, 9, 9, 0, 9, 9})
	b.VIf(w, AnyBits, decline)
	b.VSubFloor(w, clockTime, Lanes{9, 0, 9, 9, 0, 9, 9, 0, 2, 9, 0, 5, 9, 0, 5, 9})
	b.VIf(w, AnyBits, decline)
	b.VShuffle(date, date, Lanes{0, 1, 2, 3, 5, 6, 8, 9, gap, gap, gap, gap, gap, gap, gap, gap})
	b.VDot8(date, date, Repeat(10|1<<8, 2))
	b.VToReg(B, date, 0)
	countDays(b, table, seconds, B, nanos, end, t, u, decline)

	b.VShuffle(clockTime, clockTime, Lanes{8, 9, 11, 12, 14, 15, gap, gap, gap, gap, gap, gap, gap, gap, gap, gap})
	b.VDot8(clockTime, clockTime, Repeat(10|1<<8, 2))
	b.VDot16(clockTime, clockTime, Lanes{3600 & 0xFF, 3600 >> 8, 60, 0, 1})
	b.VToReg(t, clockTime, 0)
	b.Shr(u, t, Imm(32))
	b.And(t, t, Imm(0xFFFFFFFF))
	b.If(t, AboveEq, Imm(secondsPerDay), decline)
	b.Mul(seconds, seconds, Imm(secondsPerDay))
	b.Add(seconds, seconds, t)
	b.Add(seconds, seconds, u)

	b.Mov(nanos, Imm(0))
	b.Add(end, Cursor, Imm(20))
	b.When(Byte(end, 0), EQ, Imm('.'), func() {
		b.VMov(date, At(end, 1))
		NonDigits(b, w, date)
		b.VFirst(u, w)
		b.Sub(t, u, Imm(1))
		b.If(t, AboveEq, Imm(9), decline)
		b.VSub(date, date, Splat('0'))
		b.VShuffle(date, date, table.rightAlign(u))
		digitsValue(b, nanos, date, t)
		b.Lea(end, At(end, 1).Plus(u, 1))
		b.Neg(u, u)
		b.Mul(nanos, nanos, table.pow10(u).Offset(9*8))
	})

	location, store := B, b.Label()
	b.Mov(location, Imm(0))
	b.If(At(end, 0).Sized(2), NE, Text("Z"+string(delimiter)), b.Cold(func() {
		key, span, instant := B, u, Reg(table)
		b.If(Byte(end, 6), NE, Imm(delimiter), decline)
		b.Mov(key, At(end, 0))
		b.And(key, key, Imm(1<<48-1))
		findSpan(b, span, zones, key, t, decline, func(other Label) {
			b.Sub(instant, seconds, At(span, unsafe.Offsetof(zoneSpan{}.offset)))
			requireWithin(b, span, instant, t, other)
			b.Mov(t, Addr(&time.Local))
			b.Mov(t, At(t, 0))
			b.If(t, NE, At(span, unsafe.Offsetof(zoneSpan{}.local)), other)
		})
		b.Mov(seconds, instant)
		// The Zones keep the location alive, and replace it only with a write barrier.
		b.Mov(location, At(span, unsafe.Offsetof(zoneSpan{}.loc)))
		b.Add(end, end, Imm(5))
		b.Jump(store)
	}))
	b.Bind(store)
	b.Store(At(A, unsafe.Offsetof(clock{}.wall)), nanos)
	b.Store(At(A, unsafe.Offsetof(clock{}.ext)), seconds)
	b.Store(At(A, unsafe.Offsetof(clock{}.loc)), location)
	b.Add(Cursor, end, Imm(2))
}

// countDays sets days, since the year 1, from the 16-bit fields of date: century,
// year, month and day. It overwrites all its other registers.
func countDays(b *Builder, table tableBase, days, date, year, month, t, u Reg, decline Label) {
	b.And(year, date, Imm(0xFF))
	b.Mul(year, year, Imm(100))
	b.Shr(t, date, Imm(16))
	b.And(t, t, Imm(0xFF))
	b.Add(year, year, t)
	b.If(year, EQ, Imm(0), decline)
	b.Shr(month, date, Imm(32))
	b.And(month, month, Imm(0xFF))
	b.If(month, Above, Imm(12), decline)
	b.Shr(days, date, Imm(48))
	b.Sub(days, days, Imm(1))
	b.Mov(u, table.at(unsafe.Offsetof(tables.monthEnd), month, 1).Sized(1))
	b.Rarely(days, AboveEq, u, func() {
		b.If(month, NE, Imm(2), decline)
		b.If(days, NE, Imm(28), decline)
		b.MovIf(t, date, t, EQ, Imm(0)) // a year that ends in 00 leaps if its century does
		b.If(t, AnyBits, Imm(3), decline)
	})

	b.SetIf(t, month, BelowEq, Imm(2))
	b.Sub(year, year, t)
	subtractProduct(b, month, t, -12, t)
	b.Mul(month, month, Imm(979))
	b.Sub(month, month, Imm(2919))
	b.Shr(month, month, Imm(5))
	b.Add(days, days, month)
	divide(b, t, year, 100, 14)
	b.Sub(days, days, t)
	b.Shr(t, t, Imm(2))
	b.Add(days, days, t)
	b.Mul(year, year, Imm(daysPer4))
	b.Shr(year, year, Imm(2))
	b.Lea(days, At(days, -marchToYear1).Plus(year, 1))
}
