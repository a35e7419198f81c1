package report_test

import (
	"bytes"
	"compress/gzip"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report"
	"github.com/driftaudit/driftaudit/report/internal/sample"
)

const approval = "reason: r, approver: a, expires: 2030-01-07"

func loadWaivers(t *testing.T, text string) ([]result.Waiver, error) {
	t.Helper()
	return report.LoadWaivers(saveFile(t, filepath.Join(t.TempDir(), "waivers.yaml"), []byte(text)))
}

func TestWhatAWaiverCovers(t *testing.T) {
	const env = "spec.template.spec.containers[ledger].env[SKIP_TLS_VERIFY]"
	two := sample.Finding("12e45678", "ledger", result.Medium, "metadata.labels.istio.io/tag", env)
	bare := result.Finding{ID: "bare", Check: "rule-invalid", Severity: result.Medium}
	const all = "severity: medium, fields: ['*']"
	for _, c := range []struct {
		finding result.Finding
		waived  bool
		waivers []string
	}{
		{two, true, []string{"id: 12e45678, severity: medium, fields: [metadata.labels.istio.io/tag, '" + env + "']"}},
		{two, true, []string{"id: 12e45678, severity: high, fields: ['metadata.labels.*', 'spec.*.env[*]']"}},
		{two, true, []string{"id: 12e45678, severity: medium, fields: metadata.*", "check: '*', severity: medium, fields: spec.*"}},
		{two, false, []string{"id: 12e45678, severity: medium, fields: metadata.*", "check: '*', severity: low, fields: spec.*"}},
		{two, false, []string{"id: 12e45678, severity: critical, fields: metadata.labels.*"}},
		{two, false, []string{"id: 12e45678, severity: critical"}},
		{two, false, []string{"id: 12e45678, severity: low, fields: '*'"}},
		{two, false, []string{"id: 12e45678, severity: medium, fields: [metadata, spec]"}},
		{two, false, []string{"id: 12e45678, severity: medium, fields: ['metadata.labels.istio?io/tag', 'spec.*']"}},
		{two, false, []string{"id: other, " + all}},
		{two, true, []string{"check: unmanaged-*, application: argocd/led*, cluster: in-cluster, resource: {group: apps, kind: Deployment, namespace: ledger, name: '*er'}, " + all}},
		{two, true, []string{"application: ledger, " + all}},
		{two, false, []string{"application: other/ledger, " + all}},
		{two, false, []string{"check: sync-hung, " + all}},
		{two, false, []string{"cluster: edge, " + all}},
		{two, false, []string{"resource: {kind: Service}, " + all}},
		{bare, true, []string{"id: bare, severity: medium"}},
		{bare, true, []string{"check: rule-*, " + all}},
		{bare, false, []string{"check: rule-*, severity: medium, fields: metadata.*"}},
		{bare, false, []string{"application: argocd/*, severity: medium"}},
		{bare, false, []string{"resource: {kind: '*'}, severity: medium"}},
	} {
		var text strings.Builder
		for _, waiver := range c.waivers {
			text.WriteString("- {" + waiver + ", " + approval + "}\n")
		}
		res := review(t, run(0, c.finding), nil, must(loadWaivers(t, text.String()))(t)...)
		equal(t, text.String(), res.Findings[0].Waived(), c.waived)
		equal(t, "active", res.Waivers[0].State == result.WaiverActive, c.waived)
		equal(t, "groups", len(res.Groups) == 0, c.waived)
	}
}

func TestAWaiverHoldsThroughItsLastDay(t *testing.T) {
	waivers := must(loadWaivers(t, "- {id: f, severity: low, "+approval+"}"))(t)
	midnight := time.Date(2030, time.January, 8, 0, 0, 0, 0, time.UTC)
	for at, want := range map[time.Time]bool{midnight.Add(-time.Millisecond): true, midnight: false} {
		res := run(0, sample.Finding("f", "ledger", result.Low))
		res.Run.Time = at
		equal(t, at.String(), review(t, res, nil, waivers...).Findings[0].Waived(), want)
	}
}

func TestAWaiverIsInUseWhileItsFindingIsUnverified(t *testing.T) {
	res := review(t, fail(run(1), 0), run(0, sample.Finding("f", "ledger", result.Low)), sample.Waiver("f", result.Low, 5))
	equal(t, "state", res.Waivers[0].State, result.WaiverActive)
}

