package page

import (
	"slices"
	"strings"
	"time"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/grouping"
	"github.com/driftaudit/driftaudit/report/internal/present"
	"github.com/driftaudit/driftaudit/report/internal/sidebyside"
	"github.com/driftaudit/driftaudit/report/internal/waiver"
)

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
	// Applied is the last-applied value, where that is not Git's.
	Applied string
	Added   bool
}

// Title is the finding's cause.
func (f *findingView) Title() string { return grouping.Cause(f.Finding) }

// Age says how long the finding has lasted.
func (f *findingView) Age() string { return f.page.age(f.FirstSeen) }

// Days is the age that the filter compares.
func (f *findingView) Days() int { return present.Days(f.FirstSeen, f.page.res.Run.Time) }

// Changes are the words by which the age filter finds it.
func (f *findingView) Changes() string {
	var words []string
	add := func(word string, applies bool) {
		if applies {
			words = append(words, word)
		}
	}
	add("new", f.Status == result.New)
	add("back", f.Status == result.New && f.CameBack > 0)
	add("worse", f.Worsened())
	add("reopened", f.Reopened())
	return strings.Join(words, " ")
}

// News is what its line says has happened since the last run, or nothing.
func (f *findingView) News() string {
	switch {
	case f.Status == result.New && f.page.res.Baseline != nil && f.CameBack == 0:
		return "new"
	case f.Worsened():
		return "worse"
	case f.Reopened():
		return "reopened"
	}
	return ""
}

// IsResolved is true of a finding that is shown only as a record.
func (f *findingView) IsResolved() bool { return f.Status == result.Resolved }

// IsPast is true of a finding that is shown as it was last seen.
func (f *findingView) IsPast() bool { return f.IsResolved() || f.Status == result.Unverified }

// RunTime is that of the audited state.
func (f *findingView) RunTime() time.Time { return f.page.res.Run.Time }

// Predecessors are the resolved findings that became this one.
func (f *findingView) Predecessors() []*result.Finding { return f.page.predecessors[f.ID] }

// Successor is the ID of the finding that this one became, if the page has that.
func (f *findingView) Successor() string {
	if f.Ending == nil || f.page.findings[f.Ending.Finding] == nil {
		return ""
	}
	return f.Ending.Finding
}

// CountedBy holds the keys of the waivers that count it among their findings.
func (f *findingView) CountedBy() string { return strings.Join(f.page.countedBy[f.ID], " ") }

// Outgrown says why a waiver does not cover it.
func (f *findingView) Outgrown(use result.WaiverUse) string {
	unnamed, changed := waiver.Shortfall(&use.Waiver, f.Finding)
	return present.Outgrown(use, f.Finding, unnamed, changed)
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
	if f.Waived() || f.IsPast() || f.Event != nil {
		return ""
	}
	return waiver.Draft(f.Finding)
}

// Differences sets Git beside live for the first fields.
func (f *findingView) Differences() []fieldView {
	fields, _ := present.Head(f.Fields, present.MaxFields)
	views := make([]fieldView, len(fields))
	for i, field := range fields {
		views[i] = fieldView{Field: field, Added: slices.Contains(f.AddedFields, field.Path)}
		if field.LastApplied != nil && present.Value(field.LastApplied) != present.Value(field.Desired) {
			views[i].Applied = present.Brief(field.LastApplied)
		}
		views[i].Git, views[i].Cluster = sidebyside.Compare(field.Desired, field.Live)
	}
	return views
}

// MoreFields counts those that Differences leaves out.
func (f *findingView) MoreFields() int { return max(0, len(f.Fields)-present.MaxFields) }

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
