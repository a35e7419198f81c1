package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// A fixed GOGC has a small audit collect all the time, or a large one take twice the memory that it needs.
const (
	leastGarbage = 64 << 20
	// garbagePercent is low because the heap is mostly packed objects, which the collector need not scan.
	garbagePercent = 25
	// mostPercent also bounds the heap at which Go first collects, which grows with it.
	mostPercent = 800
)

// paceCollector sets how much garbage may gather from the size of the heap, now and after each collection.
func paceCollector() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	percent := min(max(100*leastGarbage/max(live[0].Value.Uint64(), 1), garbagePercent), mostPercent)
	debug.SetGCPercent(int(percent))
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}
