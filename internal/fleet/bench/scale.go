package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/driftaudit/driftaudit/internal/fleet"
	"github.com/driftaudit/driftaudit/internal/kube"
)

const mebibyte = 1 << 20

// dumped is a fleet that is audited from a dump.
type dumped struct {
	size, runs int
	troubled   bool
}

// cost has the medians of the times, and the highest peak of memory in bytes.
type cost struct {
	took, cpu time.Duration
	peak      int64
}

// scale measures two sizes of fleet from a dump, and the small one again with a finding in every Application.
func (b *bench) scale(ctx context.Context, sample []kube.Content) error {
	fmt.Fprintln(b.out, "From a kubectl dump")
	small, err := b.fromDump(ctx, dumped{size: b.small, runs: b.runs}, sample)
	if err != nil {
		return err
	}
	troubled, err := b.fromDump(ctx, dumped{size: b.small, runs: b.runs, troubled: true}, sample)
	if err != nil {
		return err
	}
	b.target("all stuck or swallowed against clean", troubled.took.Seconds()/small.took.Seconds(), 3, "×")
	if b.large == 0 {
		return nil
	}
	large, err := b.fromDump(ctx, dumped{size: b.large, runs: b.largeRuns}, sample)
	if err != nil {
		return err
	}
	b.target(fmt.Sprintf("%d against %d, in CPU time", b.large, b.small), large.cpu.Seconds()/small.cpu.Seconds(), float64(b.large)/float64(b.small), "×")
	b.target("peak memory, workers included", float64(large.peak)/mebibyte, 512, " MiB")
	return nil
}

func (b *bench) fromDump(ctx context.Context, d dumped, sample []kube.Content) (c cost, err error) {
	dir, what := filepath.Join(b.dir, fmt.Sprint("fleet-", d.size)), fmt.Sprintf("driftaudit, cold, %d Applications", d.size)
	if d.troubled {
		dir, what = dir+"-troubled", what+", all stuck or swallowed"
	}
	generated, err := fleet.New(dir, d.size)
	if err != nil {
		return c, err
	}
	defer generated.Close()
	if d.troubled {
		if err := generated.Trouble(); err != nil {
			return c, err
		}
	}
	dump, err := os.Create(dir + ".json")
	if err != nil {
		return c, err
	}
	if err := errors.Join(generated.WriteDump(dump, sample), dump.Close()); err != nil {
		return c, err
	}
	var cpu []time.Duration
	c.took, err = b.median(what, d.runs, nil, func() error {
		used, err := b.audit(ctx, d.size, d.troubled, "--snapshot", dump.Name(), "--kube-version", "v1.34.3")
		c.peak, cpu = max(c.peak, used.peak), append(cpu, used.cpu)
		return err
	})
	if err != nil {
		return c, err
	}
	slices.Sort(cpu)
	c.cpu = cpu[len(cpu)/2]
	b.figure("  its CPU time and peak memory", "%.2f s, %d MiB", c.cpu.Seconds(), c.peak/mebibyte)
	return c, nil
}
