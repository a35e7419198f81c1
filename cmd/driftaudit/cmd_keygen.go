package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/driftaudit/driftaudit/report/archive"
)

type keygenOptions struct {
	signingKey, publicKey string
}

func newKeygenCommand(term *terminal) *cobra.Command {
	var opts keygenOptions
	cmd := &cobra.Command{
		Use:   "keygen",
		Short: "Make an Ed25519 key pair for signing the archive",
		Long:  "Make an Ed25519 key pair as two PEM files. No file is overwritten.",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return runKeygen(opts, term) },
	}
	cmd.Flags().StringVar(&opts.signingKey, "signing-key", "driftaudit.key", "write the private key to `FILE`")
	cmd.Flags().StringVar(&opts.publicKey, "public-key", "driftaudit.pub", "write the public key to `FILE`")
	return cmd
}

func runKeygen(opts keygenOptions, term *terminal) error {
	id, err := archive.GenerateKey(opts.signingKey, opts.publicKey)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(term.stdout, "Made the key %s.\n  %s signs: keep it secret, and give it to `run --signing-key`.\n"+
		"  %s verifies: keep it apart from the archive, and give it to `verify --public-key`.\n", id, opts.signingKey, opts.publicKey)
	return err
}
