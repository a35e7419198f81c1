// Command bench measures driftaudit on a generated fleet, beside what others pay to render, list and diff it.
// It needs Linux, git, jq, helm, kustomize and kubectl on PATH, and kube-apiserver and etcd in KUBEBUILDER_ASSETS.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"

	"github.com/driftaudit/driftaudit/internal/fleet"
)

type bench struct {
	binary string
	dir    string
	// apps are deployed to a real server. small and large are audited from a dump.
	apps, small, large int
	// logSize is in megabytes.
	logSize         int
	runs, largeRuns int
	out             io.Writer
	missed          bool
}

func main() {
	b := &bench{out: os.Stdout}
	flag.StringVar(&b.binary, "binary", "bin/driftaudit", "the program to measure")
	flag.StringVar(&b.dir, "keep", "", "a new folder in which to leave the fleets and dumps, for profiling")
	flag.IntVar(&b.apps, "apps", 300, "Applications on the real API server, at least 30; 0 leaves out all but the audit log")
	flag.IntVar(&b.small, "small", 500, "Applications in the small dump")
	flag.IntVar(&b.large, "large", 5000, "Applications in the large dump; 0 leaves it out")
	flag.IntVar(&b.logSize, "audit-log", 300, "megabytes of other events in the audit log; 0 leaves it out")
	flag.IntVar(&b.runs, "runs", 9, "how often each timing is repeated; the median counts")
	flag.IntVar(&b.largeRuns, "large-runs", 5, "the same for the large dump")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := b.run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
	}
	if err != nil || b.missed {
		os.Exit(1)
	}
}

func (b *bench) run(ctx context.Context) (err error) {
	if b.apps != 0 && b.apps < fleet.Period || min(b.runs, b.largeRuns) < 1 {
		return fmt.Errorf("it needs -apps of %d or more, and -runs and -large-runs of 1 or more", fleet.Period)
	}
	if b.dir == "" {
		if b.dir, err = os.MkdirTemp("", "driftaudit-bench"); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(b.dir)) }()
	}
	fmt.Fprintf(b.out, "%d processors\n", runtime.NumCPU())
	if err := b.auditLog(ctx); err != nil || b.apps == 0 {
		return err
	}
	sample, err := b.live(ctx)
	if err != nil {
		return err
	}
	return b.scale(ctx, sample)
}

func (b *bench) figure(what, format string, arguments ...any) {
	fmt.Fprintf(b.out, "  %-58s %s\n", what, fmt.Sprintf(format, arguments...))
}

func (b *bench) target(what string, value, most float64, unit string) {
	verdict := "met"
	if value > most {
		verdict, b.missed = "MISSED", true
	}
	b.figure("Target: "+what, "%.2f%s, at most %g%s: %s", value, unit, most, unit, verdict)
}
