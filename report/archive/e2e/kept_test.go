package e2e

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/driftaudit/driftaudit/audit"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/archive"
)

// Each folder in testdata is an archive that a release wrote, with its public key. They are never written again: if
// one of these tests fails, so does the evidence that users have kept.
func forEachKeptArchive(t *testing.T, test func(t *testing.T, dir string)) {
	keys, err := filepath.Glob("testdata/*/key.pub")
	if check(t, err); len(keys) == 0 {
		t.Fatal("no archive is kept")
	}
	for _, key := range keys {
		t.Run(filepath.Base(filepath.Dir(key)), func(t *testing.T) { test(t, filepath.Dir(key)) })
	}
}

func openKept(t *testing.T, dir string) (*archive.Archive, archive.VerifyOptions) {
	t.Helper()
	kept, err := archive.Open(t.Context(), archive.Config{Location: dir}, nil)
	check(t, err)
	keys, err := archive.ReadPublicKeys(filepath.Join(dir, "key.pub"))
	check(t, err)
	return kept, archive.VerifyOptions{PublicKeys: keys}
}

func TestKeptArchivesVerify(t *testing.T) {
	forEachKeptArchive(t, func(t *testing.T, dir string) {
		kept, trust := openKept(t, dir)
		v, err := kept.Verify(t.Context(), trust)
		check(t, err)
		if len(v.Problems)+len(v.Notes) > 0 || v.Runs != 3 || v.Receipts != 1 || !slices.Equal(v.Retired, []int{1}) || !slices.Equal(v.Failed, []int{2}) {
			t.Errorf("Verify says %+v", v)
		}
		var page strings.Builder
		check(t, kept.WriteIndex(t.Context(), &page, archive.IndexOptions{Verify: trust}))
		if !strings.Contains(page.String(), "argocd/ledger") {
			t.Error("the index lacks its findings")
		}
	})
}

// gist is what later checks must still find in the same inputs, however they word it.
func gist(res *result.Result) (lines []string) {
	for _, application := range res.Applications {
		lines = append(lines, string(application.ID)+" "+string(application.Coverage))
	}
	for _, finding := range res.Findings {
		if finding.Severity != result.Info {
			lines = append(lines, string(finding.Application)+" "+finding.Check+" "+finding.ID)
		}
	}
	slices.Sort(lines)
	return lines
}

func TestKeptArchivesReadAndReplay(t *testing.T) {
	forEachKeptArchive(t, func(t *testing.T, dir string) {
		run, err := archive.OpenRun(t.Context(), dir)
		check(t, err)
		archived, err := run.Result(t.Context())
		check(t, err)
		if totals := archived.Totals; totals != run.Manifest.Audit.Totals || totals.Open.AtLeast(result.Low) == 0 || totals.Waived.AtLeast(result.Low) == 0 {
			t.Errorf("report.json has the totals %+v, and the manifest %+v", totals, run.Manifest.Audit.Totals)
		}
		for _, name := range []string{archive.ReportHTML, archive.ReportXLSX} {
			check(t, run.Read(t.Context(), name, func(r io.Reader) error {
				content, err := io.ReadAll(r)
				if !bytes.Contains(bytes.Join(layers(t, content), nil), []byte(archived.Findings[0].ID)) {
					t.Errorf("%s is not the report", name)
				}
				return err
			}))
		}

		var inputs *audit.Inputs
		check(t, run.Read(t.Context(), run.InputFiles()[0], func(r io.Reader) (err error) {
			inputs, err = audit.ReadInputs(r)
			return err
		}))
		replayed, err := inputs.Judge()
		check(t, err)
		if diff := cmp.Diff(gist(archived), gist(replayed)); diff != "" {
			t.Error(diff)
		}
	})
}

func TestKeptArchivesTakeAnotherRun(t *testing.T) {
	forEachKeptArchive(t, func(t *testing.T, dir string) {
		copied := t.TempDir()
		check(t, os.CopyFS(copied, os.DirFS(dir)))
		kept, _ := openKept(t, copied)
		next := addRun(t, kept, gatherFew(t), keptStart.AddDate(0, 0, 11))
		if totals := next.Result.Totals; next.Run.Manifest.Baseline != 3 || totals.New.AtLeast(result.Low)+totals.Resolved.AtLeast(result.Low) > 0 {
			t.Errorf("against run %d, the same cluster has the totals %+v", next.Run.Manifest.Baseline, totals)
		}
		v, err := kept.Verify(t.Context(), archive.VerifyOptions{})
		if check(t, err); len(v.Problems) > 0 || v.Runs != 4 {
			t.Errorf("Verify says %+v", v)
		}
	})
}
