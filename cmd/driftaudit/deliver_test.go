package main

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/testsmtp"
)

const fewApplications = "--application=argocd/{ledger,tracing,mesh-base}"

func TestRunVerifyReplayIndex(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.run(0, "keygen")
	contains(t, w.run(1, "keygen"), "driftaudit.key")
	w.write("waivers.yaml", waiver("argocd/mesh-base", "2099-01-01"))
	run := onRecording("run", fewApplications, "--archive=archive", "--signing-key=driftaudit.key", "--waivers=waivers.yaml")
	w.run(0, run...)
	// Within one second, the folders' names do not sort by number.
	logged := regexp.MustCompile(`run=2 location=(\S+)`).FindStringSubmatch(w.run(0, run...))
	if logged == nil {
		t.Fatal("the second run did not say where it was archived")
	}
	second := logged[1]
	equal(t, "the archived report", w.read(second+"/report.json"), w.read("out/report.json"))
	equal(t, "the archived waivers", w.read(second+"/waivers.yaml"), w.read("waivers.yaml"))
	contains(t, w.read(second+"/config.yaml"), "signingKeyFile: driftaudit.key")

	w.run(0, "verify", "archive", "--public-key=driftaudit.pub")
	w.run(0, "keygen", "--signing-key=other.key", "--public-key=other.pub")
	w.run(1, "verify", "archive", "--public-key=other.pub")

	contains(t, w.run(0, "replay", "archive/runs/2", "--out=replayed"), "The findings equal those archived in run 2")
	equal(t, "the replayed report", w.read("replayed/report.json"), w.read("out/report.json"))

	w.run(0, "index", "archive", "--public-key=driftaudit.pub")
	contains(t, w.read("index.html"), `href="`+filepath.ToSlash(second)+`/report.html"`, "argocd/ledger")

	must(t, os.Remove(w.path(second+"/inputs.jsonl.gz")))
	w.write(second+"/inputs.jsonl.gz", "altered")
	contains(t, w.run(1, "verify", "archive", "-o", "json"), "inputs.jsonl.gz", "does not verify")
	contains(t, w.run(1, "replay", second), "inputs.jsonl.gz")
}

func waiver(application, expires string) string {
	return fmt.Sprintf(`- {check: unmanaged-field, application: %q, fields: ["metadata.labels*"], severity: medium,
   reason: agreed, approver: platform-lead@example.com, expires: %s}`, application, expires)
}

func TestReplayNamesWhatDiffers(t *testing.T) {
	t.Parallel()
	judged := func(coverage result.Coverage, findings ...result.Finding) *result.Result {
		return &result.Result{Applications: []result.Application{{ID: "argocd/a", Coverage: coverage}}, Findings: findings}
	}
	aged := result.Finding{ID: "4", Lifecycle: result.Lifecycle{Status: result.Ongoing}}
	equal(t, "differences", compareResults(
		judged(result.Audited, result.Finding{ID: "1"}, result.Finding{ID: "2", Severity: result.Low}, aged),
		judged(result.Partial, result.Finding{ID: "3"}, result.Finding{ID: "2", Severity: result.High}, result.Finding{ID: "4"}),
	), []string{"changed: coverage of argocd/a", "only archived: finding 1", "changed: finding 2", "only replayed: finding 3"})
}

func TestWeeklyMailSurvivesARefusalAndIsSentOnce(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	var full atomic.Bool
	inbox := w.mailTo(testsmtp.Options{Refuse: func(command, _ string) error {
		if command == "RCPT" && full.Load() {
			return testsmtp.Reply(552, "mailbox full")
		}
		return nil
	}}, "  schedule: '@yearly'\narchive: {location: archive}\n")
	run := onRecording("run", fewApplications, "--config=config.yaml")

	w.run(0, append(run, "--mail-dry-run")...)
	contains(t, testsmtp.Parse(t, []byte(w.read("out/all.eml"))).Text, "argocd/tracing")

	// Not being done outranks the gate.
	full.Store(true)
	contains(t, w.run(1, append(run, "--fail-on=low")...), "mailbox full")
	equal(t, "archived runs", len(w.archivedReports()), 2)
	equal(t, "mails", len(inbox.Take(t)), 0)

	full.Store(false)
	w.run(0, run...)
	message := onlyMail(t, inbox)
	contains(t, message.Subject, "1 high")
	contains(t, fmt.Sprint(slices.Collect(maps.Keys(message.Attachments))), ".html", ".xlsx")
	if !message.Encrypted || message.User != testsmtp.Username {
		t.Errorf("encrypted: %v, logged in as %q", message.Encrypted, message.User)
	}
	w.run(0, "verify", "archive", "--digest", digestIn(t, message.Text))

	w.run(0, run...)
	equal(t, "further mails", len(inbox.Take(t)), 0)
}

func digestIn(t *testing.T, text string) string {
	t.Helper()
	digest := regexp.MustCompile(`[0-9a-f]{64}`).FindString(text)
	if digest == "" {
		t.Fatalf("no digest in:\n%s", text)
	}
	return digest
}

func TestFailedAuditIsArchivedMailedAndPushed(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	inbox := w.mailTo(testsmtp.Options{}, "archive: {location: archive}\n")
	pushed := make(chan string, 1)
	gateway := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		pushed <- r.URL.Path + " " + string(body)
	}))
	defer gateway.Close()
	w.write("cut.json", `{"apiVersion": "v1", "kind": "List", "items": [{"kind"`)

	output := w.run(1, "run", "--snapshot=cut.json", "--config=config.yaml", "--log-format=json", "--pushgateway="+gateway.URL)
	contains(t, fmt.Sprint(logRecords(t, output)), "archived", "cut.json")
	contains(t, onlyMail(t, inbox).Text, "cut.json")
	if push := <-pushed; !strings.Contains(push, "last_run_complete") || strings.Contains(push, "last_success") {
		t.Errorf("pushed %q", push)
	}
	w.run(0, "verify", "archive")
	contains(t, w.run(1, "replay", "archive/runs/1"), "nothing to replay")

	w.run(0, onRecording("run", fewApplications, "--pushgateway="+gateway.URL)...)
	contains(t, <-pushed, "/metrics/job/driftaudit", "driftaudit_last_success_timestamp_seconds")
}

func TestArchiveThatFailsLosesNoReportAndIsMailed(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	inbox := w.mailTo(testsmtp.Options{}, "archive: {location: archive}\n")
	w.write("archive/runs", "a file where the runs belong")
	w.run(1, onRecording("run", fewApplications, "--config=config.yaml")...)
	equal(t, "audited", w.result("out").Totals.Applications.Audited, 3)
	contains(t, onlyMail(t, inbox).Text, "archiv")
}

func TestARunThatCannotBeArchivedIsStillOnRecord(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	run := onRecording("run", fewApplications, "--archive=archive")

	w.write("archive", "a file where the archive belongs")
	contains(t, w.run(1, run...), "the next run adds one from a note")
	must(t, os.Remove(w.path("archive")))

	// Now only the run's own files cannot be stored.
	w.write("archive/runs", "a file where the runs belong")
	contains(t, w.run(1, run...), "archived as a failed run")
	contains(t, w.read("archive/chain/000001.json"), "recorded later", "where a folder is needed")
	contains(t, w.read("archive/chain/000002.json"), "archiving the run", "verdict was: 1 high")

	must(t, os.Remove(w.path("archive/runs")))
	contains(t, w.run(0, run...), "run=3")
	w.run(0, "verify", "archive")
}
