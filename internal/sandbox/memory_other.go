//go:build !linux || race

package sandbox

// limitAllocation leaves the limit to the guard. The race detector needs address space without bound.
func limitAllocation(int64) {}
