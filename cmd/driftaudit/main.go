// Driftaudit audits Argo CD: it reports the drift that Argo CD ignores, and why Applications stay OutOfSync.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"syscall"
	_ "time/tzdata" // The image has no zone files.

	"github.com/driftaudit/driftaudit/audit"
	"github.com/driftaudit/driftaudit/internal/garbage"
	"github.com/driftaudit/driftaudit/report"
)

const (
	exitDone   = 0
	exitFailed = 1
	exitUsage  = 2
	exitGate   = 3
)

// With these, 5,000 Applications and two workers fit in 512 MiB.
const garbageBytes, garbagePercent = 36 << 20, 80

// usageError is the user's to fix: a flag, the config, or a file that one of them names.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

// usage marks err, if there is one, as a usageError.
func usage(err error) error {
	if err == nil {
		return nil
	}
	return usageError{err}
}

func exitCode(err error) int {
	switch {
	case err == nil:
		return exitDone
	case errors.As(err, new(usageError)), errors.Is(err, audit.ErrBadOptions):
		return exitUsage
	case errors.Is(err, report.ErrGateTripped):
		return exitGate
	default:
		return exitFailed
	}
}

func main() {
	if os.Getenv("GOGC") == "" && !slices.Contains(os.Args, workerCommandName) {
		garbage.Pace(garbageBytes, garbagePercent)
	}
	// The first signal lets the job deliver what it has. The second ends the process.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)

	term := newTerminal(os.Stdin, os.Stdout, os.Stderr)
	err := execute(ctx, term, os.Args[1:])
	if err != nil {
		term.log.Error(err.Error())
	}
	os.Exit(exitCode(err))
}
