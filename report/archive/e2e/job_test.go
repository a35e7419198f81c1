// These tests put real audits of the recordings into an archive and a mail. They are a package of their own so that
// the archive's tests, which start their own binary many times, need not link the audit.
package e2e

import (
	"io"
	"testing"
	"time"

	"github.com/driftaudit/driftaudit/audit"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/gitsource"
	"github.com/driftaudit/driftaudit/internal/recording"
	"github.com/driftaudit/driftaudit/internal/testsmtp"
	"github.com/driftaudit/driftaudit/report"
	"github.com/driftaudit/driftaudit/report/archive"
	"github.com/driftaudit/driftaudit/report/mail"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func gather(t *testing.T, snapshot, sources string) *audit.Inputs {
	t.Helper()
	inputs, err := audit.Gather(t.Context(), audit.Options{
		Access:      audit.Access{Snapshots: []string{snapshot}},
		Git:         gitsource.Options{RepoMap: []gitsource.Mapping{{Prefix: recording.Origin, Target: sources}}},
		KubeVersion: recording.KubeVersion, ToolVersion: "test",
	})
	check(t, err)
	return inputs
}

// addRun judges, reviews and archives, as the job does, and gives what its mail needs.
func addRun(t *testing.T, to *archive.Archive, inputs *audit.Inputs, started time.Time, waivers ...result.Waiver) mail.Options {
	t.Helper()
	judged, err := inputs.Judge()
	check(t, err)
	baseline, earlier, err := to.Baseline(t.Context())
	check(t, err)
	res, err := report.Review(judged, report.ReviewOptions{Baseline: earlier, Waivers: waivers})
	check(t, err)
	entry := archive.Entry{
		Result: res, Baseline: baseline, Started: started, Finished: started, Schedule: archive.Schedule{Cron: "0 6 * * *"},
		Files: []archive.File{{Name: archive.Inputs, Write: inputs.Write}},
	}
	for _, format := range report.DefaultFormats() {
		entry.Files = append(entry.Files, archive.File{Name: format.FileName(), Write: func(w io.Writer) error { return report.Encode(w, res, format) }})
	}
	run, err := to.Add(t.Context(), entry)
	check(t, err)
	return mail.Options{Result: res, Archive: to, Run: run, Now: started}
}

func send(t *testing.T, options mail.Options, routes ...mail.Route) []testsmtp.Message {
	t.Helper()
	server := testsmtp.Start(t, testsmtp.Options{})
	_, err := mail.Send(t.Context(), mail.Config{
		From: "driftaudit@example.com", To: []string{"platform-lead@example.com"}, Routes: routes,
		SMTP: mail.SMTP{Host: testsmtp.Host, Port: server.Port, CAFile: server.CAFile, Username: testsmtp.Username, PasswordFile: server.PasswordFile},
	}, options)
	check(t, err)
	return server.Take(t)
}
