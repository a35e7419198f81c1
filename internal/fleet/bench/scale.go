package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/driftaudit/driftaudit/internal/fleet"
	"github.com/driftaudit/driftaudit/internal/kube"
)

const mebibyte = 1 << 20

// cost is what one audit took. peak is its memory in bytes.
type cost struct {
	cpu  time.Duration
	peak int64
}

// dumped is a fleet that is audited from a dump, with what its audits have cost.
type dumped struct {
	size     int
	troubled bool
	cpu      []time.Duration
	peak     int64
}

// scale measures two sizes of fleet from a dump, and the small one again with a finding in every Application.
func (b *bench) scale(ctx context.Context, sample []kube.Content) error {
	fmt.Fprintln(b.out, "From a kubectl dump")
	small, large := &dumped{size: b.small}, &dumped{size: b.large}
	took, err := b.fromDumps(ctx, b.runs, sample, small, &dumped{size: b.small, troubled: true})
	if err != nil {
		return err
	}
	b.target("all stuck or swallowed against clean", took[1].Seconds()/took[0].Seconds(), 3, "×")
	if b.large == 0 {
		return nil
	}
	if _, err := b.fromDumps(ctx, b.largeRuns, sample, large); err != nil {
		return err
	}
	growth := median(large.cpu).Seconds() / median(small.cpu).Seconds()
	b.target(fmt.Sprintf("%d against %d, in CPU time", b.large, b.small), growth, float64(b.large)/float64(b.small), "×")
	b.target("peak memory, workers included", float64(large.peak)/mebibyte, 512, " MiB")
	return nil
}

func (b *bench) fromDumps(ctx context.Context, runs int, sample []kube.Content, fleets ...*dumped) ([]time.Duration, error) {
	var tasks []task
	for _, d := range fleets {
		dir, what := filepath.Join(b.dir, fmt.Sprint("fleet-", d.size)), fmt.Sprintf("driftaudit, cold, %d Applications", d.size)
		if d.troubled {
			dir, what = dir+"-troubled", what+", all stuck or swallowed"
		}
		generated, err := fleet.New(dir, d.size)
		if err != nil {
			return nil, err
		}
		defer generated.Close()
		if err := d.write(generated, dir+".json", sample); err != nil {
			return nil, err
		}
		tasks = append(tasks, task{what: what, work: func() error {
			used, err := b.audit(ctx, d.size, d.troubled, "--snapshot", dir+".json", "--kube-version", "v1.34.3")
			d.peak, d.cpu = max(d.peak, used.peak), append(d.cpu, used.cpu)
			return err
		}})
	}
	took, err := b.medians(runs, tasks...)
	if err != nil {
		return nil, err
	}
	for i, d := range fleets {
		b.figure(tasks[i].what, "%.2f s of CPU time, %d MiB at most", median(d.cpu).Seconds(), d.peak/mebibyte)
	}
	return took, nil
}

func (d *dumped) write(generated *fleet.Fleet, name string, sample []kube.Content) error {
	if d.troubled {
		if err := generated.Trouble(); err != nil {
			return err
		}
	}
	dump, err := os.Create(name)
	if err != nil {
		return err
	}
	return errors.Join(generated.WriteDump(dump, sample), dump.Close())
}
