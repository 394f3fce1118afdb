package cases

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"
)

// OrderPage is a page of results of any size.
type OrderPage struct {
	Query  string  `json:"query"`
	Orders []Order `json:"orders"`
	Next   string  `json:"next"`
}

// Documents returns the texts that are read and edited in part: generated ones of
// about 400 bytes, 110 KB and 550 KB, and the shared ones.
func Documents(dir Testdata) []Case {
	page := func(orders int) func(source) OrderPage {
		return func(r source) OrderPage { return OrderPage{r.words(2), list(r, orders, newOrder), r.hex(16)} }
	}
	const shared = 4
	return append([]Case{seeded("400B", newOrder), seeded("110KB", page(265)), seeded("550KB", page(1325))}, Main(dir)[:shared]...)
}

// Leaves returns the path of each scalar of a text, in order.
func Leaves(text []byte) (leaves [][]any, err error) {
	d := json.NewDecoder(bytes.NewReader(text))
	var path []any // the last element is nil where a key comes next
	for {
		token, err := d.Token()
		last := len(path) - 1
		switch {
		case err == io.EOF:
			return leaves, nil
		case err != nil:
			return nil, err
		case token == json.Delim('{'):
			path = append(path, nil)
			continue
		case token == json.Delim('['):
			path = append(path, 0)
			continue
		case token == json.Delim('}') || token == json.Delim(']'):
			path, last = path[:last], last-1
		case last >= 0 && path[last] == nil:
			path[last] = token
			continue
		default:
			leaves = append(leaves, slices.Clone(path))
		}
		if last >= 0 {
			if index, inArray := path[last].(int); inArray {
				path[last] = index + 1
			} else {
				path[last] = nil
			}
		}
	}
}
