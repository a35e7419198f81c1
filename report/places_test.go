package report_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report"
)

func TestSARIFPointsAtTheLine(t *testing.T) {
	log := encode(t, story(t), report.SARIF)
	if !bytes.Contains(log, []byte(`"uri": "charts/web/values.yaml"`)) || !bytes.Contains(log, []byte(`"startLine": 12`)) {
		t.Errorf("no result is at the file's line:\n%s", log)
	}
}

func TestATeamsCopyOnlyCountsTheOthersThatShareItsFile(t *testing.T) {
	res := story(t)
	finding := &res.Findings[slices.IndexFunc(res.Findings, func(f result.Finding) bool { return len(f.Places) > 0 })]
	theirs := res.Applications[slices.IndexFunc(res.Applications, func(app result.Application) bool { return app.Team != finding.Team })].ID
	finding.Places = []result.Place{{File: "base.yaml", SharedWith: []result.ApplicationID{theirs}, Shared: 1}}
	finding.Owner = &result.Owner{Kind: result.ParentApplication, Name: string(theirs), ManagedBy: theirs}
	ours := encode(t, report.ForTeams(res, []string{finding.Team}), report.JSON)
	if bytes.Contains(ours, []byte(`"`+theirs+`"`)) || !bytes.Contains(ours, []byte(`"shared": 1`)) || len(finding.Places[0].SharedWith) != 1 {
		t.Errorf("the copy names %s, lacks the count, or has changed the original", theirs)
	}
}
