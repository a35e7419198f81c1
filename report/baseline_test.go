package report_test

import (
	"path/filepath"
	"testing"

	"github.com/driftaudit/driftaudit/report"
)

func TestAPartOfAReportIsNoBaseline(t *testing.T) {
	const head = `{"schemaVersion": 1, "run": {"time": "2030-01-07T06:00:00Z"}`
	for text, want := range map[string]string{
		`{"schemaVersion": 1}`:         "it has no run.time",
		head + `, "findings": []}`:     "it has no applications",
		head + `, "applications": []}`: "it has no findings",
	} {
		_, err := report.LoadBaseline(saveFile(t, filepath.Join(t.TempDir(), "report.json"), []byte(text)))
		wantError(t, err, want)
	}
}
