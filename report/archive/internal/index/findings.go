package index

import (
	"cmp"
	"slices"

	"github.com/driftaudit/driftaudit/audit/result"
)

// Findings are the period's episodes. As in the reports, the counts leave out info.
type Findings struct {
	// Sections each have the episodes in one state.
	Sections []Section
	Info     []*Episode
	// Total counts all but Info. The others are the lengths of sections.
	Total, Open, Unverified, Waived, Resolved int
	// MedianToResolve is empty where none was resolved.
	MedianToResolve string
}

// Section is the episodes that were in one state at the end of the period.
type Section struct {
	State    State
	Episodes []*Episode
}

// Findings sums up the runs that were added.
func (p *Page) Findings() Findings {
	episodes := slices.Clone(p.history.episodes)
	slices.SortStableFunc(episodes, func(a, b *Episode) int {
		return cmp.Or(b.Worst.Rank()-a.Worst.Rank(), a.FirstSeen.Compare(b.FirstSeen))
	})
	var f Findings
	byState := map[State][]*Episode{}
	for _, e := range episodes {
		if e.Severity == result.Info {
			f.Info = append(f.Info, e)
		} else {
			byState[e.State], f.Total = append(byState[e.State], e), f.Total+1
		}
	}
	for _, state := range states {
		if len(byState[state]) > 0 {
			f.Sections = append(f.Sections, Section{state, byState[state]})
		}
	}
	f.Open, f.Unverified, f.Waived, f.Resolved = len(byState[open]), len(byState[unverified]), len(byState[waived]), len(byState[resolved])
	if f.Resolved > 0 {
		ended := slices.SortedFunc(slices.Values(byState[resolved]), func(a, b *Episode) int {
			return cmp.Compare(a.Ended.Sub(a.FirstSeen), b.Ended.Sub(b.FirstSeen))
		})
		f.MedianToResolve = ended[len(ended)/2].Lasted()
	}
	return f
}
