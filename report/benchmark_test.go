package report_test

import (
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/driftaudit/driftaudit/internal/testbrowser"
	"github.com/driftaudit/driftaudit/report"
	"github.com/driftaudit/driftaudit/report/internal/sample"
)

const benchApplications, benchFindings = 800, 10_000

// BenchmarkPageReady runs from the start of the navigation until the filters work and a frame has been drawn.
func BenchmarkPageReady(b *testing.B) {
	address := savePage(b, fleet(b, benchApplications, benchFindings))
	browser := testbrowser.Start(b)
	const drawn = `new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))`
	const search = `filters.elements.q.value = "skip_tls"; filters.dispatchEvent(new Event("input")); `
	var ready, searched float64
	for b.Loop() {
		// A reader opens a new tab, with no developer tools that copy the response and mirror the document.
		tab := browser.NewPage(b)
		testbrowser.Call(tab, network.Disable, cdp.Empty{})
		testbrowser.Call(tab, dom.Disable, cdp.Empty{})
		tab.Do(chromedp.Navigate(address))
		start := testbrowser.Eval[float64](tab, `document.documentElement.matches(".ready") && `+drawn)
		ready, searched = ready+start, searched+testbrowser.Eval[float64](tab, search+drawn)-start
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ready/float64(b.N), "ms-until-ready")
	b.ReportMetric(searched/float64(b.N), "ms-first-search")
}

func BenchmarkEncode(b *testing.B) {
	res := fleet(b, benchApplications, benchFindings)
	for _, format := range report.DefaultFormats() {
		b.Run(string(format), func(b *testing.B) {
			size := 0
			for b.Loop() {
				size = len(encode(b, res, format))
			}
			b.ReportMetric(float64(size)/1e6, "MB")
		})
	}
}

func BenchmarkReview(b *testing.B) {
	baseline, res := fleet(b, benchApplications, benchFindings), sample.Fleet(3, benchApplications, benchFindings)
	for b.Loop() {
		review(b, res, baseline)
	}
}
