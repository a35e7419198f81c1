package report_test

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/testbrowser"
	"github.com/driftaudit/driftaudit/report"
	"github.com/driftaudit/driftaudit/report/internal/sample"
)

const (
	phoneWidth = 390
	// paperWidth is A4 less the page's margins.
	paperWidth = 703
)

// withLongNames is the story, with names as long as they really get.
func withLongNames(t *testing.T) *result.Result {
	res := story(t)
	res.Applications[0].Disagreements = []result.Disagreement{{Resource: *res.Findings[0].Resource, ArgoCDSays: "OutOfSync"}}
	text := strings.NewReplacer(
		"argocd/ledger", "argocd/paymentsledgerreconciliationworkerproductioneuwest1",
		"in-cluster", "arn:aws:eks:eu-west-1:123456789012:cluster/productionpaymentsplatformeuwest1blue",
	).Replace(string(must(json.Marshal(res))(t)))
	return must(report.ReadJSON(strings.NewReader(text)))(t)
}

// cutOff lists what sticks out of the page, or out of a box that would hide it.
func (p tab) cutOff() []string {
	p.t.Helper()
	return p.list(`[document.documentElement, ...document.querySelectorAll(".top nav, .card, .sheet :is(td, th)")]
		.filter(box => box.checkVisibility() && box.scrollWidth > box.clientWidth + 1)
		.map(box => (box.closest("[id]")?.id ?? "") + " " + box.tagName + ": " + box.innerText.slice(0, 60))`)
}

func onAPhone(t *testing.T, p tab) {
	p.Do(chromedp.EmulateViewport(phoneWidth, 844))
	p.visit(withLongNames(t), "#f-image")
	p.text(`document.querySelectorAll("details").forEach(fold => { fold.open = true; }), ""`)
	equal(t, "what is cut off", p.cutOff(), []string{})
	equal(t, "the top bar's links on the screen",
		p.list(`[...document.querySelectorAll(".top nav a")].filter(a => a.getBoundingClientRect().right <= innerWidth).map(a => a.textContent)`),
		[]string{"What if", "Findings", "Coverage", "Ignore rules", "Waivers", "Noise", "About this run"})
	equal(t, "a cell names its column", p.text(`getComputedStyle(document.querySelector("#waiver-list tbody td:nth-child(5)"), "::before").content`), `"Approver"`)
}

func onPaper(t *testing.T, p tab) {
	res := withLongNames(t)
	p.Do(chromedp.EmulateViewport(paperWidth, 1000))
	p.visit(res, "")
	testbrowser.Call(p.Page, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"})
	p.text(`dispatchEvent(new Event("beforeprint")), ""`)
	equal(t, "what is cut off, or would shrink the page", p.cutOff(), []string{})
	key := find(t, res.Findings, "waived").WaivedBy[0]
	p.wantText("#f-waived > summary", "Waiver "+key+": Needed during the migration")
	p.wantText("#waiver-list tbody tr", key)
}

func trendHasItsFigures(t *testing.T, p tab) {
	var res *result.Result
	for week, open := range []int{3, 1, 2} {
		next := run(week)
		for i := range open {
			next.Findings = append(next.Findings, sample.Finding(strconv.Itoa(i), "ledger", result.High, fmt.Sprint("spec.field", i)))
		}
		res = review(t, next, res)
	}
	p.visit(res, "")
	equal(t, "the texts that stand over and under each bar", p.list(`[...document.querySelectorAll(".trend rect.high")].map(bar => {
		const {left, right} = bar.getBoundingClientRect();
		const isCentred = text => (box => Math.abs(box.left + box.right - left - right) < 4)(text.getBoundingClientRect());
		return [...document.querySelectorAll(".trend text")].filter(isCentred).map(text => text.textContent).join(" on ");
	})`), []string{"3 on Jan 7", "1 on Jan 14", "2 on Jan 21"})
	p.click(`.charts a[href="#runs"]`)
	p.await(`document.getElementById("runs").open`)
	equal(t, "the table of runs", p.texts("#runs tbody b"), []string{"3", "1", "2"})
}

func themeIsRemembered(t *testing.T, p tab) {
	const background = "getComputedStyle(document.body).backgroundColor"
	p.visit(run(0), "")
	light := p.text(background)
	p.click("#theme")
	dark := p.text(background)
	p.Do(chromedp.Reload())
	equal(t, "the theme changed", dark != light, true)
	equal(t, "after a reload", p.text(background), dark)
}
