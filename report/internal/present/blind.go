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

// Gaps gives the result's gaps, and one more for each cluster and Application whose trouble no gap states.
func Gaps(res *result.Result) []result.Gap {
	gaps := slices.Clone(res.Gaps)
	applications, clusters := map[result.ApplicationID]bool{}, map[string]bool{}
	for _, gap := range gaps {
		applications[gap.Application] = true
		clusters[gap.Cluster] = clusters[gap.Cluster] || (gap.Application == "" && gap.Kind == "")
	}
	for _, cluster := range res.Run.Clusters {
		if cluster.Problem != "" && !clusters[Cluster(cluster)] {
			gaps = append(gaps, result.Gap{Cluster: Cluster(cluster), Reason: cluster.Problem})
		}
	}
	for _, a := range res.Applications {
		if (a.Coverage == result.Failed || a.Coverage == result.Partial) && !applications[a.ID] {
			gaps = append(gaps, result.Gap{Application: a.ID, Cluster: a.Cluster, Reason: a.Reason})
		}
	}
	return gaps
}

// BlindSpots groups Gaps by reason, the widest first.
func BlindSpots(res *result.Result) []BlindSpot {
	var spots []BlindSpot
	position := map[string]int{}
	for _, gap := range Gaps(res) {
		i, known := position[gap.Reason]
		if !known {
			i, position[gap.Reason] = len(spots), len(spots)
			spots = append(spots, BlindSpot{Reason: gap.Reason})
		}
		spots[i].Scopes = append(spots[i].Scopes, GapScope(gap))
	}
	slices.SortStableFunc(spots, func(a, b BlindSpot) int { return cmp.Compare(len(b.Scopes), len(a.Scopes)) })
	return spots
}

// Head gives the first items, up to limit, and how many are left.
func Head[T any](items []T, limit int) (head []T, rest int) {
	n := min(limit, len(items))
	return items[:n], len(items) - n
}
