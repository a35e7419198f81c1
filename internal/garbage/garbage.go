// Package garbage paces Go's collector. A fixed GOGC has a small heap collected all the time, or lets a large one take
// twice the memory that it needs.
package garbage

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// mostPercent also bounds the heap at which Go first collects, which grows with it.
const mostPercent = 800

// Pace lets garbage reach so many bytes plus a percentage of the heap. It is for the whole process.
func Pace(bytes, percent uint64) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	allowed := min(100*bytes/max(live[0].Value.Uint64(), 1)+percent, mostPercent)
	debug.SetGCPercent(int(allowed)) //nolint:gosec // It is at most mostPercent.
	// This runs after the next collection.
	runtime.AddCleanup(new(*byte), func(struct{}) { Pace(bytes, percent) }, struct{}{})
}
