package audit

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/internal/jq"
	"github.com/driftaudit/driftaudit/internal/sandbox"
)

const (
	defaultJudgeTimeout = 30 * time.Second
	// grace is how long judging goes on after the run is told to stop, so that what was read is still reported.
	grace = 5 * time.Second
	// budgetTick is the unit in which a budget is spent.
	budgetTick = 50 * time.Millisecond
)

// limiter keeps any one Application from holding up the report.
type limiter struct {
	each time.Duration
	// over is done once the run has been told to stop and its grace has passed.
	over context.Context
	// workers is nil where there is no program to run jq in.
	workers *sandbox.Pool
	close   func()
}

func (g *gatherer) newLimiter(ctx context.Context) *limiter {
	l := &limiter{each: cmp.Or(g.JudgeTimeout, defaultJudgeTimeout)}
	if len(g.Git.WorkerCommand) > 0 {
		// With one, an endless expression would hold up all others.
		l.workers = sandbox.NewPool(g.Git.WorkerCommand, 2)
	}
	over, end := context.WithCancel(context.Background())
	forget := context.AfterFunc(ctx, func() { time.AfterFunc(grace, end) })
	l.over, l.close = over, func() {
		forget()
		end()
		if l.workers != nil {
			l.workers.Close()
		}
	}
	return l
}

// budget is the time that one Application has left for being judged. Fetching and waiting for a worker cost nothing.
type budget struct {
	*limiter
	entry  *facts.Entry
	left   time.Duration
	queued atomic.Bool
}

func (l *limiter) budgetOf(entry *facts.Entry) *budget {
	return &budget{limiter: l, entry: entry, left: l.each}
}

// spend runs work, which must change nothing that others read. Where that takes too long, it records why in the entry,
// leaves the work to give up by itself, and returns the zero value. So it does after a panic, which Judge meets again
// and reports.
func spend[T any](b *budget, work func() T) (outcome T) {
	const tooLate = "the run stopped before it was judged"
	if b.over.Err() != nil && b.entry.Stop.IsZero() {
		b.entry.Stop.Set(tooLate)
	}
	if !b.entry.Stop.IsZero() {
		return outcome
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	if b.workers != nil {
		b.entry.JQ.RunWith(jq.InWorkers(ctx, b.workers, b.queued.Store))
	}
	done := make(chan T, 1)
	go func() {
		defer close(done)
		_ = contained(func() error { done <- work(); return nil })
	}()
	for ticks := time.Tick(budgetTick); b.left > 0; {
		select {
		case outcome = <-done:
			b.entry.JQ.RunWith(nil)
			return outcome
		case <-b.over.Done():
			b.entry.Stop.Set(tooLate)
			return outcome
		case <-ticks:
			if !b.queued.Load() {
				b.left -= budgetTick
			}
		}
	}
	b.entry.Stop.Set(fmt.Sprintf("judging it was stopped at its limit of %s", b.each))
	return outcome
}
