package kube

import (
	"strings"
	"sync"
)

const objectsInBlock, bytesInBlock = 256, 64 << 10

// Arena holds what a run keeps to its end in a few large blocks. Each collection visits every allocation that is kept,
// and a large fleet would have a million. A block lives as long as anything in it. It is safe for concurrent use.
type Arena struct {
	mutex       sync.Mutex
	objects     []Object
	names, bulk block
}

// Keep gives a copy of an object, or nil for nil.
func (a *Arena) Keep(object *Object) *Object {
	if object == nil {
		return nil
	}
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if len(a.objects) == cap(a.objects) {
		a.objects = make([]Object, 0, objectsInBlock)
	}
	a.objects = append(a.objects, *object)
	kept := &a.objects[len(a.objects)-1]
	a.names.keep((*string)(&kept.names))
	a.bulk.keep((*string)(&kept.bulk))
	return kept
}

// KeepNames moves short texts into the Arena, and changes none.
func (a *Arena) KeepNames(names ...*string) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.names.keep(names...)
}

// block never grows, so what was written to it stays where it is.
type block struct{ strings.Builder }

func (b *block) keep(texts ...*string) {
	for _, text := range texts {
		if *text == "" || len(*text) > bytesInBlock/8 {
			continue
		}
		if len(*text) > b.Cap()-b.Len() {
			b.Reset()
			b.Grow(bytesInBlock)
		}
		start := b.Len()
		b.WriteString(*text)
		*text = b.String()[start:]
	}
}
