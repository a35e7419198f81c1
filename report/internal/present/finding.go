package present

import (
	"fmt"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/result"
)

// Anchor is the fragment of report.html at which a finding is.
func Anchor(findingID string) string { return "f-" + findingID }

// ByID indexes findings.
func ByID(findings []result.Finding) map[string]*result.Finding {
	index := make(map[string]*result.Finding, len(findings))
	for i := range findings {
		index[findings[i].ID] = &findings[i]
	}
	return index
}

// AlarmingGroups gives the groups above info, in their order.
func AlarmingGroups(res *result.Result) []result.Group {
	return slices.DeleteFunc(slices.Clone(res.Groups), func(group result.Group) bool { return group.Severity == result.Info })
}

// GroupsTitle heads the first groups.
func GroupsTitle(res *result.Result) string {
	if res.Baseline == nil {
		return "Worst first"
	}
	return "New and worst"
}

// GroupNews gives "new", "3 new" or "1 worse, 2 reopened"; nothing on a first run, when all is new.
func GroupNews(res *result.Result, group result.Group) string {
	if res.Baseline == nil {
		return ""
	}
	var parts []string
	for _, news := range []struct {
		count int
		label string
	}{{group.New - group.CameBack, "new"}, {group.CameBack, "came back"}, {group.Worsened, "worse"}, {group.Reopened, "reopened"}} {
		if news.count == len(group.Findings) {
			return news.label
		}
		parts = appendCount(parts, news.count, news.label)
	}
	return strings.Join(parts, ", ")
}

// GroupReach names the one finding of a group, or counts them.
func GroupReach(group result.Group, first *result.Finding) string {
	switch {
	case len(group.Findings) == 1:
		return Subject(first)
	case group.Applications == 0:
		return Count(len(group.Findings), "finding")
	case group.Applications == 1 && first.Application != "":
		return Count(len(group.Findings), "finding") + " in " + string(first.Application)
	}
	return Count(len(group.Findings), "finding") + " in " + Count(group.Applications, "Application")
}

// Worsening says how a finding has worsened, or nothing.
func Worsening(finding *result.Finding) string {
	var severity, fields string
	if finding.WorsenedFrom != "" {
		severity = "was " + string(finding.WorsenedFrom)
	}
	if n := len(finding.AddedFields); n > 0 {
		fields = Count(n, "more field")
	}
	return Join(", ", severity, fields)
}

// MaxFields is how many of a finding's fields are shown to people. report.json has them all.
const MaxFields = 50

// FieldLines words a finding's first fields, and counts the rest.
func FieldLines(finding *result.Finding, word func(result.Field) string) []string {
	shown, rest := Head(finding.Fields, MaxFields)
	var lines []string
	for _, field := range shown {
		lines = append(lines, word(field))
	}
	if rest > 0 {
		lines = append(lines, "… and "+Count(rest, "more field")+" in report.json")
	}
	return lines
}

// Detail is a finding as plain text, for a format that has one place to put it.
func Detail(finding *result.Finding) string {
	lines := []string{Subject(finding), finding.Summary, finding.Why}
	if who := Who(finding); who != "" {
		lines = append(lines, "Who: "+who)
	}
	lines = append(lines, FieldLines(finding, func(field result.Field) string {
		return fmt.Sprintf("%s: Git %s, live %s", field.Path, Brief(field.Desired), Brief(field.Live))
	})...)
	for _, place := range finding.Places {
		lines = append(lines, Join(". ", "In Git: "+Place(place), Sharing(place)))
	}
	if finding.Fix.Text != "" {
		lines = append(lines, "Fix: "+finding.Fix.Text)
	}
	if finding.Fix.Warning != "" {
		lines = append(lines, "Warning: "+finding.Fix.Warning)
	}
	for _, snippet := range finding.Fix.Snippets {
		lines = append(lines, Caption(snippet), snippet.Text)
	}
	return Block(Join("\n", lines...))
}

// Effect is one kind of change that a what-if would bring.
type Effect struct {
	Title     string
	Locations []result.Location
}

// Effects lists a what-if's effects, the most harmful first.
func Effects(whatIf *result.WhatIf) []Effect {
	return []Effect{
		{"The next sync would delete", whatIf.Deleted},
		{"The next sync would overwrite", whatIf.Overwritten},
		{"Argo CD would stop showing", whatIf.Hidden},
		{"Argo CD would start to show", whatIf.Visible},
	}
}
