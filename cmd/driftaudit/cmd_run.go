package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func newRunCommand(term *terminal) *cobra.Command {
	return configured(&cobra.Command{
		Use:   "run",
		Short: "Audit, and write report.json, report.html and report.xlsx",
		Long: `Audit every Application and write the reports; then archive and mail them, if the config says so.
Findings do not change the exit code, unless --fail-on is given.`,
		Example: `  driftaudit run
  driftaudit run --no-git --project payments
  driftaudit run --snapshot cluster.json --repo-map https://git.example.com/=./clones/
  driftaudit run --config driftaudit.yaml --archive s3://evidence/prod --signing-key signing.pem`,
		Args: cobra.NoArgs,
	}, term, func(ctx context.Context, cfg *config, _ []string) error { return runRun(ctx, cfg, term) },
		(*config).auditFlags, (*config).gateFlags, (*config).runFlags)
}

func (c *config) runFlags(f *pflag.FlagSet) {
	f.StringVar(&c.whatIf, "what-if", c.whatIf, "show what the argocd-cm or Applications in `FILE` would change; nothing is archived or mailed")
	f.StringVar(&c.upgradeTo, "upgrade-to", c.upgradeTo, "also preview an upgrade to this `VERSION` of Argo CD; nothing is archived or mailed")
	f.StringVar(&c.Shards.shard, "shard", c.Shards.shard, "audit only shard `I/N`, counted from 0, and store its part; index 0 then merges")
	c.partsFlags(f)
	f.BoolVar(&c.Shards.noMerge, "no-merge", c.Shards.noMerge, "let index 0 only store its part, for a later driftaudit merge")
}

func runRun(ctx context.Context, cfg *config, term *terminal) error {
	options, optionsErr := cfg.auditOptions(term)
	shard, shardErr := cfg.Shards.own()
	j, jobErr := cfg.newJob(ctx, term)
	if err := errors.Join(optionsErr, shardErr, jobErr); err != nil {
		return usage(err)
	}
	if shard.Count == 0 {
		return cfg.gate(j.Run(ctx, options))
	}
	if cfg.isTrial() {
		return usage(errors.New("--what-if and --upgrade-to cannot be split into shards"))
	}
	shards, err := cfg.openShards(ctx, shard.Count)
	if err != nil {
		return usage(err)
	}
	options.Shard = shard
	if shard.Index != 0 || cfg.Shards.noMerge {
		return j.StorePart(ctx, options, shards.Parts)
	}
	return cfg.gate(j.RunFirstShard(ctx, options, shards))
}
