package worker

import (
	"bytes"
	"context"
	"io"
	"log"
	"sync"

	"github.com/driftaudit/driftaudit/gitsource/internal/job"
	"github.com/driftaudit/driftaudit/gitsource/internal/renderer"
)

// renderHere cannot stop a render. When ctx ends it leaves it to fail at its next question.
func renderHere(ctx context.Context, work job.Job, host job.Host) (job.Result, error) {
	var result job.Result
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() { done <- err }()
		defer warnings.mute()()
		result, err = renderer.Render(work, host)
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return job.Result{}, ctx.Err()
	}
}

// warnings drops what Helm and Kustomize write to the standard logger during a render, since it quotes values.
var warnings logFilter

type logFilter struct {
	mutex    sync.Mutex
	renders  int
	original io.Writer
}

func (f *logFilter) mute() (restore func()) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.renders++; f.renders == 1 {
		f.original = log.Writer()
		log.SetOutput(withoutWarnings{f.original})
	}
	return func() {
		f.mutex.Lock()
		defer f.mutex.Unlock()
		if f.renders--; f.renders == 0 {
			log.SetOutput(f.original)
		}
	}
}

type withoutWarnings struct{ io.Writer }

func (w withoutWarnings) Write(line []byte) (int, error) {
	if bytes.Contains(bytes.ToLower(line), []byte("warning")) {
		return len(line), nil
	}
	return w.Writer.Write(line)
}
