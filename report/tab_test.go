package report_test

import (
	"fmt"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/testbrowser"
)

// tab does to a report what a reader would.
type tab struct {
	*testbrowser.Page
	t *testing.T
}

func (p tab) visit(res *result.Result, queryAndFragment string) {
	p.t.Helper()
	p.Do(chromedp.Navigate(savePage(p.t, res) + queryAndFragment))
}

func (p tab) click(selector string) {
	p.t.Helper()
	// In the middle, it is not under the bar at the top.
	p.text(fmt.Sprintf(`document.querySelector(%q).scrollIntoView({block: "center"}), ""`, selector))
	point := testbrowser.Eval[[2]float64](p.Page, fmt.Sprintf(
		`(box => [box.x + box.width/2, box.y + box.height/2])(document.querySelector(%q).getBoundingClientRect())`, selector))
	p.Do(chromedp.MouseClickXY(point[0], point[1]))
}

func (p tab) choose(filter, value string) {
	p.t.Helper()
	p.Do(chromedp.SetValue(chromedp.CSS("select[name="+filter+"]"), value))
}

// copyFrom clicks a Copy button, and gives what a paste then brings.
func (p tab) copyFrom(selector string) string {
	p.t.Helper()
	p.await(fmt.Sprintf(`document.querySelector(%q)?.textContent === "Copy"`, selector+" .copy"))
	p.text(`announcer.textContent = ""`)
	p.click(selector + " .copy")
	p.await(`announcer.textContent === "Copied"`)
	p.text(`document.body.appendChild(document.createElement("textarea")).focus(), ""`)
	testbrowser.Call(p.Page, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Commands: []string{"paste"}})
	return p.text("document.activeElement.value")
}

func (p tab) await(condition string) {
	p.t.Helper()
	p.Do(chromedp.Poll[chromedp.Void](condition))
}

func (p tab) text(expression string) string {
	p.t.Helper()
	return testbrowser.Eval[string](p.Page, expression)
}

func (p tab) list(expression string) []string {
	p.t.Helper()
	return testbrowser.Eval[[]string](p.Page, expression)
}

func (p tab) texts(selector string) []string {
	p.t.Helper()
	return p.list(fmt.Sprintf(`[...document.querySelectorAll(%q)].map(element => element.textContent)`, selector))
}

// matches gives the IDs of the findings that pass the filters.
func (p tab) matches() []string {
	p.t.Helper()
	return p.list(`[...document.querySelectorAll(".finding")].filter(f => !f.closest("[hidden]")).map(f => f.id.slice(2))`)
}
