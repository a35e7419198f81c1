package history

import (
	"fmt"
	"slices"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

const ownClusterServer = "https://kubernetes.default.svc"

// Mismatch says why baseline cannot be an earlier run of the installation in res, or gives nothing.
func Mismatch(res, baseline *result.Result) string {
	const other = "it is from another Argo CD installation"
	now, then := res.Run.ArgoCD, baseline.Run.ArgoCD
	uid, earlierUID := ownClusterUID(res), ownClusterUID(baseline)
	identified := uid != "" && earlierUID != ""
	switch {
	case differ(now.Namespace, then.Namespace):
		return fmt.Sprintf("%s (in namespace %s, not %s)", other, then.Namespace, now.Namespace)
	case differ(uid, earlierUID):
		return fmt.Sprintf("%s (on the cluster with UID %s, not %s)", other, earlierUID, uid)
	case !identified && differ(now.URL, then.URL):
		return fmt.Sprintf("%s (at %s, not %s)", other, then.URL, now.URL)
	case !identified && strangers(res.Applications, baseline.Applications):
		return other + " (the two have no Application in common)"
	case baseline.Run.Time.After(res.Run.Time):
		return fmt.Sprintf("it is from %s, later than this run's %s", present.Moment(baseline.Run.Time), present.Moment(res.Run.Time))
	}
	return ""
}

func differ(a, b string) bool { return a != "" && b != "" && a != b }

func ownClusterUID(res *result.Result) string {
	for _, cluster := range res.Run.Clusters {
		if cluster.Server == ownClusterServer {
			return cluster.UID
		}
	}
	return ""
}

func strangers(now, then []result.Application) bool {
	known := make(map[result.ApplicationID]bool, len(now))
	for _, application := range now {
		known[application.ID] = true
	}
	return len(now) > 0 && len(then) > 0 &&
		!slices.ContainsFunc(then, func(application result.Application) bool { return known[application.ID] })
}
