package sandbox

import (
	"fmt"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/driftaudit/driftaudit/internal/garbage"
)

const (
	// outOfMemory is what both the guard and the Go runtime print before they end the process.
	outOfMemory = "out of memory"
	watchEvery  = 20 * time.Millisecond
	// idleMemory is the most that a worker holds on to between orders.
	idleMemory = 160 << 20
	// These trade a little memory for speed: a render makes much garbage and keeps little.
	garbageBytes, garbagePercent = 16 << 20, 100
)

// MemoryGuard ends the process when its work takes more than its limit.
type MemoryGuard struct{ limit int64 }

// Watch holds the whole process to a limit until stop is called.
func (g *MemoryGuard) Watch(limit int64) (stop func()) {
	if g.limit == 0 {
		garbage.Pace(garbageBytes, garbagePercent)
	}
	if g.limit != limit {
		g.limit = limit
		debug.SetMemoryLimit(limit / 4 * 3)
		debug.SetMaxStack(int(limit / 4))
		limitAllocation(limit)
	}
	done := make(chan struct{})
	go func() {
		ticker := time.NewTicker(watchEvery)
		defer ticker.Stop()
		for {
			select {
			case <-done:
				return
			case <-ticker.C:
				if memoryInUse() > limit {
					fmt.Fprintln(os.Stderr, outOfMemory)
					os.Exit(1)
				}
			}
		}
	}()
	return func() {
		close(done)
		if memoryInUse() > min(idleMemory, limit/2) {
			debug.FreeOSMemory()
		}
	}
}

func memoryInUse() int64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64() - samples[1].Value.Uint64()) //nolint:gosec // No process has 2^63 bytes.
}
