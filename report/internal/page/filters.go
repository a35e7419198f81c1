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
	return []filter{
		severity, category,
		{"check", "Check", valuesOf(res, func(f *result.Finding) string { return f.Check })},
		{"team", "Team", valuesOf(res, func(f *result.Finding) string { return present.Team(f.Team) })},
		{"cluster", "Cluster", valuesOf(res, func(f *result.Finding) string { return f.Cluster })},
		{"application", "Application", valuesOf(res, func(f *result.Finding) string { return present.Application(f.Application) })},
		{"age", "Age", []option{
			{"new", "New"}, {"worse", "Worse"}, {"7", "A week or more"}, {"30", "30 days or more"}, {"90", "90 days or more"},
		}},
	}
}

func valuesOf(res *result.Result, value func(*result.Finding) string) []option {
	seen := map[string]bool{}
	for _, findings := range [][]result.Finding{res.Findings, res.Unverified, res.Resolved} {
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
