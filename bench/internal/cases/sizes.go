package cases

// tinylib/msgp can only put its methods on the types themselves. No other library
// looks for their names.

//go:generate go tool msgp -io=false -tests=false -file canada.go -o canada_msgp.go
//go:generate go tool msgp -io=false -tests=false -file citm.go -o citm_msgp.go
//go:generate go tool msgp -io=false -tests=false -file github.go -o github_msgp.go
//go:generate go tool msgp -io=false -tests=false -file messages.go -o messages_msgp.go
//go:generate go tool msgp -io=false -tests=false -file samples.go -o samples_msgp.go
//go:generate go tool msgp -io=false -tests=false -file sizes.go -o sizes_msgp.go
//go:generate go tool msgp -io=false -tests=false -file twitter.go -o twitter_msgp.go

// Ledger is a list of orders, of any size.
type Ledger struct {
	Orders []Order `json:"orders"`
}

// Sizes returns one shape at sizes from 1 KB to 10 MB in MessagePack.
func Sizes() []Case {
	const orderBytes = 330
	ledger := func(name string, bytes int) Case {
		return seeded(name, func(r source) Ledger { return Ledger{list(r, bytes/orderBytes, newOrder)} })
	}
	return []Case{ledger("1KB", 1e3), ledger("8KB", 8e3), ledger("64KB", 64e3), ledger("10MB", 10e6)}
}

// PersonCase returns the person message alone.
func PersonCase() Case { return seeded("person", newPerson) }
