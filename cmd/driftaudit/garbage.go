package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/driftaudit/driftaudit/internal/sandbox"
)

// A fixed GOGC has a small audit collect all the time, or a large one take twice the memory that it needs.
const (
	leastGarbage = 64 << 20
	// The garbage of a large heap gets the memory that workers do not need.
	percentWithWorkers, percentAlone = 25, 80
	// mostPercent also bounds the heap at which Go first collects, which grows with it.
	mostPercent = 800
)

// paceCollector sets how much garbage may gather from the size of the heap, now and after each collection.
func paceCollector() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	least := uint64(percentAlone)
	if sandbox.AnyRunning() {
		least = percentWithWorkers
	}
	percent := min(max(100*leastGarbage/max(live[0].Value.Uint64(), 1), least), mostPercent)
	debug.SetGCPercent(int(percent)) //nolint:gosec // It is at most mostPercent.
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}
