package facts

import (
	"slices"
	"time"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/internal/kube"
)

const (
	// longestRound is twice the five minutes that self-heal waits at most, by default.
	longestRound = 10 * time.Minute
	// fewestRounds is how often self-heal must have run before that alone tells of a fight.
	fewestRounds = 3
	// manyRounds is more than edits by hand add up to at one revision.
	manyRounds = 20
)

// LastSetByArgoCD is the latest time at which Argo CD is known to have written the object, or the zero time.
func (r *Resource) LastSetByArgoCD() time.Time {
	var times []time.Time
	if attempt := r.App.LatestSync(); attempt.ResultFor(r.Key).Status != "" || r.isInSelfHeal() {
		times = append(times, attempt.StartedAt, attempt.FinishedAt)
	}
	for _, manager := range r.Managers {
		if argocd.IsManager(manager.Name) {
			times = append(times, manager.Time)
		}
	}
	return slices.MaxFunc(append(times, time.Time{}), time.Time.Compare)
}

// isInSelfHeal goes by the list of resources, which no other automated sync has. Argo CD leaves their namespaces out.
func (r *Resource) isInSelfHeal() bool {
	request := r.App.LatestSync().Request
	return request.InitiatedBy.Automated && slices.ContainsFunc(request.Sync.Resources, func(key kube.Key) bool {
		return key.GroupKind() == r.Key.GroupKind() && key.Name == r.Key.Name
	})
}

// SelfHealedLately reports whether self-heal has just set the object back to what Git has now, or is doing so.
func (r *Resource) SelfHealedLately() bool {
	app, attempt := r.App, r.App.LatestSync()
	ofThisRevision := attempt.Running() || app.SyncedThisRevision()
	working := app.Frozen == "" && !attempt.Failed() && !attempt.Retrying()
	return r.isInSelfHeal() && ofThisRevision && working && app.Now.Sub(r.LastSetByArgoCD()) < longestRound
}

// SelfHealLoops reports whether self-heal keeps setting the object back. From 3.3 its count lasts as long as the
// revision does, so a small count must also be high for the revision's age.
func (r *Resource) SelfHealLoops() bool {
	status := r.App.Status
	rounds := r.App.LatestSync().Request.Sync.AutoHealAttempts
	if rounds < fewestRounds || !r.SelfHealedLately() {
		return false
	}
	if rounds >= manyRounds {
		return true
	}
	return len(status.History) > 0 && r.App.Now.Sub(status.History[len(status.History)-1].DeployedAt) < time.Duration(rounds)*longestRound
}
