package main

import (
	"compress/gzip"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/driftaudit/driftaudit/audit"
)

type snapshotOptions struct {
	out string
}

func newSnapshotCommand(term *terminal) *cobra.Command {
	var opts snapshotOptions
	cmd := configured(&cobra.Command{
		Use:   "snapshot",
		Short: "Save the clusters, with Secret values masked, for a later run",
		Long: `Save Argo CD's settings and its clusters' objects for "run --snapshot".
Give both commands the same --mask-key to have Secrets' values compared too.`,
		Example: "  driftaudit snapshot --out cluster.json.gz",
		Args:    cobra.NoArgs,
	}, term, func(ctx context.Context, cfg *config, _ []string) error { return runSnapshot(ctx, opts, cfg, term) },
		(*config).clusterFlags)
	cmd.Flags().StringVarP(&opts.out, "out", "o", "-", "write to `FILE`, gzipped if it ends in .gz; - is standard output")
	return cmd
}

func runSnapshot(ctx context.Context, opts snapshotOptions, cfg *config, term *terminal) error {
	options, err := cfg.auditOptions(term)
	if err := errors.Join(err, checkOutputFile(opts.out)); err != nil {
		return usage(err)
	}
	ctx, cancel := cfg.limited(ctx)
	defer cancel()
	return writeOutput(term, opts.out, 0o600, func(w io.Writer) error {
		if !strings.HasSuffix(opts.out, ".gz") {
			return audit.Snapshot(ctx, options, w)
		}
		zipped := gzip.NewWriter(w)
		return errors.Join(audit.Snapshot(ctx, options, zipped), zipped.Close())
	})
}
