package facts

import (
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
)

// SkippedBySync reports whether syncs pass over the resource, as it is Synced and they apply only what is not.
func (r *Resource) SkippedBySync() bool {
	return r.SyncStatus() == argocd.Synced && r.App.SyncOption("ApplyOutOfSyncOnly=true")
}

// NextSync says what the next sync does to the live value of a field.
func (d *Difference) NextSync() argocd.Effect {
	if d.Resource.SkippedBySync() {
		return argocd.Keeps
	}
	return d.Resource.View.Effect(d.Difference, d.Covers)
}

// SelfHeals counts how often auto-sync has healed the revision that is compared.
func (a *Application) SelfHeals() int {
	if !a.SyncedThisRevision() {
		return 0
	}
	return a.Status.Operation.Request.Sync.AutoHealAttempts
}

// AppliedByLatestSync reports whether the latest sync succeeded in applying the resource as Git has it now, all of it.
func (r *Resource) AppliedByLatestSync() bool {
	sync := r.App.Status.Operation
	succeeded := sync.Phase == "Succeeded" && sync.ResultFor(r.Key).Status == "Synced"
	keptLiveValues := slices.Contains(sync.Request.Sync.SyncOptions, argocd.RespectOption)
	isCurrent := r.App.SyncedThisRevision() && r.App.HasFreshVerdict()
	return succeeded && !keptLiveValues && isCurrent
}

// SurvivedSync reports whether the live value was written before the latest sync, which applied Git's over it.
func (d *Difference) SurvivedSync() bool {
	if d.IsWhole() || d.Writer == nil || d.Writer.Time.IsZero() {
		return false
	}
	return d.Resource.AppliedByLatestSync() && d.Writer.Time.Before(d.Resource.App.Status.Operation.StartedAt)
}

// AsServerStoredIt reports whether the live value is what the server made of Git's: Argo CD applied that, no webhook
// matches, and any later writer would have taken the field over.
func (d *Difference) AsServerStoredIt() bool {
	r := d.Resource
	if d.IsWhole() || d.Nature != diff.RealChange || len(r.Mutators) > 0 {
		return false
	}
	asCreated := d.Writer == nil && r.NeverChanged() && !d.IsMetadata()
	untouched := d.OwnedByArgoCD() || asCreated
	// Under a respected rule, what Argo CD applied may itself have come from the cluster.
	cannotBeCopied := !r.App.RespectsIgnoreRules() || len(r.View.Rules) == 0
	if !untouched || !cannotBeCopied || !r.App.Rendered {
		return false
	}
	return d.WasApplied() && d.LiveWasInGit() != Yes && !d.ByArgoCDItself()
}

// RemadeByHook reports whether it is a value in a lasting hook that each sync replaces with a new one.
func (d *Difference) RemadeByHook() bool {
	r := d.Resource
	madeBySync := r.Role == Hook && d.Kind == diff.Changed && d.Writer == nil
	if !madeBySync || d.IsMetadata() {
		return false
	}
	return r.isLastingHook() && d.Unstable() == Yes
}
