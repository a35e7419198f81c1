package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/driftaudit/driftaudit/audit"
	"github.com/driftaudit/driftaudit/audit/result"
)

type fixOptions struct {
	wanted audit.PatchOptions
	out    string
}

func newFixCommand(term *terminal) *cobra.Command {
	var opts fixOptions
	cmd := configured(&cobra.Command{
		Use:   "fix",
		Short: "Write the fixes that are made in Git as patches for git am",
		Long: `Audit, and write each fix that is made in Git as DIR/ID.patch. Each patch is rendered and judged first.
With no --finding, only those that change nothing in a cluster are written. The rest are listed with the reason.`,
		Example: `  driftaudit fix --out patches
  driftaudit fix --finding 3f9c2a41d07be615 --adopt --out patches
  driftaudit fix --config driftaudit.yaml --open-pr`,
		Args: cobra.NoArgs,
	}, term, func(ctx context.Context, cfg *config, _ []string) error { return runFix(ctx, opts, cfg, term) },
		(*config).clusterFlags, (*config).renderFlags, (*config).selectFlags, (*config).pullRequestFlags)
	cmd.Flags().StringSliceVar(&opts.wanted.Findings, "finding", nil, "patch only the finding with this `ID`, even if that changes a cluster; repeatable")
	cmd.Flags().BoolVar(&opts.wanted.Adopt, "adopt", false, "for each --finding, declare in Git what was changed in the cluster")
	cmd.Flags().StringVar(&opts.out, "out", "driftaudit-patches", "write the patches into `DIR`")
	return cmd
}

func runFix(ctx context.Context, opts fixOptions, cfg *config, term *terminal) error {
	options, err := cfg.auditOptions(term)
	client, clientErr := cfg.pullRequestClient()
	if err := errors.Join(err, clientErr, about("--out", checkWritable(opts.out))); err != nil {
		return usage(err)
	}
	reading, cancel := cfg.limited(ctx)
	defer cancel()
	patches, unpatched, err := audit.MakePatches(reading, options, opts.wanted)
	if err != nil {
		return err
	}
	var listing strings.Builder
	for _, patch := range patches {
		path := filepath.Join(opts.out, patch.Finding.ID+".patch")
		if err := writeOutput(term, path, 0o600, func(w io.Writer) error { _, err := w.Write(patch.Mbox()); return err }); err != nil {
			return err
		}
		fmt.Fprintf(&listing, "patched    %s\n           %s, on %.7s of %s\n", headline(patch.Finding), path, patch.Commit, patch.RepoURL)
	}
	for _, left := range unpatched {
		fmt.Fprintf(&listing, "no patch   %s\n           %s\n", headline(left.Finding), left.Reason)
	}
	if _, err := fmt.Fprintf(term.stdout, "%s%d patched, %d not.\n", safe(listing.String()), len(patches), len(unpatched)); err != nil {
		return err
	}
	if client != nil {
		err = openPullRequests(ctx, term.stdout, client, patches)
	}
	if len(opts.wanted.Findings) > 0 && len(unpatched) > 0 {
		return errors.Join(err, fmt.Errorf("there is no patch for %d of the findings that were asked for", len(unpatched)))
	}
	return err
}

func headline(finding result.Finding) string {
	words := []string{finding.ID, finding.Check, string(finding.Application)}
	if finding.Resource != nil {
		words = append(words, finding.Resource.Kind+"/"+finding.Resource.Name)
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}
