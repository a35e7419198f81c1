package main

import (
	"fmt"
	"runtime"
	"slices"
	"time"
)

// task is a piece of work to time. prepare, where set, runs before each repetition and is not timed.
type task struct {
	what    string
	prepare func(run int) error
	work    func() error
}

// medians times tasks in turn, so that a slow spell of the machine falls on both sides of a ratio.
func (b *bench) medians(runs int, tasks ...task) ([]time.Duration, error) {
	began, times := time.Now(), make([][]time.Duration, len(tasks))
	stolenBefore, err := stolen()
	if err != nil {
		return nil, err
	}
	for run := range runs {
		for i, t := range tasks {
			took, err := t.time(run)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", t.what, err)
			}
			times[i] = append(times[i], took)
		}
	}
	stolenAfter, err := stolen()
	if err != nil {
		return nil, err
	}
	share := (stolenAfter - stolenBefore).Seconds() / time.Since(began).Seconds() / float64(runtime.NumCPU())
	medians := make([]time.Duration, len(tasks))
	for i, t := range tasks {
		medians[i] = median(times[i])
		b.figure(t.what, "%.2f s (%d from %.2f to %.2f), %.0f%% steal",
			medians[i].Seconds(), runs, slices.Min(times[i]).Seconds(), slices.Max(times[i]).Seconds(), 100*share)
	}
	return medians, nil
}

// times repeats the work.
func (t task) times(count int, when string) task {
	return task{what: fmt.Sprintf("%s, %d times %s", t.what, count, when), work: func() (err error) {
		for i := 0; i < count && err == nil; i++ {
			err = t.work()
		}
		return err
	}}
}

func (t task) time(run int) (time.Duration, error) {
	if t.prepare != nil {
		if err := t.prepare(run); err != nil {
			return 0, err
		}
	}
	started := time.Now()
	err := t.work()
	return time.Since(started), err
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}
