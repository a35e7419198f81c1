package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/driftaudit/driftaudit/report/archive"
)

// trustOptions says whose signatures and which digests an archive is held to.
type trustOptions struct {
	publicKeys []string
	signedFrom int
	digests    []string
}

func (o *trustOptions) addFlags(f *pflag.FlagSet) {
	f.StringArrayVar(&o.publicKeys, "public-key", nil, "require signatures by the key in `FILE`; repeat it for each key that has signed")
	f.IntVar(&o.signedFrom, "signed-from", 0, "runs before number `N` may be unsigned")
	f.StringArrayVar(&o.digests, "digest", nil, "require a run with this manifest `DIGEST`, as from a mail; repeatable")
}

func (o *trustOptions) open(ctx context.Context, term *terminal, location string) (*archive.Archive, archive.VerifyOptions, error) {
	keys, keysErr := archive.ReadPublicKeys(o.publicKeys...)
	opened, err := archive.Open(ctx, archive.Config{Location: location}, term.log)
	options := archive.VerifyOptions{PublicKeys: keys, SignedFrom: o.signedFrom, Digests: o.digests}
	return opened, options, usage(errors.Join(about("--public-key", keysErr), err))
}

type verifyOptions struct {
	trustOptions
	output string
}

func newVerifyCommand(term *terminal) *cobra.Command {
	var opts verifyOptions
	cmd := &cobra.Command{
		Use:   "verify ARCHIVE",
		Short: "Check an archive's hashes, signatures and chain",
		Long: `Check every run of an archive, and name what was altered, added, removed or reordered. That exits 1.
Gaps in the schedule are reported, and do not change the exit code.`,
		Example: "  driftaudit verify s3://evidence/prod --public-key driftaudit.pub",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return runVerify(cmd.Context(), opts, term, args[0]) },
	}
	opts.addFlags(cmd.Flags())
	cmd.Flags().StringVarP(&opts.output, "output", "o", "text", "`FORMAT`: text or json")
	return cmd
}

func runVerify(ctx context.Context, opts verifyOptions, term *terminal, location string) error {
	if opts.output != "text" && opts.output != "json" {
		return usage(fmt.Errorf("--output: %q is no format: use text or json", opts.output))
	}
	opened, options, err := opts.open(ctx, term, location)
	if err != nil {
		return err
	}
	verification, err := opened.Verify(ctx, options)
	if err != nil {
		return err
	}
	if opts.output == "json" {
		err = indented(term.stdout).Encode(verification)
	} else {
		err = verification.WriteText(term.stdout)
	}
	if err == nil && len(verification.Problems) > 0 {
		return errors.New("the archive does not verify")
	}
	return err
}
