package report_test

import (
	"encoding/json"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report"
	"github.com/driftaudit/driftaudit/report/internal/sample"
)

// The files in testdata/v1 were written by the first release. Never rewrite them: every release must read them.
func TestReadsTheFirstReleasesFiles(t *testing.T) {
	baseline := must(report.LoadBaseline("testdata/v1"))(t)
	waivers := must(report.LoadWaivers("testdata/v1/waivers.yaml"))(t)

	var then, now any
	equal(t, "then", json.Unmarshal(must(os.ReadFile("testdata/v1/report.json"))(t), &then), nil)
	equal(t, "now", json.Unmarshal(encode(t, baseline, report.JSON), &now), nil)
	equal(t, "fields that were lost or changed", lost("", then, now), nil)
	// That release called a waiver unused when its finding had outgrown it.
	want := slices.Clone(baseline.Waivers)
	want[2].State, want[2].Findings = result.WaiverOutgrown, []string{"grown"}
	equal(t, "waivers, with their keys", review(t, baseline, nil, waivers...).Waivers, want)

	next := sample.Run(sample.Week(2), "ledger", "search", "billing", "vault", "legacy")
	next.Findings = []result.Finding{sample.Finding("unseen", "billing", result.High), sample.Finding("waived", "search", result.Low, "metadata.labels.istio.io/tag")}
	res := review(t, next, baseline, waivers...)
	equal(t, "carried through", standings(res)["unseen"], "ongoing since Jan 7")
	equal(t, "waived", standings(res)["waived"], "ongoing since Jan 7, waived")
	equal(t, "runs in the trend", len(res.Trend), 3)
}

// lost lists what is in one JSON value and not the same in another, which may have more.
func lost(path string, then, now any) (paths []string) {
	switch then := then.(type) {
	case map[string]any:
		now, _ := now.(map[string]any)
		for key, value := range then {
			paths = append(paths, lost(path+"/"+key, value, now[key])...)
		}
		return paths
	case []any:
		if now, _ := now.([]any); len(now) == len(then) {
			for i := range then {
				paths = append(paths, lost(path+"/"+strconv.Itoa(i), then[i], now[i])...)
			}
			return paths
		}
	}
	if !reflect.DeepEqual(then, now) {
		return []string{path}
	}
	return nil
}

func TestTheOrderIsStable(t *testing.T) {
	for seed := range uint64(5) {
		random := rand.New(rand.NewPCG(seed, 0))
		first, second, waivers := sample.Story()
		for _, list := range []any{first.Findings, second.Findings, second.Applications, second.Gaps, second.IgnoreRules, second.Run.Clusters} {
			random.Shuffle(reflect.ValueOf(list).Len(), reflect.Swapper(list))
		}
		shuffled := review(t, second, review(t, first, nil, waivers...), waivers...)
		for _, format := range slices.DeleteFunc(report.Formats(), func(f report.Format) bool { return f == report.XLSX }) {
			equal(t, string(format), string(encode(t, shuffled, format)), string(encode(t, story(t), format)))
		}
	}
}

func TestAStoredReportGivesTheSamePage(t *testing.T) {
	res := fleet(t, 10, 30)
	equal(t, "page", string(encode(t, stored(t, res), report.HTML)), string(encode(t, res, report.HTML)))
}

func TestBadBaselines(t *testing.T) {
	cutShort, _, _ := strings.Cut(string(encode(t, story(t), report.JSON)), `"run"`)
	for text, want := range map[string]string{
		"":                                    "not a whole report.json: line 1",
		cutShort:                              "not a whole report.json: line 3",
		"<!doctype html>":                     "not a whole report.json: line 1",
		`{"kind": "List"}`:                    "it has no schemaVersion",
		`[]`:                                  "not a report.json",
		`{"schemaVersion": 2}`:                "its schemaVersion is 2, and this release reads up to 1",
		`{"schemaVersion": 2, "findings": 1}`: "upgrade driftaudit",
	} {
		_, err := report.LoadBaseline(saveFile(t, filepath.Join(t.TempDir(), "last.json"), []byte(text)))
		wantError(t, err, "last.json")
		wantError(t, err, want)
	}
	_, err := report.LoadBaseline(t.TempDir())
	wantErrorIs(t, err, fs.ErrNotExist)
}

// Whatever a baseline holds, the reports of the run that reads it can be written.
func FuzzBaseline(f *testing.F) {
	f.Add(`{"schemaVersion":1,"findings":[{"id":"a","application":"argocd/ledger","waivedBy":["w"],"fields":[{"live":[1]}]}],"trend":[{"open":{"low":-1}}]}`)
	f.Add(`{"schemaVersion":1,"groups":[{"findings":["absent"]},{}],"trend":[{}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		baseline, err := report.ReadJSON(strings.NewReader(text))
		if err != nil {
			return
		}
		for _, res := range []*result.Result{baseline, review(t, run(1), baseline)} {
			for _, format := range []report.Format{report.HTML, report.Markdown, report.Metrics} {
				encode(t, res, format)
			}
		}
	})
}
