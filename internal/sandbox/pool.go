// Package sandbox runs work in other processes of this program, where it can be given limits and stopped.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"
)

// maxProcesses bounds memory on a machine with many cores.
const maxProcesses = 4

const longestIdle = 100 * time.Millisecond

// ErrNotStarted is in the error of work for which no process could be started.
var ErrNotStarted = errors.New("no process could be started")

// Pool starts processes as they are needed, and keeps them while they have work. It is safe for concurrent use.
type Pool struct {
	command []string
	slots   chan struct{}

	mutex  sync.Mutex
	idle   []*Process
	closed bool
}

// NewPool runs command, which must answer each gob value on its standard input with one on its standard output.
// As many processes work at once as there are processors, and no fewer than fewest.
func NewPool(command []string, fewest int) *Pool {
	return &Pool{command: command, slots: make(chan struct{}, max(fewest, min(runtime.GOMAXPROCS(0), maxProcesses)))}
}

// Use lends a process to work. The process is killed when ctx ends, and is not used again after an error.
func (p *Pool) Use(ctx context.Context, work func(*Process) error) (err error) {
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-ctx.Done():
		return ctx.Err()
	}
	process, err := p.take()
	if err != nil {
		return fmt.Errorf("%w: %w", ErrNotStarted, err)
	}
	stopWatching, finished := context.AfterFunc(ctx, process.kill), false
	defer func() {
		if canceled := !stopWatching(); canceled {
			err = ctx.Err()
		}
		if err != nil || !finished {
			process.stop()
		} else {
			p.giveBack(process)
		}
	}()
	err = work(process)
	finished = true // It has not panicked.
	return err
}

func (p *Pool) take() (*Process, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.closed {
		return nil, errors.New("the pool is closed")
	}
	for len(p.idle) > 0 {
		process := p.idle[len(p.idle)-1]
		p.idle = p.idle[:len(p.idle)-1]
		if process.alive() {
			return process, nil
		}
		process.stop()
	}
	return start(p.command)
}

func (p *Pool) giveBack(process *Process) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.closed {
		process.stop()
		return
	}
	p.idle, process.idleSince = append(p.idle, process), time.Now()
	time.AfterFunc(longestIdle, p.retire)
}

// retire stops the processes that have long had no work, as the audit's next stage needs their memory.
func (p *Pool) retire() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for len(p.idle) > 0 && time.Since(p.idle[0].idleSince) >= longestIdle {
		p.idle[0].stop()
		p.idle = p.idle[1:]
	}
}

// Close stops the idle processes now, and the others as they finish.
func (p *Pool) Close() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.closed = true
	for _, process := range p.idle {
		process.stop()
	}
	p.idle = nil
}
