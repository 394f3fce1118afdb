package json_test

import (
	"slices"
	"testing"
	"time"

	"github.com/mach/mach/internal/jsondec"
	"github.com/mach/mach/internal/jsonenc"
	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/json"
)

// These take both of their JSON methods from time.Time.
type (
	stamp      struct{ time.Time }
	stampTwice struct{ stamp }
	stampAnew  stampOwn
)

// These have a method of their own, or take one from something else.
type (
	stampOwn            struct{ time.Time }
	stampOtherReceivers struct{ time.Time }
	stampOwnDecoder     struct{ time.Time }
	stampGeneric[T any] struct{ time.Time }
	stampOfOwn          struct{ stampOwn }
	stampOfGeneric      struct{ stampGeneric[int] }
	stampPassing        struct{ time.Time }
	stampPointer        struct{ *time.Time }
	stampSecond         struct {
		Before int
		time.Time
	}
)

var ownTime = time.Date(2001, 2, 3, 4, 5, 6, 0, time.UTC)

func (stampOwn) MarshalJSON() ([]byte, error)             { return []byte(`"own"`), nil }
func (*stampOtherReceivers) MarshalJSON() ([]byte, error) { return []byte(`"own"`), nil }
func (stampGeneric[T]) MarshalJSON() ([]byte, error)      { return []byte(`"own"`), nil }
func (stampPassing) MarshalJSON() ([]byte, error)         { return stampOfOwn.MarshalJSON(stampOfOwn{}) }

func (s *stampOwn) UnmarshalJSON([]byte) error         { s.Time = ownTime; return nil }
func (stampOtherReceivers) UnmarshalJSON([]byte) error { return nil }
func (s *stampOwnDecoder) UnmarshalJSON([]byte) error  { s.Time = ownTime; return nil }
func (s *stampGeneric[T]) UnmarshalJSON([]byte) error  { s.Time = ownTime; return nil }

func checkStamps[T any](t *testing.T, wrap func(time.Time) T) {
	t.Helper()
	usual := time.Date(2024, 2, 29, 23, 59, 58, 120_000_000, time.UTC)
	for _, at := range []time.Time{{}, usual, usual.Local(), usual.In(time.FixedZone("", -5400)), usual.AddDate(9000, 0, 0), usual.In(time.FixedZone("", 25*3600))} {
		checkMarshalPlaced(t, wrap(at))
		checkMarshal(t, &struct {
			Quoted T `json:",string"` //nolint:staticcheck // users write it, and it must be ignored
			Zero   T `json:",omitzero"`
		}{wrap(at), wrap(at)})
	}
	for _, text := range []string{
		`"2024-02-29T23:59:58Z"`, `"2024-02-29T23:59:58.12-01:30"`, `"2023-02-29T23:59:58Z"`, `"2024-02-29T3:59:58Z"`,
		`"2024-02-29T23:59:58\u005a"`, `"2024-02-29T23:59:58,5Z"`, `"2024-02-29T23:59:58+24:00"`, `""`, `null`, `17`, `true`, `{}`, `[1]`,
	} {
		checkUnmarshalPlaced[T](t, text)
		checkUnmarshal(t, holding(func() places[T] { return *placed(wrap(usual)) }), placedText(text), placedText(text)+"]", `{"Field":`+text+`,"Last":?}`)
		checkUnmarshal(t, zero[struct {
			Quoted T `json:",string"` //nolint:staticcheck // users write it, and it must be ignored
		}](), `{"Quoted":`+text+`}`)
	}
}

func TestStructsThatEmbedATime(t *testing.T) {
	testkit.Engines(t, func(t *testing.T) {
		checkStamps(t, func(at time.Time) stamp { return stamp{at} })
		checkStamps(t, func(at time.Time) stampTwice { return stampTwice{stamp{at}} })
		checkStamps(t, func(at time.Time) stampAnew { return stampAnew{at} })
		checkStamps(t, func(at time.Time) struct{ time.Time } { return struct{ time.Time }{at} })
		checkStamps(t, func(at time.Time) stampOwn { return stampOwn{at} })
		checkStamps(t, func(at time.Time) stampOtherReceivers { return stampOtherReceivers{at} })
		checkStamps(t, func(at time.Time) stampOwnDecoder { return stampOwnDecoder{at} })
		checkStamps(t, func(at time.Time) stampGeneric[int] { return stampGeneric[int]{at} })
		checkStamps(t, func(at time.Time) stampOfOwn { return stampOfOwn{stampOwn{at}} })
		checkStamps(t, func(at time.Time) stampOfGeneric { return stampOfGeneric{stampGeneric[int]{at}} })
		checkStamps(t, func(at time.Time) stampPassing { return stampPassing{at} })
		checkStamps(t, func(at time.Time) stampSecond { return stampSecond{1, at} })
		checkMarshalPlaced(t, stampPointer{&ownTime})
	})
}

func TestEmbeddedTimesNeedNoExit(t *testing.T) {
	testkit.NeedGenerated(t)
	const count = 200
	list := slices.Repeat([]stampTwice{{stamp{ownTime}}}, count)
	if tally, err := jsonenc.Tally(list); err != nil || tally.Exits > count/4 {
		t.Errorf("encoding: %+v, error %v", tally, err)
	}
	text, _ := json.Marshal(list)
	if tally, err := jsondec.Tally(text, new([]stampTwice)); err != nil || tally.Exits > count/4 {
		t.Errorf("decoding: %+v, error %v", tally, err)
	}
}
