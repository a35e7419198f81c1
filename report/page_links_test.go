package report_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/testbrowser"
	"github.com/driftaudit/driftaudit/report/internal/sample"
)

func (p tab) wantText(selector, want string) {
	p.t.Helper()
	shown := p.text(fmt.Sprintf(`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.innerText).join("\n")`, selector))
	if !strings.Contains(shown, want) {
		p.t.Errorf("%s shows %q, want %q in it", selector, shown, want)
	}
}

// back presses Back, and waits for the page to have followed.
func (p tab) back() {
	p.t.Helper()
	p.text(`new Promise(done => { addEventListener("popstate", () => setTimeout(done, 0, ""), {once: true}); history.back(); })`)
}

func addressFollowsWhatIsOpen(t *testing.T, p tab) {
	p.visit(story(t), "#f-grown")
	p.click("#f-grown > summary")
	equal(t, "with nothing open", p.text("location.hash"), "#findings")
	p.click("#f-secret > summary")
	equal(t, "with another open", p.text("location.hash"), "#f-secret")
	p.Do(chromedp.Reload())
	equal(t, "what the address opens", p.list(`[...document.querySelectorAll(".finding[open]")].map(f => f.id)`), []string{"f-secret"})

	p.visit(story(t), "?team=team-ledger#f-image")
	p.await(`document.querySelector("#f-image .copy-link")`)
	p.text(`navigator.clipboard.writeText = async text => { window.copied = text; }, ""`)
	p.click("#f-image .copy-link")
	p.await(`announcer.textContent === "Copied"`)
	equal(t, "the copied link", p.text("copied"), p.text(`location.href.split("?")[0]`)+"#f-image")
}

func backUndoesAFilter(t *testing.T, p tab) {
	p.visit(story(t), "")
	all := p.matches()
	p.choose("severity", "high")
	p.choose("team", "team-ledger")
	p.back()
	equal(t, "one step back", p.matches(), []string{"image", "unseen"})
	p.click(`.bar[href*="critical"]`)
	p.back()
	equal(t, "back from a chart", p.matches(), []string{"image", "unseen"})
	p.back()
	equal(t, "back at the start", p.matches(), all)
}

func oldLinks(t *testing.T, p tab) {
	p.visit(story(t), "#f-fixed")
	p.wantText("#f-fixed > summary", "resolved: cause is gone")
	p.wantText("#f-fixed .story", "Resolved in the run of 2030-01-14.")
	equal(t, "what a resolved finding offers", p.texts("#f-fixed :is(.fix, .draft, .says)"), []string{})

	later := review(t, sample.Run(sample.Week(2), "ledger", "search"), story(t))
	p.visit(later, "#f-fixed")
	p.wantText("#missing", "This report has no finding fixed. It was resolved on 2030-01-14")
	p.text(`location.hash = "#f-stranger"`)
	p.await(`missing.textContent.includes("no finding stranger") && missing.checkVisibility()`)
	p.await(`(({top}) => top > 0 && top < innerHeight)(missing.getBoundingClientRect())`)
}

// Every link that starts with a number, and leads to findings, must show that many.
func countsLeadToWhatTheyCount(t *testing.T, p tab) {
	type outcome struct {
		Link         string
		Says, Listed int
	}
	for _, res := range []*result.Result{story(t), fleet(t, 4, 20)} {
		p.visit(res, "")
		outcomes := testbrowser.Eval[[]outcome](p.Page, `[...document.querySelectorAll("a[data-filter]")]
			.map(link => [link, (link.querySelector("b") ?? link).textContent.match(/^(\d+)\b(?!\/)/)])
			.filter(([link, number]) => number && link.hash !== "#coverage" && !link.textContent.includes("more cause"))
			.map(([link, number]) => {
				link.click();
				const rows = document.querySelectorAll(link.hash + (link.hash === "#waiver-list" ? " tbody tr" : " .finding"));
				const listed = [...rows].filter(row => !row.closest("[hidden], :is(.list, .sheet):not([open])")).length;
				return {Link: link.getAttribute("href"), Says: Number(number[1]), Listed: listed};
			})`)
		if len(outcomes) < 30 {
			t.Errorf("only %d counts are links", len(outcomes))
		}
		for _, o := range outcomes {
			equal(t, o.Link, o.Listed, o.Says)
		}
	}

	res := story(t)
	res.Applications[0].Disagreements = []result.Disagreement{{Resource: *res.Findings[0].Resource, ArgoCDSays: "OutOfSync"}}
	p.visit(res, "")
	p.click(`h1 a[href$="#resolved"]`)
	p.wantText("#resolved", "Cause of fixed")
	p.click(`.facts a[href="#disagreements"]`)
	p.await(`document.getElementById("disagreements").open`)
	p.wantText("#disagreements tbody", "Deployment ledger/ledger")
}

func waiversByState(t *testing.T, p tab) {
	p.visit(story(t), "#f-grown")
	p.wantText("#f-grown .story", "It covers findings up to low, and this one is critical.")
	for state, want := range map[string]string{"outgrown": "grown", "unused": "argocd/vault", "expired": "lapsed", "expiring": "waived"} {
		p.choose("waivers", state)
		equal(t, "waivers that are "+state, len(p.texts("#waiver-list tbody tr:not([hidden])")), 1)
		p.wantText("#waiver-list tbody tr", want)
	}
}

func groupsUnderAFilter(t *testing.T, p tab) {
	old, fresh := sample.Finding("old", "search", result.Low, "a"), sample.Finding("fresh", "ledger", result.High, "a")
	fresh.Cause = old.Cause
	res := review(t, run(1, old, fresh), run(0, old))
	line := func(query string) string {
		p.visit(res, query)
		return strings.Join(strings.Fields(p.text(`document.querySelector(".group > summary").innerText`)), " ")
	}
	for query, wantNews := range map[string]bool{"": true, "?team=team-ledger": true, "?team=team-search": false} {
		shown := line(query)
		equal(t, strconv.Quote(shown)+" tells of the other team's finding", []bool{strings.Contains(shown, "new"), strings.Contains(shown, "High")}, []bool{wantNews, wantNews})
	}
}
