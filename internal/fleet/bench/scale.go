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

// smallAround is how many audits of the small fleet come before, and after, each of the large one. Together they take as long.
const smallAround = 5

// cost is what one audit took. peak is its memory in bytes.
type cost struct {
	cpu  time.Duration
	peak int64
}

// dumped is a fleet that is audited from a dump, with what its audits have cost.
type dumped struct {
	size     int
	troubled bool
	runs     int
	cpu      time.Duration
	peak     int64
}

func (d *dumped) String() string {
	if d.troubled {
		return fmt.Sprintf("%d Applications, all stuck or swallowed", d.size)
	}
	return fmt.Sprintf("%d Applications", d.size)
}

// meanCPU is no median, as one long run has the machine's slow spells in it and short ones must count theirs too.
func (d *dumped) meanCPU() float64 { return d.cpu.Seconds() / float64(d.runs) }

// scale measures two sizes of fleet from a dump, and the small one again with a finding in every Application.
func (b *bench) scale(ctx context.Context, sample []kube.Content) error {
	fmt.Fprintln(b.out, "From a kubectl dump")
	small, troubled, large := &dumped{size: b.small}, &dumped{size: b.small, troubled: true}, &dumped{size: b.large}
	fleets, audits := []*dumped{small, troubled, large}, map[*dumped]task{}
	if b.large == 0 {
		fleets = fleets[:2]
	}
	for _, d := range fleets {
		dir := filepath.Join(b.dir, fmt.Sprint("fleet-", d.size))
		if d.troubled {
			dir += "-troubled"
		}
		generated, err := fleet.New(dir, d.size)
		if err != nil {
			return err
		}
		defer generated.Close()
		if err := d.write(generated, dir+".json", sample); err != nil {
			return err
		}
		audits[d] = b.auditOf(ctx, d, dir+".json")
	}
	took, err := b.medians(b.runs, audits[small], audits[troubled])
	if err != nil {
		return err
	}
	b.costs(small, troubled)
	b.target("all stuck or swallowed against clean", took[1].Seconds()/took[0].Seconds(), 3, "×")
	if b.large == 0 {
		return nil
	}
	// The machine's speed drifts, so only the small audits on either side of the large ones count against those.
	small.runs, small.cpu = 0, 0
	if _, err := b.medians(b.largeRuns, audits[small].times(smallAround, "before"), audits[large], audits[small].times(smallAround, "after")); err != nil {
		return err
	}
	b.costs(small, large)
	b.target(fmt.Sprintf("%d against %d, in CPU time", b.large, b.small), large.meanCPU()/small.meanCPU(), float64(b.large)/float64(b.small), "×")
	b.target("peak memory, workers included", float64(large.peak)/mebibyte, 512, " MiB")
	return nil
}

func (b *bench) costs(fleets ...*dumped) {
	for _, d := range fleets {
		b.figure(d.String(), "%.2f s of CPU time, %d MiB", d.meanCPU(), d.peak/mebibyte)
	}
}

func (b *bench) auditOf(ctx context.Context, d *dumped, dump string) task {
	return task{what: "driftaudit, cold, " + d.String(), work: func() error {
		used, err := b.audit(ctx, d.size, d.troubled, "--snapshot", dump, "--kube-version", "v1.34.3")
		d.runs, d.cpu, d.peak = d.runs+1, d.cpu+used.cpu, max(d.peak, used.peak)
		return err
	}}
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
