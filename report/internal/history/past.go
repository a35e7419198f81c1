package history

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/driftaudit/driftaudit/audit/result"
)

// A resolved finding is remembered for longer than an audit period of a year, as long as report.json stays small.
const (
	rememberedFor  = 400 * 24 * time.Hour
	mostRemembered = 20_000
)

// pastOf gives, by ID, the latest time that each finding was resolved in these runs or before them.
func pastOf(runs ...*result.Result) map[string]result.PastFinding {
	past := map[string]result.PastFinding{}
	note := func(finding result.PastFinding) {
		if !finding.Resolved.Before(past[finding.ID].Resolved) {
			past[finding.ID] = finding
		}
	}
	for _, res := range runs {
		for _, finding := range res.PastFindings {
			note(finding)
		}
		for _, finding := range res.Resolved {
			// The first release did not record how a finding ended.
			ending := cmp.Or(finding.Ending, &result.Ending{How: result.EndedCleared})
			note(result.PastFinding{ID: finding.ID, Team: finding.Team, Resolved: res.Run.Time, Ending: *ending, CameBack: finding.CameBack})
		}
	}
	return past
}

// wasFixed is false where the difference stayed, under another finding, under a rule or as noise. Its return is then no relapse.
func wasFixed(ending result.Ending) bool {
	return ending.How != result.EndedReplaced && ending.How != result.EndedHidden && ending.How != result.EndedNoise
}

// stillToRemember leaves out the findings that res lists in full.
func stillToRemember(res *result.Result, past map[string]result.PastFinding) []result.PastFinding {
	for _, findings := range [][]result.Finding{res.Findings, res.Unverified, res.Resolved} {
		for i := range findings {
			delete(past, findings[i].ID)
		}
	}
	maps.DeleteFunc(past, func(_ string, finding result.PastFinding) bool {
		return res.Run.Time.Sub(finding.Resolved) > rememberedFor
	})
	newestFirst := slices.SortedFunc(maps.Values(past), func(a, b result.PastFinding) int {
		return cmp.Or(b.Resolved.Compare(a.Resolved), cmp.Compare(a.ID, b.ID))
	})
	return newestFirst[:min(len(newestFirst), mostRemembered)]
}
