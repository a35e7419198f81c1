// Package memo remembers results for the length of a run.
package memo

import (
	"context"
	"sync"
)

// Lock is a mutex that a waiter can give up on.
type Lock chan struct{}

// NewLock makes an unlocked Lock.
func NewLock() Lock { return make(Lock, 1) }

// Acquire waits for the lock, or for ctx to end.
func (l Lock) Acquire(ctx context.Context) error {
	select {
	case l <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Release unlocks.
func (l Lock) Release() { <-l }

// Map computes each key's value once. It remembers errors too, so that a server that is down costs one wait, but not
// those of a caller who gave up. The zero value is ready for use.
type Map[K comparable, V any] struct {
	mutex   sync.Mutex
	entries map[K]*entry[V]
}

type entry[V any] struct {
	lock  Lock
	done  bool
	value V
	err   error
}

// Get gives the key's value, and calls compute if there is none yet.
func (m *Map[K, V]) Get(ctx context.Context, key K, compute func() (V, error)) (V, error) {
	e := m.entry(key)
	if err := e.lock.Acquire(ctx); err != nil {
		var none V
		return none, err
	}
	defer e.lock.Release()
	if !e.done {
		e.value, e.err = compute()
		e.done = e.err == nil || ctx.Err() == nil
	}
	return e.value, e.err
}

func (m *Map[K, V]) entry(key K) *entry[V] {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.entries == nil {
		m.entries = map[K]*entry[V]{}
	}
	if m.entries[key] == nil {
		m.entries[key] = &entry[V]{lock: NewLock()}
	}
	return m.entries[key]
}

// Recent keeps what was used lately, up to twice Limit in weight. It is safe for concurrent use.
type Recent[K comparable, V any] struct {
	Limit int64

	mutex      sync.Mutex
	weight     int64
	fresh, old map[K]weighed[V]
}

type weighed[V any] struct {
	value  V
	weight int64
}

// Get gives a value that is still kept.
func (r *Recent[K, V]) Get(key K) (V, bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	item, ok := r.fresh[key]
	if !ok {
		if item, ok = r.old[key]; ok {
			r.put(key, item)
		}
	}
	return item.value, ok
}

// Put keeps a value.
func (r *Recent[K, V]) Put(key K, value V, weight int64) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.put(key, weighed[V]{value, weight})
}

func (r *Recent[K, V]) put(key K, item weighed[V]) {
	if r.fresh == nil || r.weight+item.weight > r.Limit {
		r.old, r.fresh, r.weight = r.fresh, map[K]weighed[V]{}, 0
	}
	r.fresh[key] = item
	r.weight += item.weight
}

// Clear forgets everything.
func (r *Recent[K, V]) Clear() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.fresh, r.old = nil, nil
}
