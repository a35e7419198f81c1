package main

import (
	"context"

	"github.com/spf13/cobra"
)

func newMergeCommand(term *terminal) *cobra.Command {
	return configured(&cobra.Command{
		Use:   "merge",
		Short: "Make one report, archive entry and mail from the parts of a sharded run",
		Long: `Judge the parts that the shards of one run stored, and deliver the result as "run" does.
It needs no cluster and no Git. The Applications of a shard that is missing are listed as failed.`,
		Example: `  driftaudit run --shard 0/2 --run-id 42 --parts /shared --no-merge
  driftaudit run --shard 1/2 --run-id 42 --parts /shared
  driftaudit merge --run-id 42 --parts /shared`,
		Args: cobra.NoArgs,
	}, term, func(ctx context.Context, cfg *config, _ []string) error { return runMerge(ctx, cfg, term) },
		(*config).partsFlags, (*config).deliveryFlags, (*config).gateFlags)
}

func runMerge(ctx context.Context, cfg *config, term *terminal) error {
	j, err := cfg.newJob(ctx, term)
	if err != nil {
		return usage(err)
	}
	shards, err := cfg.openShards(ctx, cfg.Shards.Count)
	if err != nil {
		return usage(err)
	}
	return cfg.gate(j.Merge(ctx, shards))
}
