package page

import (
	"slices"
	"time"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/grouping"
	"github.com/driftaudit/driftaudit/report/internal/present"
	"github.com/driftaudit/driftaudit/report/internal/sidebyside"
	"github.com/driftaudit/driftaudit/report/internal/waiver"
)

const (
	// eagerFindings is how many findings have their details as plain markup. Those of the rest are in <noscript>,
	// which a browser with scripts skips as text until the finding is opened.
	eagerFindings = 300
	maxFields     = 50
)

type lists struct {
	Open, Info, Waived, Unverified, Resolved findingList
}

type findingList struct {
	Groups []*groupView
	Count  int
}

// groupView with one finding is shown as that finding.
type groupView struct {
	result.Group
	News, Reach, Age string
	Members          []*findingView
}

type findingView struct {
	*result.Finding
	page *lister
	// InGroup is set where the group's line has already named the cause.
	InGroup  bool
	Deferred bool
}

type fieldView struct {
	result.Field
	Git, Cluster []sidebyside.Span
	Added        bool
}

type lister struct {
	res     *result.Result
	waivers map[string]result.WaiverUse
	rules   map[string]bool
	listed  int
}

func newLists(res *result.Result) lists {
	l := &lister{res: res, waivers: map[string]result.WaiverUse{}, rules: map[string]bool{}}
	for _, rule := range res.IgnoreRules {
		l.rules[ruleAnchor(rule.Application, rule.ID)] = true
	}
	for _, use := range res.Waivers {
		l.waivers[use.Key] = use
	}
	var all lists
	findings := present.ByID(res.Findings)
	for _, group := range res.Groups {
		list := &all.Open
		if group.Severity == result.Info {
			list = &all.Info
		}
		members := make([]*result.Finding, len(group.Findings))
		for i, id := range group.Findings {
			members[i] = findings[id]
		}
		l.add(list, group, members).News = present.GroupNews(res, group)
	}
	all.Waived = l.byCause(slices.DeleteFunc(slices.Clone(res.Findings), func(f result.Finding) bool { return !f.Waived() }))
	all.Unverified, all.Resolved = l.byCause(res.Unverified), l.byCause(res.Resolved)
	return all
}

// byCause groups findings that are not open, and so are in none of the result's groups.
func (l *lister) byCause(findings []result.Finding) findingList {
	pointers := make([]*result.Finding, len(findings))
	for i := range findings {
		pointers[i] = &findings[i]
	}
	var list findingList
	for _, members := range grouping.ByCause(pointers) {
		group := grouping.Describe(members)
		group.ID = ""
		l.add(&list, group, members)
	}
	return list
}

func (l *lister) add(list *findingList, group result.Group, members []*result.Finding) *groupView {
	v := &groupView{Group: group, Reach: present.GroupReach(group, members[0]), Age: l.age(group.FirstSeen)}
	for _, finding := range members {
		l.listed++
		v.Members = append(v.Members, &findingView{finding, l, len(members) > 1, l.listed > eagerFindings})
	}
	list.Groups, list.Count = append(list.Groups, v), list.Count+len(members)
	return v
}

// age is empty on a first run, when nothing has one.
func (l *lister) age(firstSeen time.Time) string {
	if l.res.Baseline == nil {
		return ""
	}
	return present.Age(firstSeen, l.res.Run.Time)
}

// Target is the anchor that leads to a group.
func (g *groupView) Target() string {
	if len(g.Members) == 1 {
		return present.Anchor(g.Members[0].ID)
	}
	return g.ID
}

// Title is the finding's cause.
func (f *findingView) Title() string { return grouping.Cause(f.Finding) }

// Age says how long the finding has lasted.
func (f *findingView) Age() string { return f.page.age(f.FirstSeen) }

// Days is the age that the filter compares.
func (f *findingView) Days() int { return present.Days(f.FirstSeen, f.page.res.Run.Time) }

// Change is "new", "worse" or nothing.
func (f *findingView) Change() string {
	switch {
	case f.Status == result.New && f.page.res.Baseline != nil:
		return "new"
	case f.Worsened():
		return "worse"
	}
	return ""
}

// ApplicationURL is the Application's page in Argo CD.
func (f *findingView) ApplicationURL() string {
	return present.ApplicationURL(f.page.res.Run.ArgoCD, f.Application)
}

// Waivers looks up waivers by their keys.
func (f *findingView) Waivers(keys []string) []result.WaiverUse {
	uses := make([]result.WaiverUse, len(keys))
	for i, key := range keys {
		uses[i] = f.page.waivers[key]
	}
	return uses
}

// Draft is a waiver to copy, for a finding that is open.
func (f *findingView) Draft() string {
	if f.Waived() || f.Status == result.Resolved || f.Status == result.Unverified {
		return ""
	}
	return waiver.Draft(f.Finding)
}

// Differences sets Git beside live for the first fields.
func (f *findingView) Differences() []fieldView {
	fields, _ := present.Head(f.Fields, maxFields)
	views := make([]fieldView, len(fields))
	for i, field := range fields {
		views[i] = fieldView{Field: field, Added: slices.Contains(f.AddedFields, field.Path)}
		views[i].Git, views[i].Cluster = sidebyside.Compare(field.Desired, field.Live)
	}
	return views
}

// MoreFields counts those that Differences leaves out.
func (f *findingView) MoreFields() int { return max(0, len(f.Fields)-maxFields) }

// RuleAnchor leads to the finding's rule in the inventory: its Application's own, or else argocd-cm's.
func (f *findingView) RuleAnchor() string {
	if own := ruleAnchor(f.Application, f.Rule.ID); f.page.rules[own] {
		return own
	}
	if shared := ruleAnchor("", f.Rule.ID); f.page.rules[shared] {
		return shared
	}
	return "rules"
}

func ruleAnchor(application result.ApplicationID, id string) string {
	return present.Join("-", "r", string(application), id)
}
