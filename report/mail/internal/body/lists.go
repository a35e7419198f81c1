package body

import (
	"fmt"
	"slices"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

const maxItems = 5

// list is a short section. More counts the items that were left out.
type list struct {
	Title string
	Items []item
	More  string
}

type item struct{ Name, Detail, Aside string }

// listOf words the first of some things.
func listOf[T any](title string, things []T, word func(T) item) list {
	l := list{Title: title}
	shown, rest := present.Head(things, maxItems)
	for _, thing := range shown {
		l.Items = append(l.Items, word(thing))
	}
	if rest > 0 {
		l.More = "And " + present.Number(rest) + " more."
	}
	return l
}

func (w wording) gaps() list {
	res := w.Result
	var first []item
	if res.Run.Incomplete != "" {
		first = append(first, item{Name: "The audit stopped early", Detail: w.sentence(res.Run.Incomplete)})
	}
	if len(res.Applications) == 0 && len(w.Teams) > 0 {
		first = append(first, item{Name: "No Application belongs to " + w.name(teamNames(w.Teams)), Detail: "Check the teams of this mail's route."})
	}
	if w.Failures > 0 {
		first = append(first, item{Name: present.Count(w.Failures, "run") + " failed since the last mail", Detail: "The archive has the cause of each."})
	}
	if n := res.Totals.Unverified.AtLeast(result.Low); n > 0 {
		first = append(first, item{Name: present.Count(n, "earlier finding") + " could not be checked", Detail: "What was not checked is never counted as resolved."})
	}
	l := listOf("What could not be audited", present.BlindSpots(res), func(spot present.BlindSpot) item {
		spot.Scopes = slices.Clone(spot.Scopes)
		spot.Scopes[0] = w.name(spot.Scopes[0])
		return item{Name: spot.Where(), Detail: w.sentence(spot.Reason)}
	})
	l.Items = append(first, l.Items...)
	return l
}

func (w wording) stuck() list {
	findings := slices.DeleteFunc(slices.Clone(w.Result.Findings), func(f result.Finding) bool {
		return f.Category != result.Stuck || f.Waived() || f.Application == "" || f.Severity == result.Info
	})
	slices.SortStableFunc(findings, func(a, b result.Finding) int { return a.FirstSeen.Compare(b.FirstSeen) })
	seen := map[result.ApplicationID]bool{}
	findings = slices.DeleteFunc(findings, func(f result.Finding) bool {
		again := seen[f.Application]
		seen[f.Application] = true
		return again
	})
	return listOf("Stuck the longest", findings, func(f result.Finding) item {
		return item{Name: w.name(string(f.Application)), Detail: w.name(causeOf(f)), Aside: w.seenFor(f)}
	})
}

// seenFor gives no age for what this run saw first: it may have been there for years.
func (w wording) seenFor(f result.Finding) string {
	if !f.FirstSeen.Before(w.Result.Run.Time) {
		return "first seen now"
	}
	return present.Age(f.FirstSeen, w.Result.Run.Time)
}

func (w wording) waivers() list {
	uses := slices.DeleteFunc(slices.Clone(w.Result.Waivers), func(use result.WaiverUse) bool {
		return !present.ExpiresSoon(use, w.Result.Run.Time) && (use.State != result.WaiverExpired || len(use.Findings) == 0)
	})
	slices.SortStableFunc(uses, func(a, b result.WaiverUse) int { return a.Expires.Compare(b.Expires) })
	return listOf("Waivers to renew or drop", uses, func(use result.WaiverUse) item {
		when := "expires "
		if use.State == result.WaiverExpired {
			when = "expired "
		}
		detail := fmt.Sprintf("%s (%s; approved by %s)", w.name(use.Reason), present.Count(len(use.Findings), "finding"), w.name(use.Approver))
		return item{Name: w.name(present.WaiverScope(use.Waiver)), Detail: detail, Aside: when + present.Date(use.Expires)}
	})
}

func (w wording) resolved() list {
	return listOf("Resolved", byCause(w.Result.Resolved), func(findings []result.Finding) item {
		return w.causeItem(findings, string(findings[0].Severity))
	})
}

func (w wording) fleeting() list {
	return listOf("Appeared and went since the last mail", byCause(w.Fleeting), func(findings []result.Finding) item {
		return w.causeItem(findings, string(findings[0].Severity)+", "+present.Date(findings[0].FirstSeen))
	})
}

func (w wording) causeItem(findings []result.Finding, aside string) item {
	where := w.name(present.Subject(&findings[0]))
	if rest := len(findings) - 1; rest > 0 {
		where += " and " + present.Number(rest) + " more"
	}
	return item{Name: w.name(causeOf(findings[0])), Detail: where, Aside: aside}
}

// byCause groups the findings above info, in the order of each group's first.
func byCause(findings []result.Finding) [][]result.Finding {
	var groups [][]result.Finding
	position := map[[2]string]int{}
	for _, finding := range findings {
		if finding.Severity == result.Info {
			continue
		}
		key := [2]string{finding.Check, causeOf(finding)}
		if _, known := position[key]; !known {
			position[key], groups = len(groups), append(groups, nil)
		}
		groups[position[key]] = append(groups[position[key]], finding)
	}
	return groups
}
