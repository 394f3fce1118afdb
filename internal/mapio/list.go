package mapio

import (
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/plan"
)

// keptBytes bounds the listings that go back to a pool.
const keptBytes = 512 << 10

// Speller appends the text of a map key that is not a string.
type Speller func(dst []byte, key reflect.Value) ([]byte, error)

// Lister copies out the entries of maps of one type.
type Lister struct {
	// Entry is the key as a string followed, at ValueOffset, by a value.
	Entry       *plan.Type
	ValueOffset uintptr

	mapType, value, entries *plan.Type
	spell                   Speller
	native                  native
	listings                sync.Pool
}

// NewLister returns the lister for the map type t. spell is nil to take keys of
// string kind as they are.
func NewLister(t *plan.Type, spell Speller) *Lister {
	l := &Lister{mapType: t, value: plan.TypeOf(t.Elem()), spell: spell, native: nativeOf(t.Type)}
	l.Entry, l.ValueOffset = entryOf(reflect.TypeFor[string](), t.Elem())
	l.entries = plan.TypeOf(reflect.SliceOf(l.Entry.Type))
	return l
}

// Listing is a copy of one map's entries.
type Listing struct {
	// Order has the index of each entry, in the order to write them.
	Order []uint64
	// Exposed is to be set if user code sees the address of a value. The entries are then
	// neither cleared nor used again.
	Exposed bool

	lister  *Lister
	entries plan.Slice
	stale   int // how many entries earlier maps have left behind
	key     reflect.Value
	text    []byte // spelt keys
	spare   []uint64
	iter    reflect.MapIter
	_       [64]byte // keeps the fields off the cache line of a neighbour that another processor uses
}

// Entries returns the address of the entry with index 0.
func (l *Listing) Entries() unsafe.Pointer { return l.entries.Data }

// Entry returns the key and the address of the value of the entry with index i.
func (l *Listing) Entry(i uint64) (key string, value unsafe.Pointer) {
	return *l.keyAt(i), unsafe.Add(unsafe.Pointer(l.keyAt(i)), l.lister.ValueOffset)
}

// keyAt takes an index from Order. An entry starts with its key, as a string.
func (l *Listing) keyAt(i uint64) *string {
	return (*string)(unsafe.Add(l.entries.Data, uintptr(i)*l.lister.Entry.Bytes))
}

// Len returns the length of the map at m.
func (ls *Lister) Len(m unsafe.Pointer) int {
	if ls.native.size != nil {
		return ls.native.size(m)
	}
	return ls.mapType.ValueAt(m).Len()
}

// Empty returns a listing for [Listing.Relist].
func (ls *Lister) Empty() *Listing {
	if l, ok := ls.listings.Get().(*Listing); ok {
		return l
	}
	return &Listing{Order: alloc.Unshared[uint64](), lister: ls, key: reflect.New(ls.mapType.Key()).Elem()}
}

// Of reports whether the listing may be used again for a map of ls.
func (l *Listing) Of(ls *Lister) bool { return l.lister == ls && !l.Exposed }

// Relist replaces the listing's entries by those of the map at m. Its error is the speller's.
func (l *Listing) Relist(m unsafe.Pointer, sorted bool) (err error) {
	ls := l.lister
	if l.forget(); ls.native.list != nil {
		err = ls.native.list(m, l)
	} else {
		err = l.listByReflection(ls.mapType.ValueAt(m))
	}
	if err != nil {
		return err
	}
	if l.numberEntries(); sorted && len(l.Order) > 1 {
		l.sort(l.Order, 0)
	}
	return nil
}

func (l *Listing) forget() {
	l.stale, l.entries.Len, l.text = max(l.stale, l.entries.Len), 0, l.text[:0]
}

func (l *Listing) numberEntries() {
	order := slices.Grow(l.Order[:0], l.entries.Len)[:l.entries.Len]
	for i := range order {
		order[i] = uint64(i)
	}
	l.Order = order
}

// roomFor gives a listing of a map[string]V n entries, and returns them.
func roomFor[V any](l *Listing, n int) []entry[string, V] {
	entries := (*[]entry[string, V])(unsafe.Pointer(&l.entries))
	if cap(*entries) < n {
		*entries = alloc.Grow(alloc.Unshared[entry[string, V]](), n)
	}
	*entries = (*entries)[:n]
	return *entries
}

func listNative[V any](m unsafe.Pointer, l *Listing) error {
	source := *(*map[string]V)(m)
	list, i := roomFor[V](l, len(source)), 0
	if len(list) == 0 {
		return nil
	}
	for key, value := range source {
		list[i] = entry[string, V]{key, value}
		if i++; i == len(list) {
			break // which spares the search for another
		}
	}
	return nil
}

func listSpelt[K comparable, V any](m unsafe.Pointer, l *Listing) (err error) {
	source, current := *(*map[K]V)(m), (*K)(l.key.Addr().UnsafePointer())
	list, i := roomFor[V](l, len(source)), 0
	for key, value := range source {
		if i == len(list) { // a speller has added to the map
			break
		}
		*current, list[i].Value = key, value
		if list[i].Key, err = l.spellKey(); err != nil {
			return err
		}
		i++
	}
	l.stale, l.entries.Len = max(l.stale, len(list)), i
	return nil
}

// spellKey returns the text of l.key. Earlier keys stay intact, since text is only
// appended to until Release.
func (l *Listing) spellKey() (_ string, err error) {
	start := len(l.text)
	if l.text, err = l.lister.spell(l.text, l.key); err != nil {
		return "", err
	}
	return alloc.AsString(l.text[start:]), nil
}

func (l *Listing) listByReflection(m reflect.Value) (err error) {
	ls := l.lister
	m = reflect.ValueOf(m.Interface()) // m may be the word of an interface, which a speller could change
	for l.iter.Reset(m); l.iter.Next(); {
		if l.entries.Len == l.entries.Cap {
			ls.entries.ValueAt(unsafe.Pointer(&l.entries)).Grow(max(1, m.Len()-l.entries.Len))
		}
		key := l.keyAt(uint64(l.entries.Len))
		l.entries.Len++
		ls.value.ValueAt(unsafe.Add(unsafe.Pointer(key), ls.ValueOffset)).SetIterValue(&l.iter)
		l.key.SetIterKey(&l.iter)
		if ls.spell == nil {
			*key = l.key.String()
		} else if *key, err = l.spellKey(); err != nil {
			return err
		}
	}
	l.iter.Reset(reflect.Value{})
	l.key.SetZero()
	return nil
}

// Clear drops the entries, and reports whether the listing is small enough to keep.
func (l *Listing) Clear() bool {
	if l.Exposed || uintptr(l.entries.Cap)*l.lister.Entry.Bytes > keptBytes {
		return false
	}
	l.entries.Len, l.stale = max(l.entries.Len, l.stale), 0
	if ls := l.lister; ls.native.clear != nil {
		ls.native.clear(&l.entries)
	} else {
		ls.entries.ValueAt(unsafe.Pointer(&l.entries)).Clear()
	}
	l.entries.Len = 0
	return true
}

func clearNative[V any](entries *plan.Slice) { clear(*(*[]entry[string, V])(unsafe.Pointer(entries))) }

// Release ends the use of the listing and of its keys.
func (l *Listing) Release() {
	if l.Clear() {
		l.lister.listings.Put(l)
	}
}
