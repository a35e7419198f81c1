package report_test

import (
	"encoding/json"
	"encoding/xml"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
	"github.com/driftaudit/driftaudit/report"
)

func TestWrite(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "out")
	in := func(names ...string) (paths []string) {
		for _, name := range names {
			paths = append(paths, filepath.Join(dir, name))
		}
		return paths
	}
	equal(t, "by default", must(report.Write(dir, run(0), nil))(t), in("report.json", "report.html", "report.xlsx"))
	must(report.Write(dir, story(t), append(report.Formats(), report.JSON)))(t)
	all := in("report.html", "report.json", "report.junit.xml", "report.md", "report.prom", "report.sarif", "report.xlsx")
	equal(t, "files", must(filepath.Glob(filepath.Join(dir, "*")))(t), all)
	page := must(os.ReadFile(all[0]))(t)

	unwritable := story(t)
	unwritable.Findings[0].Fields[0].Live = json.RawMessage("{")
	_, err := report.Write(dir, unwritable, nil)
	wantError(t, err, "report.json")
	equal(t, "files after a failure", must(filepath.Glob(filepath.Join(dir, "*")))(t), all)
	equal(t, "the page after a failure of another format", must(os.ReadFile(all[0]))(t), page)

	_, err = report.Write(dir, run(0), []report.Format{"pdf"})
	wantError(t, err, `"pdf" is no report format: use json, html, xlsx, sarif`)
	_, err = report.Write(all[0], run(0), nil)
	wantError(t, err, "create the folder")
}

func TestEveryFormatTakesAnEmptyResult(t *testing.T) {
	for _, format := range report.Formats() {
		if len(encode(t, &result.Result{}, format)) == 0 || format.ContentType() == "" {
			t.Errorf("%s is empty", format)
		}
	}
}

func TestTextFormats(t *testing.T) {
	for _, format := range []report.Format{report.Markdown, report.Metrics} {
		golden(t, filepath.Join("testdata", format.FileName()), encode(t, story(t), format))
	}
	plain := summary(t, story(t), report.SummaryOptions{Width: 80})
	golden(t, "testdata/summary.txt", []byte(plain))
	colored := summary(t, story(t), report.SummaryOptions{Width: 80, Color: true})
	equal(t, "has colour", strings.Contains(colored, "\x1b[1;31m  CRITICAL"), true)
	equal(t, "without its colours", regexp.MustCompile("\x1b\\[[0-9;]+m").ReplaceAllString(colored, ""), plain)
}

type junitReport struct {
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
	Cases    []struct {
		Class   string `xml:"classname,attr"`
		Failure string `xml:"failure"`
	} `xml:"testsuite>testcase"`
}

func readJUnit(t *testing.T, res *result.Result) (junit junitReport) {
	t.Helper()
	equal(t, "JUnit", xml.Unmarshal(encode(t, res, report.JUnit), &junit), nil)
	return junit
}

func TestJUnit(t *testing.T) {
	res := story(t)
	junit := readJUnit(t, res)
	equal(t, "failures", junit.Failures, res.Totals.Open.AtLeast(result.Low))
	equal(t, "errors", junit.Errors, res.Totals.Gaps)
	equal(t, "skipped: one waived, one excluded", junit.Skipped, 2)
	equal(t, "a clean Application passes", len(readJUnit(t, run(0)).Cases), 2)
	res.Run.Incomplete = "timed out"
	equal(t, "errors of an incomplete run", readJUnit(t, res).Errors, res.Totals.Gaps+1)
}

type sarifResult struct {
	Level, BaselineState string
	Message              struct{ Text string }
	PartialFingerprints  map[string]string
	Suppressions         []struct{ Justification string }
	Locations            []struct {
		PhysicalLocation struct{ ArtifactLocation struct{ URI string } }
	}
}

func readSARIF(t *testing.T, res *result.Result) map[string]sarifResult {
	t.Helper()
	var log struct {
		Runs []struct{ Results []sarifResult }
	}
	equal(t, "SARIF", json.Unmarshal(encode(t, res, report.SARIF), &log), nil)
	byID := map[string]sarifResult{}
	for _, entry := range log.Runs[0].Results {
		byID[entry.PartialFingerprints["driftauditId/v1"]] = entry
	}
	return byID
}

func TestSARIF(t *testing.T) {
	results := readSARIF(t, story(t))
	for id, want := range map[string]string{
		"grown": "error updated apps/ledger", "secret": "warning new apps/ledger", "scaled": "note new apps/search",
		"unseen": "error unchanged apps/billing", "lapsed": "warning unchanged argocd/vault", "rule": "warning new argocd-cm",
	} {
		got := results[id]
		equal(t, id, got.Level+" "+got.BaselineState+" "+got.Locations[0].PhysicalLocation.ArtifactLocation.URI, want)
	}
	equal(t, "results: all but the resolved one", len(results), 10)
	equal(t, "suppression", results["waived"].Suppressions[0].Justification,
		"Needed during the migration (approved by platform-lead@example.com, until 2030-01-21)")
}

func TestMasksReadAsMasked(t *testing.T) {
	secret := kube.Content{"kind": "Secret", "data": map[string]any{"token": "aHVudGVyMg=="}}
	mask.New(nil).Object(secret)
	res := story(t)
	res.Findings[0].Fields[0].Live = must(json.Marshal(secret["data"]))(t)
	res.Findings[0].Summary = "The token is " + secret["data"].(map[string]any)["token"].(string)
	for name, text := range map[string]string{
		"HTML": string(encode(t, res, report.HTML)), "JUnit": string(encode(t, res, report.JUnit)),
		"XLSX": strings.Join(must(openWorkbook(t, res).GetRows("Findings"))(t)[1], " "),
	} {
		if mask.Masked(text) || !strings.Contains(text, "‹masked ") {
			t.Errorf("%s shows a mask as if it were the value", name)
		}
	}
}
