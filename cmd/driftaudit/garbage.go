package main

import (
	"github.com/driftaudit/driftaudit/internal/garbage"
	"github.com/driftaudit/driftaudit/internal/sandbox"
)

const (
	leastGarbage = 48 << 20
	// The garbage of a large heap gets the memory that workers do not need.
	percentWithWorkers, percentAlone = 80, 100
)

func paceCollector() {
	garbage.Pace(leastGarbage, func() uint64 {
		if sandbox.AnyRunning() {
			return percentWithWorkers
		}
		return percentAlone
	})
}
