package archive

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/store"
	"github.com/driftaudit/driftaudit/internal/tests3"
	"github.com/driftaudit/driftaudit/report"
)

func TestMain(m *testing.M) {
	if job := os.Getenv(doomedJobVariable); job != "" {
		runDoomedJob(job)
		return
	}
	defer tests3.Stop()
	m.Run()
}

var daily = Schedule{Cron: "0 6 * * *"}

// day gives the time of the daily run on the nth of June.
func day(n int) time.Time { return time.Date(2026, time.June, n, 6, 0, 4, 0, time.UTC) }

// onEachStorage runs a test on an empty archive in a folder, and on one in S3.
func onEachStorage(t *testing.T, test func(*testing.T, *fixture)) {
	t.Helper()
	t.Parallel()
	t.Run("folder", func(t *testing.T) { test(t, inFolder(t)) })
	t.Run("s3", func(t *testing.T) { test(t, newFixture(t, tests3.Shared(t).URL())) })
}

// fixture is an archive with a signing key.
type fixture struct {
	*Archive
	t          *testing.T
	config     Config
	publicFile string
	keys       []ed25519.PublicKey
}

func inFolder(t *testing.T) *fixture { return newFixture(t, filepath.Join(t.TempDir(), "archive")) }

func newFixture(t *testing.T, location string) *fixture {
	t.Helper()
	f := &fixture{t: t, config: Config{Location: location}}
	f.newKey()
	return f
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

// newKey signs with another key from now on, and trusts it beside the earlier ones.
func (f *fixture) newKey() {
	dir := f.t.TempDir()
	f.config.SigningKeyFile, f.publicFile = filepath.Join(dir, "key"), filepath.Join(dir, "key.pub")
	must(GenerateKey(f.config.SigningKeyFile, f.publicFile))(f.t)
	f.keys = append(f.keys, must(ReadPublicKeys(f.publicFile))(f.t)...)
	f.reopen()
}

func (f *fixture) reopen() { f.Archive = must(Open(f.t.Context(), f.config, nil))(f.t) }

// url gives the address of something in the archive, with a bucket's parameters.
func (f *fixture) url(key string) string {
	base, query, _ := strings.Cut(f.config.Location, "?")
	return strings.TrimSuffix(base+"/"+key+"?"+query, "?")
}

func resultAt(when time.Time, findings ...string) *result.Result {
	shop := result.Source{RepoURL: "https://git.example.com/shop.git", Path: "shop", Revision: "4f2a9c1", Renderer: "kustomize v5"}
	res := &result.Result{
		SchemaVersion: result.SchemaVersion,
		Run: result.Run{
			Time: when, Started: when, Finished: when.Add(time.Minute), ToolVersion: "1.0.0", ArgoCD: result.ArgoCD{Version: "v3.5.0"},
			Clusters: []result.Cluster{{Name: "prod", UID: "uid-1", ReadBy: "system:serviceaccount:audit:driftaudit"}},
		},
		Applications: []result.Application{
			{ID: "argocd/shop", Coverage: result.Audited, Sources: []result.Source{shop}},
			{ID: "argocd/cart", Coverage: result.Audited, Sources: []result.Source{shop}},
			{ID: "argocd/lab", Coverage: result.Excluded, Reason: "not selected"},
		},
	}
	for _, id := range findings {
		res.Findings = append(res.Findings, result.Finding{
			ID: id, Check: "unmanaged-field", Severity: result.High, Application: "argocd/shop", Summary: "Drift " + id,
		})
	}
	return res
}

func textFile(name, content string) File { return File{name, store.Bytes([]byte(content))} }

func reportFile(res *result.Result, format report.Format) File {
	return File{format.FileName(), func(w io.Writer) error { return report.Encode(w, res, format) }}
}

// addReviewed does a job's part: it reviews a result against the archive's newest, and adds it.
func addReviewed(ctx context.Context, a *Archive, res *result.Result) (*Run, error) {
	baseline, earlier, err := a.Baseline(ctx)
	if err != nil {
		return nil, err
	}
	if res, err = report.Review(res, report.ReviewOptions{Baseline: earlier}); err != nil {
		return nil, err
	}
	return a.Add(ctx, Entry{Result: res, Baseline: baseline, Schedule: daily, Files: []File{
		reportFile(res, report.JSON),
		textFile(ReportHTML, "<p>The report of "+res.Run.Time.String()),
		textFile(Inputs, "The inputs of "+res.Run.Time.String()),
	}})
}

func (f *fixture) audit(n int, findings ...string) *Run {
	f.t.Helper()
	return must(addReviewed(f.t.Context(), f.Archive, resultAt(day(n), findings...)))(f.t)
}

func (f *fixture) fail(n int) *Run {
	f.t.Helper()
	entry := Entry{Failure: errors.New("the cluster did not answer"), Started: day(n), Finished: day(n), Schedule: daily}
	return must(f.Add(f.t.Context(), entry))(f.t)
}

func receiptFor(run *Run) Receipt {
	return Receipt{Route: "all", Topic: AuditReport, Sent: run.Manifest.Finished, Run: run.Manifest.Number, Digest: run.Digest}
}

func (f *fixture) verified() *Verification {
	f.t.Helper()
	return must(f.Verify(f.t.Context(), VerifyOptions{PublicKeys: f.keys, Now: day(1)}))(f.t)
}

func (f *fixture) wantIntact() *Verification {
	f.t.Helper()
	v := f.verified()
	if len(v.Problems) > 0 {
		f.t.Fatalf("the archive has problems:\n%s", textOf(f.t, v))
	}
	return v
}

func textOf(t *testing.T, v *Verification) string {
	var text strings.Builder
	check(t, v.WriteText(&text))
	return text.String()
}

func briefly(problems []Problem) []string {
	var lines []string
	for _, p := range problems {
		lines = append(lines, fmt.Sprintf("%d %s %s", p.Run, p.Kind, p.File))
	}
	return lines
}

func (f *fixture) list(dir string) []string { return must(f.store.List(f.t.Context(), dir))(f.t) }

func (f *fixture) read(key string) string { return string(must(f.readAll(f.t.Context(), key))(f.t)) }

func (f *fixture) remove(keys ...string) {
	for _, key := range keys {
		check(f.t, f.store.Delete(f.t.Context(), key))
	}
}

// put overwrites, as the archive itself never does.
func (f *fixture) put(key, content string) {
	f.remove(key)
	check(f.t, f.store.Create(f.t.Context(), key, store.Bytes([]byte(content))))
}
