package page

import (
	"maps"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

// People has a line for each user whom the finding names, as the filter wants them.
func (f *findingView) People() string { return strings.Join(present.People(f.Finding), "\n") }

// Byline names them in the finding's row.
func (f *findingView) Byline() string { return strings.Join(present.People(f.Finding), ", ") }

// personFilter gives no menu where nobody is named.
func personFilter(res *result.Result) []filter {
	people := map[string]bool{}
	for _, findings := range [][]result.Finding{res.Findings, res.Unverified, res.Resolved, res.PastEvents} {
		for i := range findings {
			for _, person := range present.People(&findings[i]) {
				people[person] = true
			}
		}
	}
	if len(people) == 0 {
		return nil
	}
	menu := filter{Name: "person", Label: "Person"}
	for _, person := range slices.Sorted(maps.Keys(people)) {
		menu.Options = append(menu.Options, option{person, person})
	}
	return []filter{menu}
}
