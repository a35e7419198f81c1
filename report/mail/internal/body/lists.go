package body

import (
	"fmt"
	"slices"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/grouping"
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
		first = append(first, item{Name: "No Application belongs to " + w.name(present.Teams(w.Teams)), Detail: "Check the teams of this mail's route."})
	}
	if w.Failures > 0 {
		first = append(first, item{Name: present.Count(w.Failures, "run") + " failed since the last mail", Detail: "The archive has the cause of each."})
	}
	if n := present.FiguresOf(res.Totals).Unverified; n > 0 {
		first = append(first, item{Name: present.Count(n, "earlier finding") + " could not be checked", Detail: "A finding is resolved only when its cause is seen to be gone."})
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
		stuckApplication := f.Category == result.Stuck && f.Application != ""
		return !stuckApplication || f.Waived() || f.Severity == result.Info
	})
	slices.SortStableFunc(findings, func(a, b result.Finding) int { return a.FirstSeen.Compare(b.FirstSeen) })
	seen := map[result.ApplicationID]bool{}
	findings = slices.DeleteFunc(findings, func(f result.Finding) bool {
		again := seen[f.Application]
		seen[f.Application] = true
		return again
	})
	return listOf("Stuck the longest", findings, func(f result.Finding) item {
		return item{Name: w.name(string(f.Application)), Detail: w.name(grouping.Cause(&f)), Aside: w.seenFor(f)}
	})
}

// seenFor gives no age for what this run saw first: it may have been there for years.
func (w wording) seenFor(f result.Finding) string {
	if !f.FirstSeen.Before(w.Result.Run.Time) {
		return "first seen now"
	}
	return present.Age(f.FirstSeen, w.Result.Run.Time)
}

// waivers lists those that leave a finding open, then those that soon will, and then those that can go.
func (w wording) waivers() list {
	var pressing, unused []result.WaiverUse
	for _, use := range w.Result.Waivers {
		leavesOpen := use.State != result.WaiverActive && len(use.Findings) > 0
		if leavesOpen || present.ExpiresSoon(use, w.Result.Run.Time) {
			pressing = append(pressing, use)
		} else if use.State != result.WaiverActive {
			unused = append(unused, use)
		}
	}
	slices.SortStableFunc(pressing, func(a, b result.WaiverUse) int { return a.Expires.Compare(b.Expires) })
	return listOf("Waivers to renew or drop", append(pressing, unused...), func(use result.WaiverUse) item {
		aside := string(use.State)
		switch use.State {
		case result.WaiverActive:
			aside = "expires " + present.Date(use.Expires)
		case result.WaiverExpired:
			aside = "expired " + present.Date(use.Expires)
		default:
		}
		detail := fmt.Sprintf("%s (%s; approved by %s)", w.name(use.Reason), present.Count(len(use.Findings), "finding"), w.name(use.Approver))
		return item{Name: w.name(present.WaiverScope(use.Waiver)), Detail: detail, Aside: aside}
	})
}

func (w wording) resolved() list {
	return w.endedList("Resolved", w.Result.Resolved, func(first *result.Finding) string { return string(first.Severity) })
}

func (w wording) cameAndWent() list {
	return w.endedList("Appeared and went since the last mail", w.CameAndWent, func(first *result.Finding) string {
		return string(first.Severity) + ", " + present.Date(first.FirstSeen)
	})
}

// endedList has an item for each cause above info. What it leaves out is counted in findings, as the headline is.
func (w wording) endedList(title string, findings []result.Finding, aside func(first *result.Finding) string) list {
	var counted []*result.Finding
	for i := range findings {
		if findings[i].Severity != result.Info {
			counted = append(counted, &findings[i])
		}
	}
	rest := len(counted)
	l := listOf(title, grouping.ByCause(counted), func(group []*result.Finding) item {
		rest -= len(group)
		where := w.name(present.Subject(group[0]))
		if len(group) > 1 {
			where += " and " + present.Number(len(group)-1) + " more"
		}
		return item{Name: w.name(grouping.Cause(group[0])), Detail: present.Join(" · ", where, present.Endings(group)), Aside: aside(group[0])}
	})
	if rest > 0 {
		l.More = "And " + present.Count(rest, "more finding") + "."
	}
	return l
}
