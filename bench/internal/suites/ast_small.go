package suites

import (
	"strconv"
	"strings"

	"github.com/buger/jsonparser"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
	"github.com/valyala/fastjson"

	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/internal/entrants"
	"github.com/mach/mach/bench/internal/jobs"
	"github.com/mach/mach/json/ast"
)

const smallRecord = `{"id":123456,"name":"Ada Ito","email":"ada@example.com","price":12.75,"tags":["a","bb","ccc"],` +
	`"address":{"city":"Oslo","zip":"0150","geo":{"lat":59.91,"lon":10.75}},"active":true,"note":"line\nbreak"}`

// A reading collects what a call has read, as JSON. It is nil while the call is timed.
type reading struct{ texts []string }

func read[Text string | []byte](r *reading, text Text) {
	if r != nil {
		r.texts = append(r.texts, string(text))
	}
}

func readKey(r *reading, key string) {
	if r != nil {
		read(r, strconv.Quote(key))
	}
}

// A call is one library's way to do a small job.
type call struct {
	library string
	role    harness.Role
	do      func(*reading)
}

// smallJob returns a case whose calls must read the values in want.
func smallJob(name string, want []any, calls ...call) harness.Case {
	return harness.Case{Name: name, Entrants: func() (entered []harness.Entrant, _ error) {
		for _, c := range calls {
			run := func() error {
				c.do(nil)
				return nil
			}
			check := func() error {
				var r reading
				c.do(&r)
				return jobs.DecodesTo([]byte("["+strings.Join(r.texts, ",")+"]"), want)
			}
			entered = append(entered, harness.Entrant{Format: entrants.JSON, Name: c.library, Role: c.role, Run: jobs.Repeating(run), Check: check})
		}
		return entered, nil
	}}
}

func byMach(do func(*reading)) call { return call{mach.Name, harness.Subject, do} }

func byPeer(library string, do func(*reading)) call { return call{library, harness.Peer, do} }

// smallJobs are the calls of json/ast whose fixed costs show most. Errors are left to the check.
func smallJobs() []harness.Case {
	text := []byte(smallRecord)
	return []harness.Case{
		buildingJob(), membersJob(text), severalPathsJob(text),
		smallJob("dotted", []any{59.91},
			byMach(func(r *reading) {
				path, _ := ast.ParseDotted("address.geo.lat")
				n, _ := ast.Get(text, path...)
				read(r, n.Raw())
			}),
			byPeer("gjson", func(r *reading) { read(r, gjson.GetBytes(text, "address.geo.lat").Raw) })),
		smallJob("missing", []any{false},
			byMach(func(r *reading) {
				n, _ := ast.Get(text, "absent")
				read(r, strconv.FormatBool(n.Exists()))
			}),
			byPeer("gjson", func(r *reading) { read(r, strconv.FormatBool(gjson.GetBytes(text, "absent").Exists())) }),
			byPeer("jsonparser", func(r *reading) {
				_, _, _, err := jsonparser.Get(text, "absent")
				read(r, strconv.FormatBool(err == nil))
			})),
	}
}

func buildingJob() harness.Case {
	keys := []string{"a", "b", "c", "d"}
	return smallJob("build", []any{map[string]any{"a": 5.0, "b": 5.0, "c": 5.0, "d": 5.0}},
		byMach(func(r *reading) {
			object := ast.NewObject()
			for _, key := range keys {
				_ = object.Set(5, key)
			}
			read(r, object.Raw())
		}),
		byPeer("fastjson", func(r *reading) {
			var arena fastjson.Arena // a new one, since mach's tree outlives the call too
			object := arena.NewObject()
			for _, key := range keys {
				object.Set(key, arena.NewNumberInt(5))
			}
			read(r, object.MarshalTo(nil))
		}),
		byPeer("sjson", func(r *reading) {
			object := []byte("{}")
			for _, key := range keys {
				object, _ = sjson.SetBytes(object, key, 5)
			}
			read(r, object)
		}))
}

// membersJob lists the keys of an object. Get validates what it returns, so the peers
// validate too. jsonparser has no validator, and is also shown without one.
func membersJob(text []byte) harness.Case {
	eachKey := func(r *reading) {
		_ = jsonparser.ObjectEach(text, func(key, _ []byte, _ jsonparser.ValueType, _ int) error {
			readKey(r, string(key))
			return nil
		})
	}
	return smallJob("members", []any{"id", "name", "email", "price", "tags", "address", "active", "note"},
		byMach(func(r *reading) {
			n, _ := ast.Get(text)
			for key := range n.Members() {
				readKey(r, key)
			}
		}),
		byPeer("gjson", func(r *reading) {
			if gjson.ValidBytes(text) {
				gjson.ParseBytes(text).ForEach(func(key, _ gjson.Result) bool {
					readKey(r, key.Str)
					return true
				})
			}
		}),
		byPeer("jsonparser", func(r *reading) {
			if gjson.ValidBytes(text) {
				eachKey(r)
			}
		}),
		call{"unchecked", harness.Shown, eachKey})
}

func severalPathsJob(text []byte) harness.Case {
	paths := []ast.Path{{"price"}, {"address", "geo", "lat"}, {"active"}}
	keys := [][]string{{"price"}, {"address", "geo", "lat"}, {"active"}}
	return smallJob("many", []any{12.75, 59.91, true},
		byMach(func(r *reading) {
			nodes, _ := ast.GetMany(text, paths...)
			for _, n := range nodes {
				read(r, n.Raw())
			}
		}),
		byPeer("gjson", func(r *reading) {
			for _, result := range gjson.GetManyBytes(text, "price", "address.geo.lat", "active") {
				read(r, result.Raw)
			}
		}),
		byPeer("jsonparser", func(r *reading) {
			jsonparser.EachKey(text, func(_ int, value []byte, _ jsonparser.ValueType, _ error) { read(r, value) }, keys...)
		}))
}
