package page

import (
	"slices"
	"time"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/grouping"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

const (
	// eagerFindings is how many findings are plain markup. The rest are in <noscript>, which a browser with
	// scripts skips as text until the finding or its group is opened.
	eagerFindings = 300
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
	// eager counts the members whose rows are plain markup. The rest share one <noscript>, until the group is opened.
	eager int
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
	v.eager = min(max(eagerFindings-l.listed, 0), len(members))
	l.listed += len(members)
	for _, finding := range members {
		v.Members = append(v.Members, &findingView{finding, l, len(members) > 1, len(members) == 1 && v.eager == 0})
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

// Eager gives the members that a browser parses at once.
func (g *groupView) Eager() []*findingView { return g.Members[:g.eager] }

// Folded gives the rest.
func (g *groupView) Folded() []*findingView { return g.Members[g.eager:] }

// Lead is the finding that stands for the group.
func (g *groupView) Lead() *findingView { return g.Members[0] }

// ArgoCDSays is Argo CD's verdict, where it is the same for all of the group.
func (g *groupView) ArgoCDSays() string {
	says := g.Lead().ArgoCDSays
	if slices.ContainsFunc(g.Members, func(f *findingView) bool { return f.ArgoCDSays != says }) {
		return ""
	}
	return says
}
