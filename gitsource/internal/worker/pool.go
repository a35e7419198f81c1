// Package worker runs renders in other processes of this program, where they can be given limits and stopped.
package worker

import (
	"context"
	"encoding/json"
	"errors"
	"runtime"
	"sync"
	"time"

	"github.com/driftaudit/driftaudit/gitsource/internal/job"
)

// maxWorkers bounds memory on a machine with many cores.
const maxWorkers = 4

// Limits bound one render. Time spent fetching for it does not count.
type Limits struct {
	Time   time.Duration
	Memory int64
}

// order goes to a worker: a Job to start on, or the Answer to its question.
type order struct {
	// Job is JSON, which keeps an empty block apart from an absent one.
	Job    []byte
	Memory int64
	Answer job.Answer
}

// report comes from a worker: a question, or the end of its Job.
type report struct {
	Done    bool
	Query   job.Query
	Result  job.Result
	Failure job.Failure
}

// Pool starts workers as they are needed, and keeps them. It is safe for concurrent use.
type Pool struct {
	command []string
	limits  Limits
	slots   chan struct{}

	mutex  sync.Mutex
	idle   []*process
	closed bool
}

// NewPool runs command, which must call Serve. With no command, renders run in this process and have no limits.
func NewPool(command []string, limits Limits) *Pool {
	return &Pool{command: command, limits: limits, slots: make(chan struct{}, min(runtime.GOMAXPROCS(0), maxWorkers))}
}

// Render runs a Job. A worker that crashes or passes a limit fails that Job only.
func (p *Pool) Render(ctx context.Context, work job.Job, host job.Host) (job.Result, error) {
	if len(p.command) == 0 {
		return renderHere(ctx, work, host)
	}
	encoded, err := json.Marshal(work)
	if err != nil {
		return job.Result{}, err
	}
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-ctx.Done():
		return job.Result{}, ctx.Err()
	}
	worker, err := p.take()
	if err != nil {
		return job.Result{}, job.Unavailable("starting a process to render in: %w", err)
	}
	last, err := worker.run(ctx, encoded, host, p.limits)
	if err != nil {
		return job.Result{}, err
	}
	p.giveBack(worker)
	return last.Result, last.Failure.Err()
}

func (p *Pool) take() (*process, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.closed {
		return nil, errors.New("the client is closed")
	}
	for len(p.idle) > 0 {
		worker := p.idle[len(p.idle)-1]
		p.idle = p.idle[:len(p.idle)-1]
		if worker.alive() {
			return worker, nil
		}
		worker.stop()
	}
	return start(p.command)
}

func (p *Pool) giveBack(worker *process) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.closed {
		worker.stop()
		return
	}
	p.idle = append(p.idle, worker)
}

// Close stops the idle workers now, and the others as they finish.
func (p *Pool) Close() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.closed = true
	for _, worker := range p.idle {
		worker.stop()
	}
	p.idle = nil
}
