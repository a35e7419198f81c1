package mail

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report"
	"github.com/driftaudit/driftaudit/report/archive"
	"github.com/driftaudit/driftaudit/report/mail/internal/body"
)

func (j *job) changesSince(ctx context.Context, last *archive.Receipt) (*body.Changes, error) {
	mailed := 0
	if last != nil {
		mailed = last.Run
	}
	if known, ok := j.changes[mailed]; ok {
		return known, nil
	}
	c := &body.Changes{Audits: 1}
	resolved := map[string]result.Finding{}
	res := j.Result
	var baseline *result.Result
	var err error
	// A dry run stores no receipt, so each would be a first mail, and none would show what a later one looks like.
	followsARun := j.Run != nil && j.Run.Manifest.Baseline > 0
	if mailed == 0 && followsARun && j.DryRunDir == "" {
		res = allNew(res)
	} else if mailed > 0 {
		noteResolved(resolved, j.Result)
		if baseline, err = j.walkBack(ctx, mailed, c, resolved); err != nil {
			return nil, err
		}
	}
	if c.Result, err = report.Review(res, report.ReviewOptions{Baseline: baseline}); err != nil {
		return nil, err
	}
	// A baseline from another installation is set aside.
	c.SinceMail = c.SinceMail && c.Result.Baseline != nil && c.Result.Baseline.Time.Equal(baseline.Run.Time)
	for _, finding := range slices.Concat(c.Result.Findings, c.Result.Resolved, c.Result.Unverified) {
		delete(resolved, finding.ID)
	}
	c.CameAndWent = slices.SortedFunc(maps.Values(resolved), func(a, b result.Finding) int {
		return cmp.Or(b.Severity.Rank()-a.Severity.Rank(), a.FirstSeen.Compare(b.FirstSeen), cmp.Compare(a.ID, b.ID))
	})
	j.changes[mailed] = c
	return c, nil
}

// allNew gives a result as it is to readers who have had no mail yet, whatever runs went before. The ages stay.
func allNew(res *result.Result) *result.Result {
	first := *res
	first.Baseline, first.Resolved, first.Findings, first.PastEvents = nil, nil, slices.Concat(res.Findings, res.PastEvents), nil
	for i, finding := range first.Findings {
		first.Findings[i].Lifecycle = result.Lifecycle{Status: result.New, FirstSeen: finding.FirstSeen, CameBack: finding.CameBack, LastResolved: finding.LastResolved}
	}
	return &first
}

// walkBack reads the runs from this one back to the mailed one, and gives the oldest result that is still there.
func (j *job) walkBack(ctx context.Context, mailed int, c *body.Changes, resolved map[string]result.Finding) (*result.Result, error) {
	var oldest *result.Result
	for run, err := range j.Archive.Runs(ctx) {
		if err != nil {
			return nil, err
		}
		number := run.Manifest.Number
		if number < mailed {
			break
		}
		if j.Run != nil && number >= j.Run.Manifest.Number {
			continue
		}
		found, err := j.Archive.IntactResult(ctx, run)
		if err != nil {
			return nil, err
		}
		oldest = cmp.Or(found, oldest)
		switch {
		case number == mailed:
			c.SinceMail = found != nil
		case run.Manifest.Audit == nil:
			c.Failures++
		default:
			c.Audits++
			noteResolved(resolved, found)
		}
	}
	return oldest, nil
}

func noteResolved(resolved map[string]result.Finding, res *result.Result) {
	if res == nil {
		return
	}
	for _, finding := range res.Resolved {
		if _, later := resolved[finding.ID]; !later && finding.Severity != result.Info {
			resolved[finding.ID] = finding
		}
	}
}

// forTeams leaves only these teams' part; with none, all.
func forTeams(c body.Changes, teams []string) body.Changes {
	if len(teams) > 0 {
		between := &result.Result{Run: c.Result.Run, Applications: c.Result.Applications, Review: result.Review{Resolved: c.CameAndWent}}
		c.Result, c.CameAndWent = report.ForTeams(c.Result, teams), report.ForTeams(between, teams).Resolved
	}
	return c
}
