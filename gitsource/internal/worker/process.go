package worker

import (
	"bufio"
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/driftaudit/driftaudit/gitsource/internal/job"
)

// process is one worker, as its parent sees it.
type process struct {
	command *exec.Cmd
	orders  *gob.Encoder
	reports *gob.Decoder
	output  io.Closer
	stderr  *crashWatcher
	exited  chan struct{}
}

func start(command []string) (*process, error) {
	p := &process{command: exec.Command(command[0], command[1:]...), stderr: &crashWatcher{}, exited: make(chan struct{})}
	p.command.Env = []string{}
	p.command.Stderr = p.stderr
	p.command.WaitDelay = time.Second
	in, err := p.command.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, childsEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p.command.Stdout = childsEnd
	err = p.command.Start()
	_ = childsEnd.Close()
	if err != nil {
		return nil, errors.Join(err, out.Close())
	}
	p.orders, p.reports, p.output = gob.NewEncoder(in), gob.NewDecoder(bufio.NewReaderSize(out, 64<<10)), out
	go func() {
		_ = p.command.Wait()
		close(p.exited)
	}()
	return p, nil
}

func (p *process) alive() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

func (p *process) kill() { _ = p.command.Process.Kill() }

func (p *process) stop() {
	p.kill()
	<-p.exited
	_ = p.output.Close()
}

// run sees a Job through, answering its questions. After an error the process is gone.
func (p *process) run(ctx context.Context, work []byte, host job.Host, limits Limits) (last report, err error) {
	stopWatching := context.AfterFunc(ctx, p.kill)
	defer func() {
		if canceled := !stopWatching(); canceled {
			err = ctx.Err()
		}
		if err != nil || !last.Done {
			p.stop()
		}
	}()
	next := order{Job: work, Memory: limits.Memory}
	for left := limits.Time; ; next = (order{Answer: host.Ask(last.Query)}) {
		started, timer := time.Now(), time.AfterFunc(left, p.kill)
		last = report{}
		if err = p.orders.Encode(next); err == nil {
			err = p.reports.Decode(&last)
		}
		left -= time.Since(started)
		switch {
		case !timer.Stop():
			return last, fmt.Errorf("rendering was stopped at its limit of %s", limits.Time)
		case err != nil:
			return last, p.causeOfDeath(limits)
		case last.Done:
			return last, nil
		}
	}
}

func (p *process) causeOfDeath(limits Limits) error {
	select {
	case <-p.exited:
	case <-time.After(2 * time.Second):
		p.stop()
	}
	switch {
	case p.stderr.outOfMemory:
		return fmt.Errorf("rendering was stopped at its limit of %d MiB of memory", limits.Memory>>20)
	case p.stderr.stackOverflow:
		return errors.New("rendering was stopped in an endless recursion")
	}
	return fmt.Errorf("the process that rendered it ended unexpectedly (%s)", p.command.ProcessState)
}

// crashWatcher reads a worker's stderr for the cause of a crash, and keeps none of it: warnings can quote values.
type crashWatcher struct {
	outOfMemory, stackOverflow bool
}

func (w *crashWatcher) Write(text []byte) (int, error) {
	w.outOfMemory = w.outOfMemory || bytes.Contains(text, []byte(outOfMemory)) || bytes.Contains(text, []byte("cannot allocate memory"))
	w.stackOverflow = w.stackOverflow || bytes.Contains(text, []byte("stack overflow"))
	return len(text), nil
}
