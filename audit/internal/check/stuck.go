package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
)

// showing reports whether Argo CD shows the difference now, as far as its status tells.
func showing(d *facts.Difference) bool {
	says := d.Resource.Says()
	return d.Shown && says != argocd.Synced && says != argocd.Unknown && !d.Resource.RenderedDifferently()
}

// refusal gives the reason for which the cluster did not take the object as Git has it now, or "".
func refusal(r *facts.Resource) string {
	// A server-side diff is a dry run, so there a refusal shows as a comparison error. One about the schema stays that.
	if reason := dryRunRefusal(r); reason != "" && !strings.Contains(reason, "typed patch object") && !ruleSpoilsDryRun(r) {
		return reason
	}
	attempt := r.App.Status.Operation
	outcome := attempt.ResultFor(r.Key)
	if (!attempt.Failed() && !attempt.Retrying()) || outcome.Status != "SyncFailed" || !r.SameAsAttempted() {
		return ""
	}
	return cmp.Or(outcome.Message, attempt.Message)
}

func dryRunRefusal(r *facts.Resource) string {
	for _, message := range r.App.Status.Errors() {
		if _, reason, refused := strings.Cut(message, "dryrun mode for resource "+r.Key.Kind+"/"+r.Key.Name+": "); refused {
			return reason
		}
	}
	return ""
}

// outOfSyncWithNoDifference is true where Argo CD shows something that our comparison does not have.
func outOfSyncWithNoDifference(r *facts.Resource) bool {
	return r.Role == facts.Compared && r.Says() == argocd.OutOfSync && r.App.HasFreshVerdict() && r.App.Render != nil && !r.Incomplete &&
		len(r.Rivals()) == 0 && !slices.ContainsFunc(r.Differences, func(d *facts.Difference) bool { return d.Shown })
}

// dropWarning says what dropping a field from Git does to the live value.
func dropWarning(g group) string {
	if g.first().Path.Under("spec", "replicas") {
		return "The first sync after replicas leaves Git scales the workload to 1, until the autoscaler acts. Take it out of last-applied first."
	}
	return "The first sync after a field leaves Git removes its live value, until the controller writes it again."
}
