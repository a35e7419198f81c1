package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report"
	"github.com/driftaudit/driftaudit/report/internal/sample"
)

func TestAFindingWithVeryManyFieldsStaysReadable(t *testing.T) {
	with := func(count int) *result.Result {
		var paths []string
		for i := range count {
			paths = append(paths, fmt.Sprintf("spec.ranges[%d]", i))
		}
		res := sample.Run(sample.Monday, "a")
		res.Findings = []result.Finding{sample.Finding("1", "a", result.High, paths...)}
		return review(t, res, nil)
	}
	some, many := with(60), with(3000)
	for _, format := range []report.Format{report.HTML, report.XLSX, report.SARIF, report.JUnit} {
		if grown := len(encode(t, many, format)) - len(encode(t, some, format)); grown > 200 {
			t.Errorf("%s grows by %d bytes", format, grown)
		}
	}
	equal(t, "counts the rest", strings.Contains(string(encode(t, many, report.JUnit)), "and 2,950 more fields"), true)
	equal(t, "fields in report.json", len(stored(t, many).Findings[0].Fields), 3000)
}
