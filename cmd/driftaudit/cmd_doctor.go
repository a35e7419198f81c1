package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/driftaudit/driftaudit/audit"
)

func newDoctorCommand(term *terminal) *cobra.Command {
	return configured(&cobra.Command{
		Use:   "doctor",
		Short: "Try each permission, cluster, repository, the archive and the mail server",
		Long: `Try all that "run" needs, with the same flags and config, and say what to fix. It audits nothing and sends no mail.
It exits 1 if anything failed. A warning means that the audit would run, with gaps.`,
		Args: cobra.NoArgs,
	}, term, func(ctx context.Context, cfg *config, _ []string) error { return runDoctor(ctx, cfg, term) },
		(*config).auditFlags, (*config).gateFlags)
}

func runDoctor(ctx context.Context, cfg *config, term *terminal) error {
	options, optionsErr := cfg.auditOptions(term)
	j, jobErr := cfg.newJob(ctx, term)
	if err := errors.Join(optionsErr, jobErr); err != nil {
		return usage(err)
	}
	limited, cancel := cfg.limited(ctx)
	defer cancel()
	diagnoses := append(audit.Diagnose(limited, options), j.Diagnose(ctx)...)

	counts := map[audit.Outcome]int{}
	for _, diagnosis := range diagnoses {
		counts[diagnosis.Outcome]++
		printDiagnosis(term.stdout, diagnosis)
	}
	_, err := fmt.Fprintf(term.stdout, "\n%d ok, %d with a warning, %d failed\n",
		counts[audit.OutcomeOK], counts[audit.OutcomeWarning], counts[audit.OutcomeFailure])
	if counts[audit.OutcomeFailure] > 0 {
		return errors.New("the job cannot do all of its work: see the failures above")
	}
	return err
}

func printDiagnosis(w io.Writer, d audit.Diagnosis) {
	const indent = "\n         "
	text := fmt.Sprintf("%-8s %s: %s", d.Outcome, safe(d.Subject), safe(d.Message))
	if d.Fix != "" {
		text += "\n" + safe(strings.TrimRight(d.Fix, "\n"))
	}
	fmt.Fprintln(w, strings.ReplaceAll(text, "\n", indent))
}
