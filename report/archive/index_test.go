package archive

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/testbrowser"
	"github.com/driftaudit/driftaudit/report"
)

const hostile = `<script>alert("x")</script>`

// nineDays has a finding of each fate, a failed run and a missed one.
func nineDays(t *testing.T) *fixture {
	f := inFolder(t)
	f.audit(1, "before", "lasting")
	f.audit(2, "lasting", "returning")
	f.audit(3, "lasting")
	f.fail(4)
	check(t, f.AddReceipt(t.Context(), receiptFor(f.audit(6, "lasting", "returning"))))

	res := resultAt(day(7), "lasting", "returning", hostile)
	waiver := result.Waiver{ID: "lasting", Severity: result.High, Reason: "Agreed", Approver: "security@example.com", Expires: day(30)}
	res = must(report.Review(res, report.ReviewOptions{Waivers: []result.Waiver{waiver}}))(t)
	must(addReviewed(t.Context(), f.Archive, res))(t)
	f.audit(9, "after")
	return f
}

func (f *fixture) index(options IndexOptions) string {
	var page bytes.Buffer
	options.Verify = VerifyOptions{PublicKeys: f.keys, Now: day(9)}
	check(f.t, f.WriteIndex(f.t.Context(), &page, options))
	return page.String()
}

func TestTheIndexInABrowser(t *testing.T) {
	f := nineDays(t)
	file := filepath.Join(f.config.Location, "index.html")
	check(t, os.WriteFile(file, []byte(f.index(IndexOptions{From: day(2), To: day(8)})), 0o600))
	f.wantIntact()
	page := testbrowser.Open(t, testbrowser.FileURL(file))
	rows := func(section, cells string) []string {
		return testbrowser.Eval[[]string](page, fmt.Sprintf(`[...document.querySelectorAll("#%s tbody tr:not(.sum)")].map(row =>
			%s.map(i => row.cells[i].innerText.replace(/\s+/g, " ")).join(" | "))`, section, cells))
	}

	if diff := cmp.Diff([]string{
		"2 | 2026-06-02 06:00 UTC job of 2026-06-02 06:00 UTC | 2/3", "3 | 2026-06-03 06:00 UTC job of 2026-06-03 06:00 UTC | 2/3",
		"4 | job of 2026-06-04 06:00 UTC | failed the cluster did not answer",
		"5 | 2026-06-06 06:00 UTC job of 2026-06-06 06:00 UTC | 2/3", "6 | 2026-06-07 06:00 UTC job of 2026-06-07 06:00 UTC | 2/3",
	}, rows("runs", "[0, 1, 2]")); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]string{
		"argocd/shop came back Drift returning unmanaged-field · returning | 2026-06-06 run 5 | 2026-06-07 | open | 1 day",
		"argocd/shop Drift " + hostile + " unmanaged-field · " + hostile + " | 2026-06-07 run 6 | 2026-06-07 | open | under a day",
		"argocd/shop Drift lasting unmanaged-field · lasting | 2026-06-01 run 1 | 2026-06-07 | waived Agreed (approved by security@example.com, until 2026-06-30) | 6 days",
		"argocd/shop Drift before unmanaged-field · before | 2026-06-01 run 1 | 2026-06-01 | resolved 2026-06-02, run 2 Its cause is gone. | 1 day",
		"argocd/shop Drift returning unmanaged-field · returning | 2026-06-02 run 2 | 2026-06-02 | resolved 2026-06-03, run 3 Its cause is gone. | 1 day",
	}, rows("findings", "[1, 3, 4, 5, 6]")); diff != "" {
		t.Error(diff)
	}
	text := testbrowser.Eval[string](page, `document.body.innerText`)
	for _, want := range []string{"The archive is intact", "2 audits missed between run 3", "1 route", "SOC 2", "between two runs is invisible"} {
		if !strings.Contains(text, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	if strings.Contains(strings.ToLower(text), "compliant") {
		t.Error(`the page says "compliant"`)
	}
	for _, link := range testbrowser.Eval[[]string](page, `[...document.querySelectorAll("main a:not([href^='#'])")].map(a => a.getAttribute("href").split(/[?#]/)[0])`) {
		must(os.Stat(filepath.Join(f.config.Location, link)))(t)
	}
	dangling := `[...document.querySelectorAll("a[href^='#']")].map(a => a.hash).filter(hash => !document.querySelector(hash))`
	if hashes := testbrowser.Eval[[]string](page, dangling); len(hashes) > 0 {
		t.Errorf("the links to %q lead nowhere", hashes)
	}
	if fill := testbrowser.Eval[string](page, `getComputedStyle(document.querySelector(".chart .high")).fill`); fill == "rgb(0, 0, 0)" {
		t.Error("the chart has lost the report's colours")
	}
	if trouble := slices.Concat(page.Problems(), page.Requests()); len(trouble) > 0 {
		t.Errorf("the page caused %q", trouble)
	}
}

func TestTheIndexSaysWhatItCouldNotRead(t *testing.T) {
	f := nineDays(t)
	f.wantPruned(7, 9, 1)
	resolving := f.audit(10)
	f.audit(11)
	f.put(resolving.key(ReportJSON), "{}")
	page := f.index(IndexOptions{LinkBase: "https://evidence.example.com/prod"})
	for _, want := range []string{
		"The archive is NOT intact", "does not verify", "removed by retention", "lacks what was found in 2 runs", "no longer reported",
		`href="https://evidence.example.com/prod/runs/`,
	} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	if page := f.index(IndexOptions{From: day(20)}); !strings.Contains(page, "no run in this period") {
		t.Error("the page of an empty period does not say that it is")
	}
	wantError(t, f.WriteIndex(t.Context(), new(bytes.Buffer), IndexOptions{From: day(2), To: day(1)}), "ends before it begins")
}

func TestTheIndexTellsRunsOfOneMomentApart(t *testing.T) {
	f := inFolder(t)
	f.audit(1)
	f.audit(1, "late")
	if want := `2026-06-01<small><a href="#run-2">`; !strings.Contains(f.index(IndexOptions{}), want) {
		t.Errorf("the page lacks %q", want)
	}
}

func TestTheIndexGoesByTheTimeOfTheAuditedState(t *testing.T) {
	f := inFolder(t)
	for n, findings := range [][]string{{"fixed", "lasting"}, {"fixed", "lasting"}, {"lasting"}} {
		res := resultAt(day(11+7*n), findings...)
		res.Run.Started, res.Run.Finished = day(29), day(29)
		must(addReviewed(t.Context(), f.Archive, res))(t)
	}
	for _, c := range []struct {
		options IndexOptions
		want    []string
	}{
		{IndexOptions{}, []string{"Drift audits, 2026-06-11 to 2026-06-25", "2026-06-25 06:00 UTC<small>job of 2026-06-29", `2026-06-25, <a href="#run-3">`}},
		{IndexOptions{From: day(1), To: day(26)}, []string{`id="run-1"`, `id="run-2"`, `id="run-3"`, `2026-06-11<small><a href="#run-1">`}},
		// The run in which they were first seen has no row here, so the link leads to its report.
		{IndexOptions{From: day(18)}, []string{"Drift audits, 2026-06-18 to 2026-06-25", `/report.html#f-lasting">run 1</a>`}},
		{IndexOptions{From: day(26)}, []string{"no run in this period"}},
	} {
		page := f.index(c.options)
		for _, want := range c.want {
			if !strings.Contains(page, want) {
				t.Errorf("from %s, the page lacks %q", c.options.From, want)
			}
		}
	}
}
