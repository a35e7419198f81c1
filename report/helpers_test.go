package report_test

import (
	"bytes"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report"
	"github.com/driftaudit/driftaudit/report/internal/sample"
)

var update = flag.Bool("update", false, "rewrite the JSON Schema and the golden files")

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func review(t testing.TB, res, baseline *result.Result, waivers ...result.Waiver) *result.Result {
	t.Helper()
	return must(report.Review(res, report.ReviewOptions{Baseline: baseline, Waivers: waivers}))(t)
}

// story is the second of sample.Story's runs, reviewed.
func story(t testing.TB) *result.Result {
	t.Helper()
	first, second, waivers := sample.Story()
	return review(t, second, review(t, first, nil, waivers...), waivers...)
}

// fleet is the last of three weekly runs.
func fleet(t testing.TB, applications, findings int) *result.Result {
	t.Helper()
	var res *result.Result
	for week := range 3 {
		res = review(t, sample.Fleet(week, applications, findings), res)
	}
	return res
}

func encode(t testing.TB, res *result.Result, format report.Format) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := report.Encode(&out, res, format); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// stored gives a result as the next run would read it.
func stored(t testing.TB, res *result.Result) *result.Result {
	t.Helper()
	return must(report.ReadJSON(bytes.NewReader(encode(t, res, report.JSON))))(t)
}

func summary(t testing.TB, res *result.Result, options report.SummaryOptions) string {
	t.Helper()
	var out bytes.Buffer
	if err := report.WriteSummary(&out, res, options); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func ids(findings []result.Finding) []string {
	var all []string
	for _, finding := range findings {
		all = append(all, finding.ID)
	}
	return all
}

func find(t testing.TB, findings []result.Finding, id string) result.Finding {
	t.Helper()
	for _, finding := range findings {
		if finding.ID == id {
			return finding
		}
	}
	t.Fatalf("no finding %q among %q", id, ids(findings))
	return result.Finding{}
}

func saveFile(t testing.TB, path string, content []byte) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, content, 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func golden(t *testing.T, path string, got []byte) {
	t.Helper()
	if *update {
		saveFile(t, path, got)
	}
	equal(t, path+" is stale: run make generate", string(got), string(must(os.ReadFile(path))(t)))
}

func wantError(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("the error is %v, want one with %q", err, text)
	}
}

func wantErrorIs(t testing.TB, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("the error is %v, want %v", err, want)
	}
}
