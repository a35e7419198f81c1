package report_test

import (
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/driftaudit/driftaudit/internal/testbrowser"
	"github.com/driftaudit/driftaudit/report"
	"github.com/driftaudit/driftaudit/report/internal/sample"
)

const benchApplications, benchFindings = 800, 10_000

// BenchmarkPageReady runs from the start of the navigation until the filters work and a frame has been drawn.
func BenchmarkPageReady(b *testing.B) {
	address := savePage(b, fleet(b, benchApplications, benchFindings))
	page := testbrowser.Start(b).NewPage(b)
	const drawn = `new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))`
	var ready, searched float64
	for b.Loop() {
		page.Do(chromedp.Navigate("about:blank"), chromedp.Navigate(address), chromedp.WaitReady(chromedp.CSS(".ready")))
		start := testbrowser.Eval[float64](page, drawn)
		page.Do(chromedp.SetValue(chromedp.CSS("[name=q]"), "skip_tls"))
		ready, searched = ready+start, searched+testbrowser.Eval[float64](page, drawn)-start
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
