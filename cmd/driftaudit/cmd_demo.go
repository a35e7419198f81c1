package main

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/driftaudit/driftaudit/internal/recording"
)

func newDemoCommand(term *terminal) *cobra.Command {
	// It reads no config and no variable, so that its findings never reach a real archive or inbox.
	cfg := &config{Out: "driftaudit-demo"}
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Audit an embedded recording of a real Argo CD, offline",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return runDemo(cmd.Context(), cfg, term) },
	}
	cfg.outputFlags(cmd.Flags())
	return cmd
}

func runDemo(ctx context.Context, cfg *config, term *terminal) (err error) {
	dir, err := os.MkdirTemp("", "driftaudit-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	recorded, err := recording.Unpack(recording.ArgoCD3, dir)
	if err != nil {
		return err
	}
	cfg.Snapshots = []string{recorded.Snapshot}
	cfg.RepoMap = []string{recording.Origin + "=" + recorded.Sources}
	cfg.KubeVersion = recording.KubeVersion
	return runRun(ctx, cfg, term)
}
