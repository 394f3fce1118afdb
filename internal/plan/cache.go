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
type table[V any] []atomic.Pointer[entry[V]]

type entry[V any] struct {
	key   Key
	value *V
}

func (t table[V]) find(k Key) (*atomic.Pointer[entry[V]], *entry[V]) {
	for i := (uint64(uintptr(k.Type)) + k.Variant) * 0x9E3779B97F4A7C15 >> 32; ; i++ {
		slot := &t[i&uint64(len(t)-1)]
		if e := slot.Load(); e == nil || e.key == k {
			return slot, e
		}
	}
}

// Get returns the value for k, or nil.
func (c *Cache[V]) Get(k Key) *V {
	if t := c.table.Load(); t != nil {
		if _, e := t.find(k); e != nil {
			return e.value
		}
	}
	return nil
}

// GetOrBuild returns the value for k. Several goroutines may build it at once,
// and all get the first result; build may use the cache.
func (c *Cache[V]) GetOrBuild(k Key, build func() *V) *V {
	if v := c.Get(k); v != nil {
		return v
	}
	built := build()
	c.mu.Lock()
	defer c.mu.Unlock()
	slot, e := c.roomyTable().find(k)
	if e != nil {
		return e.value
	}
	slot.Store(&entry[V]{k, built})
	c.count++
	return built
}

func (c *Cache[V]) roomyTable() table[V] {
	old := c.table.Load()
	if old != nil && 2*c.count < len(*old) {
		return *old
	}
	t := make(table[V], max(64, 4*c.count))
	if old != nil {
		for i := range *old {
			if e := (*old)[i].Load(); e != nil {
				slot, _ := t.find(e.key)
				slot.Store(e)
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
