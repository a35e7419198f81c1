package report

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"

	"github.com/driftaudit/driftaudit/audit/result"
)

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
	}
	for _, finding := range res.Resolved {
		sum.Resolved.Add(finding.Severity, 1)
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

// groups sorts open findings into groups by check and cause, with the new and worst first.
func groups(findings []result.Finding) []result.Group {
	open := make([]*result.Finding, 0, len(findings))
	for i := range findings {
		if !findings[i].Waived() {
			open = append(open, &findings[i])
		}
	}
	slices.SortStableFunc(open, func(a, b *result.Finding) int { return newsRank(b) - newsRank(a) })

	members := map[string][]*result.Finding{}
	for _, finding := range open {
		id := groupID(finding)
		members[id] = append(members[id], finding)
	}
	all := make([]result.Group, 0, len(members))
	for id, findings := range members {
		all = append(all, newGroup(id, findings))
	}
	slices.SortFunc(all, func(a, b result.Group) int {
		return cmp.Or(newsRank(members[b.ID][0])-newsRank(members[a.ID][0]), b.Severity.Rank()-a.Severity.Rank(),
			len(b.Findings)-len(a.Findings), cmp.Compare(a.Check, b.Check), cmp.Compare(a.Cause, b.Cause))
	})
	return all
}

// newsRank is the severity's rank for a finding that is new or worse, and that of info for any other.
func newsRank(finding *result.Finding) int {
	if finding.Status == result.New || finding.Worsened() {
		return finding.Severity.Rank()
	}
	return result.Info.Rank()
}

func groupID(finding *result.Finding) string {
	digest := sha256.Sum256([]byte(finding.Check + "\x00" + cause(finding)))
	return "g-" + hex.EncodeToString(digest[:6])
}

func cause(finding *result.Finding) string { return cmp.Or(finding.Cause, finding.Summary) }

func newGroup(id string, findings []*result.Finding) result.Group {
	first := findings[0]
	group := result.Group{ID: id, Check: first.Check, Cause: cause(first), Severity: first.Severity, FirstSeen: first.FirstSeen}
	applications, teams := map[result.ApplicationID]bool{}, map[string]bool{}
	for _, finding := range findings {
		group.Findings = append(group.Findings, finding.ID)
		applications[finding.Application], teams[finding.Team] = true, true
		if finding.Severity.AtLeast(group.Severity) {
			group.Severity = finding.Severity
		}
		if finding.FirstSeen.Before(group.FirstSeen) {
			group.FirstSeen = finding.FirstSeen
		}
		switch {
		case finding.Severity == result.Info:
		case finding.Status == result.New:
			group.New++
		case finding.Worsened():
			group.Worsened++
		}
	}
	delete(applications, "")
	delete(teams, "")
	group.Applications, group.Teams = len(applications), list(slices.Sorted(maps.Keys(teams)))
	return group
}
