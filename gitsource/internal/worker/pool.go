// Package worker runs renders in other processes of this program, where they can be given limits and stopped.
package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"time"

	"github.com/driftaudit/driftaudit/gitsource/internal/job"
	"github.com/driftaudit/driftaudit/internal/jq"
	"github.com/driftaudit/driftaudit/internal/sandbox"
)

// Limits bound one render. Time spent fetching for it does not count.
type Limits struct {
	Time   time.Duration
	Memory int64
}

// Host answers a worker, and spares it questions.
type Host interface {
	job.Host
	// Offer answers the questions that are likely to follow one about a folder, without counting them as asked.
	Offer(job.Query) map[job.Query]job.Answer
	// Took counts one of those as asked.
	Took(job.Query)
}

// order goes to a worker: a Job to start on, or the Answer to its question.
type order struct {
	// Job is JSON, which keeps an empty block apart from an absent one.
	Job    []byte
	Memory int64
	Answer job.Answer
	Offers map[job.Query]job.Answer
	// JQ comes from jq.InWorkers, in place of a Job. A worker serves both, so that a program needs only one command.
	JQ *jq.Question
}

// report comes from a worker: a question, or the end of its Job.
type report struct {
	// Took has the questions that offers answered since the last report, in order.
	Took    []job.Query
	Done    bool
	Query   job.Query
	Result  job.Result
	Failure job.Failure
	JQ      jq.Answer
}

// Pool starts workers as they are needed, and keeps them. It is safe for concurrent use.
type Pool struct {
	command   []string
	limits    Limits
	processes *sandbox.Pool
}

// NewPool runs command, which must call Serve. With no command, renders run in this process and have no limits.
func NewPool(command []string, limits Limits) *Pool {
	return &Pool{command: command, limits: limits, processes: sandbox.NewPool(command, 1)}
}

// Render runs a Job. A worker that crashes or passes a limit fails that Job only.
func (p *Pool) Render(ctx context.Context, work job.Job, host Host) (job.Result, error) {
	if len(p.command) == 0 {
		return renderHere(ctx, work, host)
	}
	encoded, err := json.Marshal(work)
	if err != nil {
		return job.Result{}, err
	}
	var last report
	next := order{Job: encoded, Memory: p.limits.Memory, Offers: host.Offer(job.Query{Path: path.Clean(work.Dir())})}
	err = p.processes.Use(ctx, func(worker *sandbox.Process) error {
		for left := p.limits.Time; ; {
			started := time.Now()
			last = report{}
			err := worker.Exchange(next, &last, left)
			left -= time.Since(started)
			for _, query := range last.Took {
				host.Took(query)
			}
			if err != nil || last.Done {
				return p.explain(err)
			}
			if next = (order{Answer: host.Ask(last.Query)}); next.Answer.Kind == job.Dir {
				next.Offers = host.Offer(last.Query)
			}
		}
	})
	switch {
	case errors.Is(err, sandbox.ErrNotStarted):
		return job.Result{}, job.Unavailable("starting a process to render in: %w", err)
	case err != nil:
		return job.Result{}, err
	}
	return last.Result, last.Failure.Err()
}

func (p *Pool) explain(death error) error {
	switch {
	case death == nil:
		return nil
	case errors.Is(death, sandbox.ErrTime):
		return fmt.Errorf("rendering was stopped at its limit of %s", p.limits.Time)
	case errors.Is(death, sandbox.ErrMemory):
		return fmt.Errorf("rendering was stopped at its limit of %d MiB of memory", p.limits.Memory>>20)
	case errors.Is(death, sandbox.ErrRecursion):
		return errors.New("rendering was stopped in an endless recursion")
	}
	return fmt.Errorf("rendering failed: %w", death)
}

// Close stops the idle workers now, and the others as they finish.
func (p *Pool) Close() { p.processes.Close() }
