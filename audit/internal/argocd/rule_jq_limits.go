package argocd

import (
	"context"
	"errors"
	"runtime/metrics"
	"time"
)

const (
	// jqTimeout is well above Argo CD's own second, so that a busy machine does not change a finding.
	jqTimeout = 5 * time.Second
	// jqMemory is how far the heap may grow during one evaluation. A sound one ends before the first look at it.
	jqMemory   = 256 << 20
	jqLookEach = 20 * time.Millisecond
)

var (
	errEndless = errors.New("it does not finish in time")
	errGreedy  = errors.New("it takes too much memory")
)

// withinLimits gives a context that ends, with one of those errors as its cause, when an evaluation passes a limit.
func withinLimits() (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(context.Background())
	watch := time.AfterFunc(jqLookEach, func() {
		ticker := time.NewTicker(jqLookEach)
		defer ticker.Stop()
		for deadline, ceiling := time.Now().Add(jqTimeout), heapSize()+jqMemory; ctx.Err() == nil; {
			if now := <-ticker.C; now.After(deadline) {
				cancel(errEndless)
			} else if heapSize() > ceiling {
				cancel(errGreedy)
			}
		}
	})
	return ctx, func() { watch.Stop(); cancel(nil) }
}

func heapSize() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
