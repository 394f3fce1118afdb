package lab_test

import (
	"context"
	"fmt"
	"log"
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/internal/cases"
	"github.com/mach/mach/bench/lab"
)

func ExampleCompare() {
	type Reading struct{ At time.Time }
	at := time.Date(2026, 1, 2, 3, 4, 5, 678901234, time.UTC)

	method := harness.Defaults()
	method.Rounds, method.SampleTime, method.GC = 1, time.Microsecond, harness.GCDefault // only to keep the example short
	document, err := lab.Compare(context.Background(), method, lab.Value("reading", Reading{at}).WithSchema(timestamppb.New(at)))
	if err != nil {
		log.Fatal(err)
	}
	// document.Text(os.Stdout) prints the tables, and document.HTML a page.
	for _, r := range document.Reports[0].Row("typed-encode", "reading").Results {
		if slices.Contains([]string{"mach", "mongo"}, r.Name) {
			fmt.Println(r.ID, r.Outcome)
		}
	}
	// Output:
	// json/mach ok
	// proto/mach ok
	// msgpack/mach ok
	// kspack/mach ok
	// gob/mach ok
	// bson/mongo lossy
}

func TestValueKeepsItsTypeAndMethods(t *testing.T) {
	method := harness.Defaults()
	method.Rounds, method.SampleTime, method.GC = 1, time.Microsecond, harness.GCDefault
	user := cases.User{Name: "a"}
	for _, data := range []lab.Data{lab.Value("pointer", &user), lab.Value[any]("interface", user)} {
		document, err := lab.CompareTyped(t.Context(), method, data)
		if err != nil {
			t.Fatal(err)
		}
		if e, _ := document.Reports[0].Row("typed-decode", data.Name).Of(harness.ID{Format: "msgpack", Name: "msgp"}); !e.Competes() {
			t.Errorf("%s: msgp: %+v", data.Name, e)
		}
	}
}
