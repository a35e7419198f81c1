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
	status := d.Resource.SyncStatus()
	mayBeOutOfSync := status != argocd.Synced && status != argocd.Unknown
	return d.Shown && mayBeOutOfSync && !d.Resource.RenderedDifferently()
}

// refusal gives the reason for which the cluster did not take the object as Git has it now, or "".
func refusal(r *facts.Resource) string {
	return facts.Once(r, "refusal", func() string { return findRefusal(r) })
}

func findRefusal(r *facts.Resource) string {
	// A server-side diff is a dry run, so there a refusal shows as a comparison error. One about the schema stays that.
	if reason := dryRunRefusal(r); reason != "" && !strings.Contains(reason, "typed patch object") && !ruleSpoilsDryRun(r) {
		return reason
	}
	attempt := r.App.Status.Operation
	outcome := attempt.ResultFor(r.Key)
	failed := (attempt.Failed() || attempt.Retrying()) && outcome.Status == "SyncFailed"
	if !failed || r.SameAsAttempted() == facts.No {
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
	outOfSync := r.Role == facts.Compared && r.SyncStatus() == argocd.OutOfSync && r.App.HasFreshVerdict()
	whollyCompared := r.App.Rendered && !r.Incomplete
	hasCause := len(r.OtherClaimants) > 0 || r.Forbidden() || slices.ContainsFunc(r.Differences, func(d *facts.Difference) bool { return d.Shown })
	return outOfSync && whollyCompared && !hasCause
}

// dropWarning says what dropping a field from Git does to the live value.
func dropWarning(g group) string {
	if g.first().Path.Under("spec", "replicas") {
		return "The first sync after replicas leaves Git scales the workload to 1, until the autoscaler acts. Take it out of last-applied first."
	}
	return "The first sync after a field leaves Git removes its live value, until the controller writes it again."
}

// liveIsNotFromGit is true for a value that Argo CD did not apply, and that no earlier revision is known to have.
func liveIsNotFromGit(d *facts.Difference) bool {
	return !d.LiveIsAsApplied() && d.LiveWasInGit() != facts.Yes
}

// cameFromGit is true for a live value that an earlier revision is known to have.
func cameFromGit(d *facts.Difference) bool { return d.LiveWasInGit() == facts.Yes }
