package worker

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"github.com/driftaudit/driftaudit/gitsource/internal/job"
	"github.com/driftaudit/driftaudit/gitsource/internal/renderer"
	"github.com/driftaudit/driftaudit/internal/sandbox"
)

// Serve renders what a Pool sends, until in ends. It takes over the process: its limits, processors, signals, time zone and
// default HTTP transport.
func Serve(in io.Reader, out io.Writer) error {
	parent := &connection{reports: gob.NewEncoder(out), orders: newOrders(in)}
	runtime.GOMAXPROCS(1)          // There are as many workers as processors.
	os.Stdout = os.Stderr          // A library that prints must not break the protocol.
	time.Local = time.UTC          // Argo CD renders in UTC.
	http.DefaultTransport = parent // Kustomize's built-in plugins can be given a URL.

	// A signal to the whole process group is the parent's to act on.
	signal.Ignore(os.Interrupt, syscall.SIGTERM)

	ended := make(chan error, 2)
	go func() { ended <- parent.work() }()
	go func() { ended <- parent.orders.awaitEnd() }()
	if err := <-ended; !errors.Is(err, io.EOF) {
		return fmt.Errorf("serving renders: %w", err)
	}
	return nil
}

// connection is the parent, as a worker sees it.
type connection struct {
	reports *gob.Encoder
	orders  *orders
	known   known
	// took has the known answers that were used and are not yet reported.
	took []job.Query
}

func (c *connection) work() error {
	var guard sandbox.MemoryGuard
	for {
		next, err := c.orders.next()
		if err != nil {
			return err
		}
		stop := guard.Watch(next.Memory)
		err = c.carryOut(next)
		stop()
		if err != nil {
			return err
		}
	}
}

func (c *connection) carryOut(next order) error {
	if next.JQ != nil {
		return c.reports.Encode(report{Done: true, JQ: next.JQ.Answer()})
	}
	var work job.Job
	if err := json.Unmarshal(next.Job, &work); err != nil {
		return err
	}
	c.known, c.took = known{}, nil
	c.known.learn(next.Offers)
	result, err := renderer.Render(work, c)
	if err != nil {
		result = job.Result{}
	}
	return c.reports.Encode(report{Took: c.took, Done: true, Result: result, Failure: job.Fail(err)})
}

// Ask passes a question to the parent, unless that has answered it already.
func (c *connection) Ask(query job.Query) job.Answer {
	if answer, isKnown := c.known.answer(query); isKnown {
		c.took = append(c.took, query)
		return answer
	}
	if err := c.reports.Encode(report{Took: c.took, Query: query}); err != nil {
		return job.Answer{Failure: job.Fail(err)}
	}
	reply, err := c.orders.next()
	if err != nil {
		return job.Answer{Failure: job.Fail(err)}
	}
	c.took = nil
	if query.Op == job.OpStat && reply.Answer.Failure.Err() == nil {
		c.known[query] = reply.Answer
	}
	c.known.learn(reply.Offers)
	return reply.Answer
}

// RoundTrip has the parent download a URL, so that a worker opens no connection.
func (c *connection) RoundTrip(request *http.Request) (*http.Response, error) {
	data, err := job.Download(c, request.URL.String())
	if err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(data)), Request: request}, nil
}
