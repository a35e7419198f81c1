package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/driftaudit/driftaudit/audit"
	"github.com/driftaudit/driftaudit/report/mail"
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
	j, jobErr := newJob(ctx, cfg, term)
	if err := errors.Join(optionsErr, jobErr); err != nil {
		return usage(err)
	}
	limited, cancel := cfg.limited(ctx)
	defer cancel()
	diagnoses := append(audit.Diagnose(limited, options), j.diagnoseDelivery(ctx)...)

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

func (j *job) diagnoseDelivery(ctx context.Context) []audit.Diagnosis {
	var diagnoses []audit.Diagnosis
	try := func(probe func(context.Context) error, diagnosis audit.Diagnosis) {
		ctx, cancel := context.WithTimeout(ctx, time.Minute)
		defer cancel()
		if err := probe(ctx); err != nil {
			diagnosis.Outcome, diagnosis.Message = audit.OutcomeFailure, err.Error()
		} else {
			diagnosis.Outcome, diagnosis.Fix = audit.OutcomeOK, ""
		}
		diagnoses = append(diagnoses, diagnosis)
	}
	if j.archive != nil {
		try(j.archive.Probe, audit.Diagnosis{
			Subject: "archive at " + j.archive.Location(), Message: "it can be listed, written and read",
			Fix: "Check the location, and let the job list, read and create files there.",
		})
	}
	if j.cfg.Mail.Enabled() && !j.cfg.mailDryRun {
		try(func(ctx context.Context) error { return mail.Probe(ctx, j.cfg.Mail) }, audit.Diagnosis{
			Subject: "mail", Message: "the server " + j.cfg.Mail.SMTP.Host + " accepts the connection",
			Fix: "Check host, port, tls and username under mail.smtp, and the password.",
		})
	}
	return diagnoses
}

func printDiagnosis(w io.Writer, d audit.Diagnosis) {
	const indent = "\n         "
	text := fmt.Sprintf("%-8s %s: %s", d.Outcome, safe(d.Subject), safe(d.Message))
	if d.Fix != "" {
		text += "\n" + safe(strings.TrimRight(d.Fix, "\n"))
	}
	fmt.Fprintln(w, strings.ReplaceAll(text, "\n", indent))
}
