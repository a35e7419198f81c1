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

// scale measures two sizes of fleet from a dump.
func (b *bench) scale(ctx context.Context, sample []kube.Content) error {
	fmt.Fprintln(b.out, "From a kubectl dump")
	small, _, err := b.fromDump(ctx, b.small, sample)
	if err != nil {
		return err
	}
	large, peak, err := b.fromDump(ctx, b.large, sample)
	if err != nil {
		return err
	}
	b.target(fmt.Sprintf("%d against %d Applications", b.large, b.small), large.Seconds()/small.Seconds(), float64(11*b.large)/float64(10*b.small), "×")
	b.target("peak memory, workers included", float64(peak)/mebibyte, 1024, " MiB")
	return nil
}

func (b *bench) fromDump(ctx context.Context, size int, sample []kube.Content) (took time.Duration, peak int64, err error) {
	dir := filepath.Join(b.dir, fmt.Sprint("fleet-", size))
	generated, err := fleet.New(dir, size)
	if err != nil {
		return 0, 0, err
	}
	defer generated.Close()
	dump, err := os.Create(dir + ".json")
	if err != nil {
		return 0, 0, err
	}
	if err := errors.Join(generated.WriteDump(dump, sample), dump.Close()); err != nil {
		return 0, 0, err
	}
	took, err = b.median(fmt.Sprintf("driftaudit, cold, %d Applications", size), nil, func() error {
		used, err := b.audit(ctx, size, "--snapshot", dump.Name(), "--kube-version", "v1.34.3")
		peak = max(peak, used)
		return err
	})
	b.figure("  its peak memory", "%d MiB", peak/mebibyte)
	return took, peak, err
}
