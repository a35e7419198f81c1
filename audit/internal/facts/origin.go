package facts

import (
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/result"
)

// WasApplied reports whether Argo CD has applied Git's present value, so that the cluster is what changed since.
// It goes by the best evidence that there is: last-applied, the latest sync, status.history, and last the field's owner.
func (d *Difference) WasApplied() bool {
	r, attempt := d.Resource, d.Resource.App.Status.Operation
	switch {
	case !r.App.Rendered && !d.IsWhole():
		return true
	case r.applied != nil:
		return d.GitAgreesWith(r.applied)
	// An operation that ends in Error keeps the results of the one before it.
	case attempt.ResultFor(r.Key).Status == "Synced" && attempt.Phase != "Error" && r.App.SyncedThisRevision():
		return true
	case len(r.past.deployed) > 0:
		latest := r.past.deployed[0].object
		return d.comparableWith(latest) && d.GitAgreesWith(latest)
	}
	return !d.IsWhole() && !d.OwnedByArgoCD() && r.AppliedByArgoCD()
}

// LiveIsAsApplied reports whether the live value is the one that Argo CD applied.
func (d *Difference) LiveIsAsApplied() bool {
	switch r := d.Resource; {
	case d.IsWhole():
		return r.Verdict.InGit() == (d.Live() != nil)
	case r.applied != nil:
		return d.LiveAgreesWith(r.applied)
	case d.Writer != nil:
		return false
	default:
		return d.Kind == diff.OnlyGit || d.OwnedByArgoCD() || len(r.Managers) == 0
	}
}

// Origin says on which side a hidden difference arose.
type Origin int

// The origins.
const (
	UnknownOrigin Origin = iota
	InGit
	InCluster
)

// HiddenOrigin tells where a difference under an ignore rule arose. Last-applied alone cannot: a sync that respects
// the rule copies live values into it.
func (d *Difference) HiddenOrigin() Origin {
	if d.plainlyChangedInCluster() {
		return InCluster
	}
	switch commit := d.Commit(); {
	case d.LiveWasInGit() == Yes && !d.editedByHandAfter(commit):
		return InGit
	case d.ByPerson():
		return InCluster
	case d.gitChangedSinceCreation(commit) && d.syncMayHaveSkippedIt():
		return InGit
	case d.onlyArgoCDWroteIt():
		return InGit
	case d.Writer != nil || d.Resource.past.known():
		return InCluster
	}
	return UnknownOrigin
}

// plainlyChangedInCluster is true where no history is needed to say so.
func (d *Difference) plainlyChangedInCluster() bool {
	byAutoscaler := d.Autoscaled() && d.ByController()
	return !d.Resource.App.Rendered || d.inLastApplied() || byAutoscaler
}

// inLastApplied reports whether last-applied has Git's present value.
func (d *Difference) inLastApplied() bool {
	return d.Resource.applied != nil && d.GitAgreesWith(d.Resource.applied)
}

// editedByHandAfter is false inside an atomic list, whose manager is no evidence for any one item.
func (d *Difference) editedByHandAfter(commit *result.Commit) bool {
	if !d.ByPerson() || d.inAtomicList() {
		return false
	}
	return commit == nil || d.Writer.Time.IsZero() || d.Writer.Time.After(commit.Time)
}

func (d *Difference) gitChangedSinceCreation(commit *result.Commit) bool {
	r := d.Resource
	if d.Git() == nil {
		return false
	}
	return (commit != nil && commit.Time.After(r.Created)) || slices.ContainsFunc(r.past.deployed, func(sync revision) bool {
		return sync.object != nil && !sync.deployedAt.Before(r.Created) && !d.GitAgreesWith(sync.object)
	})
}

// syncMayHaveSkippedIt is false only where a server-side apply is known to have delivered Git's value.
func (d *Difference) syncMayHaveSkippedIt() bool {
	return d.Resource.applied != nil || !d.WasApplied() || d.Resource.App.RespectsIgnoreRules()
}

// onlyArgoCDWroteIt is true for a changed value that can have come from nowhere but an earlier revision.
func (d *Difference) onlyArgoCDWroteIt() bool {
	r := d.Resource
	noOtherSource := len(r.Mutators) == 0 && !r.App.RespectsIgnoreRules()
	return d.Kind == diff.Changed && d.OwnedByArgoCD() && noOtherSource
}
