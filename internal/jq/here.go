package jq

import (
	"context"
	"runtime/metrics"
	"time"

	"github.com/driftaudit/driftaudit/internal/sandbox"
)

// runHere is for a program that names no worker, and for stored inputs that hold no answer. It can stop an expression
// only between two steps.
func runHere(e *Expression, object any) (Answer, error) {
	const lookEach = 20 * time.Millisecond
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	// A sound expression ends before the first look.
	watch := time.AfterFunc(lookEach, func() {
		ticker := time.NewTicker(lookEach)
		defer ticker.Stop()
		for deadline, ceiling := time.Now().Add(timeLimit), heapSize()+memoryLimit; ctx.Err() == nil; {
			if now := <-ticker.C; now.After(deadline) {
				cancel(sandbox.ErrTime)
			} else if heapSize() > ceiling {
				cancel(sandbox.ErrMemory)
			}
		}
	})
	defer watch.Stop()
	answer := e.run(ctx, object)
	return answer, context.Cause(ctx)
}

func heapSize() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
