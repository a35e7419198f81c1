package mail_test

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/testsmtp"
	"github.com/driftaudit/driftaudit/report"
	"github.com/driftaudit/driftaudit/report/archive"
	"github.com/driftaudit/driftaudit/report/mail"
)

const (
	lead      = "platform-lead@example.com"
	shopTeam  = "shop-team@example.com"
	onMondays = "0 6 * * 1"
)

var (
	errCluster = errors.New("the cluster of team ledger did not answer")
	shopRoute  = mail.Route{Name: "shop", To: []string{shopTeam}, Teams: []string{"shop"}}
)

// day gives the time of the daily run on the nth of June. The first is a Monday.
func day(n int) time.Time { return time.Date(2026, time.June, n, 6, 0, 4, 0, time.UTC) }

// finding belongs to the team, and to its one Application, whose name begins id.
func finding(id string, severity result.Severity) result.Finding {
	team, _, _ := strings.Cut(id, "-")
	return result.Finding{
		ID: id, Check: "unmanaged-field", Category: result.SilentDrift, Severity: severity,
		Application: result.ApplicationID("argocd/" + team), Cluster: "prod", Team: team, Writer: "kubectl-edit",
		Resource: &result.Resource{Group: "apps", Kind: "Deployment", Namespace: team, Name: "web"},
		Summary:  "Summary of " + id, Cause: "Cause of " + id, Fix: result.Fix{Text: "Fix " + id},
		Fields: []result.Field{{Path: "data." + id, Desired: []byte("2"), Live: []byte("7")}},
	}
}

// resultAt has a high finding for each id.
func resultAt(when time.Time, ids ...string) *result.Result {
	res := &result.Result{SchemaVersion: result.SchemaVersion, Run: result.Run{Time: when, Started: when, Finished: when}}
	for _, team := range []string{"shop", "ledger"} {
		res.Applications = append(res.Applications, result.Application{
			ID: result.ApplicationID("argocd/" + team), Cluster: "prod", Namespace: team, Team: team, Coverage: result.Audited,
		})
	}
	for _, id := range ids {
		res.Findings = append(res.Findings, finding(id, result.High))
	}
	return res
}

// fixture is a job that audits daily and mails weekly, with its archive and its mail server.
type fixture struct {
	t       *testing.T
	server  *testsmtp.Server
	config  mail.Config
	archive *archive.Archive
	audits  archive.Schedule
	waivers []result.Waiver
	// run is the newest.
	run *archive.Run
}

func newFixture(t *testing.T, options testsmtp.Options) *fixture {
	t.Helper()
	t.Parallel()
	f := &fixture{t: t, server: testsmtp.Start(t, options), audits: archive.Schedule{Cron: "0 6 * * *"}}
	f.config = mail.Config{From: "Drift audit <driftaudit@example.com>", To: []string{lead}, Schedule: onMondays, SMTP: smtpFor(f.server)}
	var err error
	f.archive, err = archive.Open(t.Context(), archive.Config{Location: t.TempDir()}, nil)
	f.check(err)
	return f
}

func smtpFor(server *testsmtp.Server) mail.SMTP {
	return mail.SMTP{
		Host: testsmtp.Host, Port: server.Port, CAFile: server.CAFile, Username: testsmtp.Username, PasswordFile: server.PasswordFile, Attempts: 1,
	}
}

func (f *fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

// archived reviews and archives a result, and gives what Send needs.
func (f *fixture) archived(res *result.Result) mail.Options {
	f.t.Helper()
	baseline, earlier, err := f.archive.Baseline(f.t.Context())
	f.check(err)
	res, err = report.Review(res, report.ReviewOptions{Baseline: earlier, Waivers: f.waivers})
	f.check(err)
	f.run, err = f.archive.Add(f.t.Context(), archive.Entry{Result: res, Baseline: baseline, Schedule: f.audits, Files: []archive.File{
		{Name: archive.ReportJSON, Write: func(w io.Writer) error { return report.Encode(w, res, report.JSON) }},
		{Name: archive.ReportHTML, Write: func(io.Writer) error { return nil }},
	}})
	f.check(err)
	return mail.Options{Result: res, Archive: f.archive, Run: f.run, Now: res.Run.Time}
}

func (f *fixture) failed(when time.Time) mail.Options {
	f.t.Helper()
	var err error
	f.run, err = f.archive.Add(f.t.Context(), archive.Entry{Failure: errCluster, Started: when, Finished: when, Schedule: f.audits})
	f.check(err)
	return mail.Options{Failure: errCluster, Archive: f.archive, Run: f.run, Now: when}
}

func (f *fixture) send(options mail.Options) error {
	_, err := mail.Send(f.t.Context(), f.config, options)
	return err
}

// wantMail sends, and compares the subjects of what arrives.
func (f *fixture) wantMail(options mail.Options, subjects ...string) []testsmtp.Message {
	f.t.Helper()
	f.check(f.send(options))
	return f.wantArrived(subjects...)
}

func (f *fixture) wantArrived(subjects ...string) []testsmtp.Message {
	f.t.Helper()
	messages := f.server.Take(f.t)
	var got []string
	for _, message := range messages {
		got = append(got, message.Subject)
	}
	if !slices.Equal(got, subjects) {
		f.t.Fatalf("subjects: %s", cmp.Diff(subjects, got))
	}
	return messages
}

// wantInOrder looks for each phrase after the one before, in both parts, whatever their line breaks and case.
func wantInOrder(t *testing.T, message testsmtp.Message, phrases ...string) {
	t.Helper()
	for _, part := range []string{message.Text, message.HTML} {
		rest := strings.ToLower(strings.Join(strings.Fields(part), " "))
		for _, phrase := range phrases {
			var found bool
			if _, rest, found = strings.Cut(rest, strings.ToLower(phrase)); !found {
				t.Fatalf("%q is missing or out of order in:\n%s", phrase, part)
			}
		}
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got the error %v, want one with %q", err, want)
	}
}
