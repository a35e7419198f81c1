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

// lists each have as many findings as the figure of that name. PastInfo has the resolved and unverified ones of severity info.
type lists struct {
	Open, Waived, Unverified, Resolved, Info, PastInfo, PastEvents findingList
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
	// These three are by a finding's ID.
	findings     map[string]*result.Finding
	predecessors map[string][]*result.Finding
	countedBy    map[string][]string
	listed       int
}

func newLister(res *result.Result) *lister {
	l := &lister{
		res: res, waivers: map[string]result.WaiverUse{}, rules: map[string]bool{},
		findings: present.ByID(res.Findings), predecessors: map[string][]*result.Finding{}, countedBy: map[string][]string{},
	}
	for _, rule := range res.IgnoreRules {
		l.rules[ruleAnchor(rule.Application, rule.ID)] = true
	}
	for _, use := range res.Waivers {
		l.waivers[use.Key] = use
		for _, id := range use.Findings {
			l.countedBy[id] = append(l.countedBy[id], use.Key)
		}
	}
	for i, finding := range res.Resolved {
		if finding.Ending != nil {
			l.predecessors[finding.Ending.Finding] = append(l.predecessors[finding.Ending.Finding], &res.Resolved[i])
		}
	}
	return l
}

func newLists(res *result.Result) lists {
	l := newLister(res)
	var all lists
	for _, group := range res.Groups {
		list := &all.Open
		if group.Severity == result.Info {
			list = &all.Info
		}
		members := make([]*result.Finding, len(group.Findings))
		for i, id := range group.Findings {
			members[i] = l.findings[id]
		}
		l.add(list, group, members).News = present.GroupNews(res, group)
	}
	l.addByCause(slices.DeleteFunc(slices.Clone(res.Findings), func(f result.Finding) bool { return !f.Waived() }), &all.Waived, &all.Info)
	l.addByCause(res.Unverified, &all.Unverified, &all.PastInfo)
	l.addByCause(res.Resolved, &all.Resolved, &all.PastInfo)
	l.addByCause(res.PastEvents, &all.PastEvents, &all.PastInfo)
	return all
}

// addByCause groups findings that are not open, and so are in none of the result's groups.
func (l *lister) addByCause(findings []result.Finding, counted, info *findingList) {
	pointers := make([]*result.Finding, len(findings))
	for i := range findings {
		pointers[i] = &findings[i]
	}
	for _, members := range grouping.ByCause(pointers) {
		group, list := grouping.Describe(members), counted
		if group.ID = ""; group.Severity == result.Info {
			list = info
		}
		l.add(list, group, members)
	}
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
	if g.Lead().IsPast() || slices.ContainsFunc(g.Members, func(f *findingView) bool { return f.ArgoCDSays != says }) {
		return ""
	}
	return says
}
