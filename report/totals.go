package report

import "github.com/driftaudit/driftaudit/audit/result"

func totals(res *result.Result) result.Totals {
	sum := result.Totals{Applications: coverageCounts(res.Applications), Gaps: len(res.Gaps)}
	for _, finding := range res.Findings {
		if finding.Waived() {
			sum.Waived.Add(finding.Severity, 1)
			continue
		}
		sum.Open.Add(finding.Severity, 1)
		if finding.Status == result.New {
			sum.New.Add(finding.Severity, 1)
		}
		if finding.Worsened() {
			sum.Worsened.Add(finding.Severity, 1)
		}
		if finding.Reopened() {
			sum.Reopened.Add(finding.Severity, 1)
		}
	}
	for _, finding := range res.Resolved {
		sum.Resolved.Add(finding.Severity, 1)
		if finding.Ending != nil && finding.Ending.How == result.EndedReplaced {
			sum.Replaced.Add(finding.Severity, 1)
		}
	}
	for _, finding := range res.Unverified {
		sum.Unverified.Add(finding.Severity, 1)
	}
	return sum
}

func coverageCounts(applications []result.Application) result.CoverageCounts {
	counts := result.CoverageCounts{Discovered: len(applications)}
	for _, application := range applications {
		switch application.Coverage {
		case result.Audited:
			counts.Audited++
		case result.Partial:
			counts.Partial++
		case result.Excluded:
			counts.Excluded++
		default:
			counts.Failed++
		}
	}
	return counts
}
