package sandbox

import (
	"bufio"
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"
)

// The ways in which a process ends that its work is to blame for.
var (
	ErrTime      = errors.New("it does not finish in time")
	ErrMemory    = errors.New("it takes too much memory")
	ErrRecursion = errors.New("it recurses without end")
)

// Process is one worker, as its parent sees it.
type Process struct {
	command   *exec.Cmd
	orders    *gob.Encoder
	reports   *gob.Decoder
	output    io.Closer
	stderr    *crashWatcher
	exited    chan struct{}
	idleSince time.Time
}

func start(command []string) (*Process, error) {
	p := &Process{command: exec.Command(command[0], command[1:]...), stderr: &crashWatcher{}, exited: make(chan struct{})}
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

func (p *Process) alive() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

func (p *Process) kill() { _ = p.command.Process.Kill() }

func (p *Process) stop() {
	p.kill()
	<-p.exited
	_ = p.output.Close()
}

// Exchange sends an order, and waits so long for the report.
func (p *Process) Exchange(order, report any, limit time.Duration) error {
	timer := time.AfterFunc(limit, p.kill)
	err := p.orders.Encode(order)
	if err == nil {
		err = p.reports.Decode(report)
	}
	switch {
	case !timer.Stop():
		return ErrTime
	case err != nil:
		return p.causeOfDeath()
	}
	return nil
}

func (p *Process) causeOfDeath() error {
	select {
	case <-p.exited:
	case <-time.After(2 * time.Second):
		p.stop()
	}
	switch {
	case p.stderr.outOfMemory:
		return ErrMemory
	case p.stderr.stackOverflow:
		return ErrRecursion
	}
	return fmt.Errorf("the process ended unexpectedly (%s)", p.command.ProcessState)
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
