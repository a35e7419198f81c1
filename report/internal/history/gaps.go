package history

import (
	"cmp"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

// UnstatedGaps gives a gap for each cluster and Application that was not read, where no gap of the result says so.
// With these, the gaps alone tell where a run could not look.
func UnstatedGaps(res *result.Result) []result.Gap {
	type scope struct {
		application result.ApplicationID
		cluster     string
	}
	// stated has every scope with a gap, and is true where that takes in all of it.
	stated := map[scope]bool{}
	state := func(gap result.Gap) {
		key := scope{application: gap.Application}
		if gap.Application == "" {
			key.cluster = gap.Cluster
		}
		stated[key] = stated[key] || coversResource(gap, nil)
	}
	for _, gap := range res.Gaps {
		state(gap)
	}
	var gaps []result.Gap
	for _, cluster := range res.Run.Clusters {
		if name := present.Cluster(cluster); cluster.Problem != "" && !stated[scope{cluster: name}] {
			gaps = append(gaps, result.Gap{Cluster: name, Reason: cluster.Problem})
		}
	}
	for _, application := range res.Applications {
		_, own := stated[scope{application: application.ID}]
		wholeCluster, onCluster := stated[scope{cluster: application.Cluster}]
		_, anywhere := stated[scope{}]
		failedUnstated := application.Coverage == result.Failed && !wholeCluster
		partialUnstated := application.Coverage == result.Partial && !onCluster && !anywhere
		if !own && (failedUnstated || partialUnstated) {
			gaps = append(gaps, result.Gap{Application: application.ID, Reason: cmp.Or(application.Reason, "not audited in full")})
		}
	}
	return gaps
}
