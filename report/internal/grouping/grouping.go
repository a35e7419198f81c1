// Package grouping gathers the findings of one check that have one cause.
package grouping

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"

	"github.com/driftaudit/driftaudit/audit/result"
)

// Open groups the findings that are not waived, with the new and worst first.
func Open(findings []result.Finding) []result.Group {
	open := make([]*result.Finding, 0, len(findings))
	for i := range findings {
		if !findings[i].Waived() {
			open = append(open, &findings[i])
		}
	}
	slices.SortStableFunc(open, func(a, b *result.Finding) int { return newsRank(b) - newsRank(a) })

	groups, news, alarming := []result.Group{}, map[string]int{}, map[string]bool{}
	for _, finding := range open {
		if finding.Severity != result.Info {
			alarming[groupID(finding)] = true
		}
	}
	for _, members := range ByCause(open) {
		group := Describe(members)
		if group.Severity == result.Info && alarming[group.ID] {
			group.ID += "-info"
		}
		groups, news[group.ID] = append(groups, group), newsRank(members[0])
	}
	slices.SortFunc(groups, func(a, b result.Group) int {
		return cmp.Or(news[b.ID]-news[a.ID], b.Severity.Rank()-a.Severity.Rank(),
			len(b.Findings)-len(a.Findings), cmp.Compare(a.Check, b.Check), cmp.Compare(a.Cause, b.Cause))
	})
	return groups
}

// Fit reports whether the groups hold the open findings and no others.
func Fit(groups []result.Group, findings []result.Finding) bool {
	balance := make(map[string]int, len(findings))
	for i := range findings {
		if !findings[i].Waived() {
			balance[findings[i].ID]++
		}
	}
	for _, group := range groups {
		if len(group.Findings) == 0 {
			return false
		}
		for _, id := range group.Findings {
			balance[id]--
		}
	}
	return !slices.ContainsFunc(slices.Collect(maps.Values(balance)), func(n int) bool { return n != 0 })
}

// ByCause splits findings by check and cause, and keeps their order. Those of severity info stay apart, as no count has them.
func ByCause(findings []*result.Finding) [][]*result.Finding {
	var groups [][]*result.Finding
	type cause struct {
		check, text string
		isInfo      bool
	}
	position := map[cause]int{}
	for _, finding := range findings {
		key := cause{finding.Check, Cause(finding), finding.Severity == result.Info}
		i, known := position[key]
		if !known {
			i, position[key], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], finding)
	}
	return groups
}

// newsRank puts what is new, worse or reopened first, by severity. A critical finding is never old news: it ranks as a new medium.
func newsRank(finding *result.Finding) int {
	switch {
	case finding.Status == result.New || finding.Worsened() || finding.Reopened():
		return finding.Severity.Rank()
	case finding.Severity == result.Critical:
		return result.Medium.Rank()
	}
	return result.Info.Rank()
}

func groupID(finding *result.Finding) string {
	digest := sha256.Sum256([]byte(finding.Check + "\x00" + Cause(finding)))
	return "g-" + hex.EncodeToString(digest[:6])
}

// Cause is a finding's cause or, where it has none, its summary.
func Cause(finding *result.Finding) string { return cmp.Or(finding.Cause, finding.Summary) }

// Describe sums up the findings of one cause.
func Describe(findings []*result.Finding) result.Group {
	first := findings[0]
	group := result.Group{
		ID: groupID(first), Check: first.Check, Cause: Cause(first), Severity: first.Severity, FirstSeen: first.FirstSeen,
	}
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
			if group.New++; finding.CameBack > 0 {
				group.CameBack++
			}
		case finding.Worsened():
			group.Worsened++
		case finding.Reopened():
			group.Reopened++
		}
	}
	delete(applications, "")
	delete(teams, "")
	group.Applications, group.Teams = len(applications), append([]string{}, slices.Sorted(maps.Keys(teams))...)
	return group
}
