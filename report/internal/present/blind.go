package present

import (
	"cmp"
	"slices"

	"github.com/driftaudit/driftaudit/audit/result"
)

// BlindSpot is one reason for which the run could not look, and all that it kept the run from.
type BlindSpot struct {
	Reason string
	Scopes []string
}

// Where names the first scope and counts the rest.
func (b BlindSpot) Where() string {
	if len(b.Scopes) == 1 {
		return b.Scopes[0]
	}
	return b.Scopes[0] + " and " + Number(len(b.Scopes)-1) + " more"
}

// BlindSpots groups the gaps by reason. Those that took a whole cluster or Application come first, then the widest.
func BlindSpots(res *result.Result) []BlindSpot {
	var spots []BlindSpot
	position, breadth := map[string]int{}, map[string]int{}
	for _, gap := range res.Gaps {
		i, known := position[gap.Reason]
		if !known {
			i, position[gap.Reason] = len(spots), len(spots)
			spots = append(spots, BlindSpot{Reason: gap.Reason})
		}
		spots[i].Scopes = append(spots[i].Scopes, GapScope(gap))
		breadth[gap.Reason] = max(breadth[gap.Reason], gapBreadth(gap))
	}
	slices.SortStableFunc(spots, func(a, b BlindSpot) int {
		return cmp.Or(breadth[b.Reason]-breadth[a.Reason], len(b.Scopes)-len(a.Scopes))
	})
	return spots
}

func gapBreadth(gap result.Gap) int {
	const part, application, cluster = 0, 1, 2
	switch {
	case gap.Kind != "" || gap.Namespace != "" || gap.Name != "":
		return part
	case gap.Application != "":
		return application
	}
	return cluster
}

// Head gives the first items, up to limit, and how many are left.
func Head[T any](items []T, limit int) (head []T, rest int) {
	n := min(limit, len(items))
	return items[:n], len(items) - n
}
