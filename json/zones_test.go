package json_test

import (
	"encoding/binary"
	"testing"
	"time"

	"github.com/mach/mach/internal/testkit"
)

// lateJoiner returns a zone that moves from UTC-6 to the yearly rule of UTC-7 on 30 November 2022,
// some weeks after that rule's own change. The layout is that of RFC 8536.
func lateJoiner(t *testing.T) *time.Location {
	header := func(changes, offsets, nameBytes uint32) []byte {
		b := append([]byte("TZif2"), make([]byte, 15+3*4)...)
		for _, count := range []uint32{changes, offsets, nameBytes} {
			b = binary.BigEndian.AppendUint32(b, count)
		}
		return b
	}
	data := append(header(0, 0, 0), header(1, 2, 8)...)
	data = append(binary.BigEndian.AppendUint64(data, uint64(time.Date(2022, 11, 30, 6, 0, 0, 0, time.UTC).Unix())), 1)
	for i, hours := range []int32{-6, -7} {
		data = append(binary.BigEndian.AppendUint32(data, uint32(hours*3600)), 0, byte(4*i))
	}
	zone, err := time.LoadLocationFromTZData("late", append(data, "CST\x00MST\x00\nMST7MDT,M3.2.0,M11.1.0\n"...))
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

func TestTimesWhereAZoneTakesUpAYearlyRule(t *testing.T) {
	zone := lateJoiner(t)
	var times []time.Time
	for day := range 90 {
		times = append(times, time.Date(2022, 12, 30-day, 12, 0, 0, 0, time.UTC).In(zone))
	}
	testkit.Engines(t, func(t *testing.T) { checkMarshal(t, times) })
}
