package gob

import (
	"cmp"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/mach/mach/internal/gobguard"
	"github.com/mach/mach/internal/plan"
)

// maxMixes bounds poolsByMix, since a few types can be combined in very many ways.
const maxMixes = 1 << 10

// mix is the type of a value, and in sorted order those that its interfaces hold.
type mix struct {
	root unsafe.Pointer
	held [gobguard.MaxHeld]unsafe.Pointer
}

var (
	poolsByType plan.Cache[sync.Pool]
	poolsByMix  sync.Map // of *sync.Pool by mix
	mixesMade   atomic.Int64
)

// encoderPool returns the pool of each *messageEncoder that has described just these
// types, or nil if they are too many.
func encoderPool(root reflect.Type, held []reflect.Type) *sync.Pool {
	switch {
	case len(held) == 0:
		return poolsByType.GetOrBuild(plan.Key{Type: plan.TypeWord(root)}, func() *sync.Pool { return new(sync.Pool) })
	case len(held) > gobguard.MaxHeld:
		return nil
	}
	slices.SortFunc(held, func(a, b reflect.Type) int {
		return cmp.Compare(uintptr(plan.TypeWord(a)), uintptr(plan.TypeWord(b)))
	})
	key := mix{root: plan.TypeWord(root)}
	for i, t := range held {
		key.held[i] = plan.TypeWord(t)
	}
	pool, ok := poolsByMix.Load(key)
	if !ok {
		if mixesMade.Add(1)%maxMixes == 0 {
			poolsByMix.Clear()
		}
		pool, _ = poolsByMix.LoadOrStore(key, new(sync.Pool))
	}
	return pool.(*sync.Pool)
}
