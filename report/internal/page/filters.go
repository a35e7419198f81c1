package page

import (
	"maps"
	"slices"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

// filter is a menu. Its name is that of a parameter in the URL, and of a data attribute of each finding.
type filter struct {
	Name, Label string
	Options     []option
	// ByLink marks a filter that a count sets. Its menu is shown only while it is set.
	ByLink bool
}

type option struct{ Value, Label string }

func filters(res *result.Result) []filter {
	severity := filter{Name: "severity", Label: "Severity"}
	for _, s := range present.WorstFirst() {
		severity.Options = append(severity.Options, option{string(s), string(s)})
	}
	category := filter{Name: "category", Label: "Verdict"}
	for _, c := range []result.Category{result.SilentDrift, result.Stuck, result.MisleadingRule, result.Other} {
		category.Options = append(category.Options, option{string(c), present.Category(c)})
	}
	move := filter{Name: "move", Label: "Since the last run", ByLink: true}
	for _, step := range present.Steps(res) {
		move.Options = append(move.Options, option{string(step.Move), step.Label})
	}
	values := func(name, label string, value func(*result.Finding) string) filter {
		return filter{Name: name, Label: label, Options: valuesOf(res, value)}
	}
	return slices.Concat([]filter{
		severity, category,
		values("check", "Check", func(f *result.Finding) string { return f.Check }),
		values("team", "Team", func(f *result.Finding) string { return present.Team(f.Team) }),
		values("cluster", "Cluster", func(f *result.Finding) string { return f.Cluster }),
		values("application", "Application", func(f *result.Finding) string { return present.Application(f.Application) }),
	}, personFilter(res), []filter{
		{Name: "age", Label: "Age", Options: []option{
			{"new", "New"}, {"back", "Came back"}, {"worse", "Worse"}, {"reopened", "Reopened"},
			{"7", "A week or more"}, {"30", "30 days or more"}, {"90", "90 days or more"},
		}},
		move, {Name: "waiver", Label: "Waiver", ByLink: true},
	})
}

func valuesOf(res *result.Result, value func(*result.Finding) string) []option {
	seen := map[string]bool{}
	for _, findings := range [][]result.Finding{res.Findings, res.Unverified, res.Resolved, res.PastEvents} {
		for i := range findings {
			seen[value(&findings[i])] = true
		}
	}
	delete(seen, "")
	options := make([]option, 0, len(seen))
	for _, text := range slices.Sorted(maps.Keys(seen)) {
		options = append(options, option{text, text})
	}
	return options
}
