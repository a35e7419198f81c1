package audit

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/driftaudit/driftaudit/internal/crash"
)

func processors() int { return runtime.GOMAXPROCS(0) }

// inParallel calls work for each index, on at most so many goroutines.
func inParallel(count, goroutines int, work func(index int)) {
	var (
		next    atomic.Int64
		running sync.WaitGroup
	)
	for range min(count, goroutines) {
		running.Go(func() {
			for index := int(next.Add(1)) - 1; index < count; index = int(next.Add(1)) - 1 {
				work(index)
			}
		})
	}
	running.Wait()
}

// contained turns a panic into an error, so that one Application's surprise does not cost the others their audit.
func contained(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a fault in driftaudit: %v, in %s", cause, crash.Stack())
		}
	}()
	return work()
}
