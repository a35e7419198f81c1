package job

import (
	"context"
	"time"

	"github.com/driftaudit/driftaudit/audit"
	"github.com/driftaudit/driftaudit/report/mail"
)

// Diagnose tries the archive and the mail server. It stores no run and sends no mail.
func (j *Job) Diagnose(ctx context.Context) []audit.Diagnosis {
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
	if j.opts.Archive != nil {
		try(j.opts.Archive.Probe, audit.Diagnosis{
			Subject: "archive at " + j.opts.Archive.Location(), Message: "it can be listed, written and read",
			Fix: "Check the location, and let the job list, read and create files there.",
		})
	}
	if j.opts.Mail.Enabled() && !j.opts.MailDryRun {
		try(func(ctx context.Context) error { return mail.Probe(ctx, j.opts.Mail) }, audit.Diagnosis{
			Subject: "mail", Message: "the server " + j.opts.Mail.SMTP.Host + " accepts the connection",
			Fix: "Check host, port, tls and username under mail.smtp, and the password.",
		})
	}
	return diagnoses
}
