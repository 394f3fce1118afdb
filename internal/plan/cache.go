package plan

import (
	"sync"
	"sync/atomic"
	"unsafe"
)

// Key identifies a Go type together with whatever else changes its plan.
type Key struct {
	Type    unsafe.Pointer // from [TypeWord] or [Unpack]
	Variant uint64
}

// Cache maps keys to values that are built once and kept for ever. It is read
// without locks or writes. The zero value is empty.
type Cache[V any] struct {
	table atomic.Pointer[table[V]]
	mu    sync.Mutex
	count int
}

// table is open-addressed, a power of two long and at most half full.
type table[V any] []entry[V]

// entry is filled once. Its key is written before its value, and read only after it.
type entry[V any] struct {
	value atomic.Pointer[V]
	key   Key
}

// find returns the entry that has k, or else the one to put it in, and its value.
func (t table[V]) find(k Key) (*entry[V], *V) {
	for i := (uint64(uintptr(k.Type)) + k.Variant) * 0x9E3779B97F4A7C15 >> 32; ; i++ {
		e := &t[i&uint64(len(t)-1)]
		if v := e.value.Load(); v == nil || e.key == k {
			return e, v
		}
	}
}

// add returns the value that k has, which is v unless it had one.
func (t table[V]) add(k Key, v *V) *V {
	e, old := t.find(k)
	if old != nil {
		return old
	}
	e.key = k
	e.value.Store(v)
	return v
}

// Get returns the value for k, or nil.
func (c *Cache[V]) Get(k Key) (v *V) {
	if t := c.table.Load(); t != nil {
		_, v = t.find(k)
	}
	return v
}

// GetOrBuild returns the value for k. Several goroutines may build it at once,
// and all get the first result; build may use the cache, and must not return nil.
func (c *Cache[V]) GetOrBuild(k Key, build func() *V) *V {
	if v := c.Get(k); v != nil {
		return v
	}
	built := build()
	c.mu.Lock()
	defer c.mu.Unlock()
	v := c.roomyTable().add(k, built)
	c.count++
	return v
}

func (c *Cache[V]) roomyTable() table[V] {
	old := c.table.Load()
	if old != nil && 2*c.count < len(*old) {
		return *old
	}
	t := make(table[V], max(64, 4*c.count))
	if old != nil {
		for i := range *old {
			if e := &(*old)[i]; e.value.Load() != nil {
				t.add(e.key, e.value.Load())
			}
		}
	}
	c.table.Store(&t)
	return t
}

// FlagIf returns flag if set is true, and else no flags. Options become a [Key]'s variant that way.
func FlagIf[F ~uint32](set bool, flag F) F {
	if set {
		return flag
	}
	return 0
}
