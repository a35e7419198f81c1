//go:build !race

package sandbox

import "syscall"

// limitAllocation has the kernel refuse one huge allocation, which could fill memory between two looks of the guard.
// It counts address space that Go has given back, so it is set well above the limit.
func limitAllocation(limit int64) {
	ceiling := uint64(2*limit + 256<<20) //nolint:gosec // The limit is positive.
	_ = syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: ceiling, Max: ceiling})
}