func TestWaiversAsPeopleSaveThem(t *testing.T) {
	const plain = "version: 1\nwaivers:\n  - id: 0123\n    severity: low\n    reason: Später\n    approver: a\n    expires: 2030-01-07\n"
	const entry = "{id: 0123, severity: low, reason: Später, approver: a, expires: 2030-01-07}"
	var zipped bytes.Buffer
	compressor := gzip.NewWriter(&zipped)
	must(compressor.Write([]byte(plain)))(t)
	equal(t, "close", compressor.Close(), nil)

	want := []result.Waiver{{ID: "0123", Severity: result.Low, Reason: "Später", Approver: "a", Expires: time.Date(2030, 1, 7, 23, 59, 59, 0, time.UTC)}}
	for name, text := range map[string]string{
		"plain":          plain,
		"CRLF and BOM":   "\uFEFF" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"UTF-16":         must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain))(t),
		"gzip":           zipped.String(),
		"quoted date":    strings.Replace(plain, "2030-01-07", `"2030-01-07"`, 1),
		"time with zone": strings.Replace(plain, "2030-01-07", "2030-01-08T00:59:59+01:00", 1),
		"zone, no colon": strings.Replace(plain, "2030-01-07", "2030-01-07T23:59:59+0000", 1),
		"month by name":  strings.Replace(plain, "2030-01-07", "7 Jan 2030", 1),
		"capitals":       strings.Replace(plain, "low", "Low", 1),
		"bare list":      "- " + entry,
		"one a document": "---\n# nothing\n---\n" + entry + "\n---\nwaivers:\n",
		"merge key":      "- <<: &common {severity: low, approver: a}\n  id: 0123\n  reason: Später\n  expires: 2030-01-07",
		"JSON with tabs": "{\n\t\"waivers\": [{\n\t\t\"id\": \"0123\", \"severity\": \"low\", \"reason\": \"Sp\\u00e4ter\",\n\t\t\"approver\": \"a\", \"expires\": \"2030-01-07\"}]\n}",
	} {
		got, err := loadWaivers(t, text)
		equal(t, name+": error", err, nil)
		equal(t, name, got, want)
	}
	equal(t, "empty file", must(loadWaivers(t, "# none yet\n"))(t), []result.Waiver{})

	folder := t.TempDir()
	for _, name := range []string{"payments/ledger.yml", "..data/ledger.yaml", "README.md"} {
		saveFile(t, filepath.Join(folder, name), []byte(plain))
	}
	equal(t, "folder", must(report.LoadWaivers(folder))(t), want)
}

func TestBadWaivers(t *testing.T) {
	const good = "- {id: a, severity: low, " + approval + "}\n"
	for text, want := range map[string]string{
		good + "- {id: b, severity: low, reason: ' ', expires: 2030-01-07}": "waivers.yaml:2: the waiver has no reason, approver:",
		good + "- {id: b, reason: r, approver: a}":                          "waivers.yaml:2: the waiver has no severity, expires:",
		good + "- {severity: low, fields: '*', " + approval + "}":           "waivers.yaml:2: the waiver selects nothing",
		good + "- {id: 'a*', severity: low, " + approval + "}":              "waivers.yaml:2: an id is no glob",
		good + "- {id: b, severity: low, fields: /spec, " + approval + "}":  `waivers.yaml:2: the field "/spec" is a JSON pointer`,
		good + "- id: b\n  aprover: a":                                      `waivers.yaml:3: unknown key "aprover"`,
		good + "- id: b\n  severity: urgent":                                `waivers.yaml:3: severity: "urgent" is no severity`,
		good + "- id: b\n  expires: 01/02/2030":                             `waivers.yaml:3: expires: cannot read "01/02/2030" as a date`,
		good + "- id: b\n  expires: 2030-02-30":                             `waivers.yaml:3: expires: cannot read "2030-02-30" as a date`,
		good + "- id: b\n  application:":                                    "waivers.yaml:3: application: this value is empty",
		good + "- id: b\n  check: [a, b]":                                   "waivers.yaml:3: check must be text, not a list",
		good + "- id: b\n  resource: Deployment":                            "waivers.yaml:3: resource must be a mapping",
		good + "- id: b\n  id: c":                                           "waivers.yaml:3",
		good + "- {id: b, reason: 'cut sho":                                 "waivers.yaml:2",
		"version: 2\nwaivers: []":                                           `waivers.yaml:1: version: this release reads waivers of version 1, not "2"`,
		good + "- id: b\n  resource:":                                       "waivers.yaml:2: resource: this value is empty",
		strings.Repeat("- a\n", 1<<20+1):                                    "waivers.yaml: larger than the limit of 4 MiB",
		"waivers: {id: a}":                                                  "waivers.yaml:1: expected a list of waivers",
	} {
		_, err := loadWaivers(t, text)
		wantError(t, err, want)
	}
	_, err := report.LoadWaivers(filepath.Join(t.TempDir(), "absent.yaml"))
	wantErrorIs(t, err, fs.ErrNotExist)
	_, err = report.LoadWaivers(t.TempDir())
	wantError(t, err, "has no file that ends in .yaml")
	_, err = report.Review(run(0), report.ReviewOptions{Waivers: []result.Waiver{{ID: "a"}}})
	wantError(t, err, "waiver 1: the waiver has no severity, reason, approver, expires")
}

func TestTheManualsExampleLoads(t *testing.T) {
	_, example, _ := strings.Cut(string(must(os.ReadFile("../docs/waivers.md"))(t)), "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	equal(t, "waivers", len(must(loadWaivers(t, example))(t)), 2)
}
