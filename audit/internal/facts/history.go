package facts

import (
	"slices"
	"time"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// history is History with its objects made ready for comparison.
type history struct {
	commits, deployed []version
	attempted         *version
}

type version struct {
	*Version
	objects map[kube.Key]kube.Content
}

// past gives the Application's earlier renders. Where they were not gathered it notes that they are wanted.
func (r *Resource) past() *history {
	a := r.App
	if a.History == nil {
		if a.Wants.History == nil {
			a.Wants.History = map[kube.Key]bool{}
		}
		if a.Render != nil {
			a.Wants.History[r.Key] = true
		}
		return &history{}
	}
	if a.history == nil {
		stored := a.History
		a.history = &history{commits: a.prepareAll(stored.Commits), deployed: a.prepareAll(stored.Deployed)}
		if stored.Attempted != nil {
			a.history.attempted = &version{stored.Attempted, a.prepare(stored.Attempted.Manifests)}
		}
	}
	return a.history
}

func (a *Application) prepareAll(stored []Version) []version {
	versions := make([]version, len(stored))
	for i := range stored {
		versions[i] = version{&stored[i], a.prepare(stored[i].Manifests)}
	}
	return versions
}

func (a *Application) prepare(manifests []argocd.Manifest) map[kube.Key]kube.Content {
	objects := map[kube.Key]kube.Content{}
	for _, target := range a.Settings.Targets(a.Application, manifests, ScopeIn(a.Cluster.Cluster, a.Render)) {
		objects[target.Key] = target.Content
	}
	return objects
}

// WasInGit reports whether an earlier render has the object.
func (r *Resource) WasInGit() bool {
	past := r.past()
	return slices.ContainsFunc(slices.Concat(past.commits, past.deployed), func(v version) bool { return v.objects[r.Key] != nil })
}

// SameAsAttempted reports whether the latest sync tried to apply the object as Git has it now.
func (r *Resource) SameAsAttempted() bool {
	if r.App.SyncedThisRevision() || r.Target == nil {
		return true
	}
	attempted := r.past().attempted
	return attempted == nil || diff.Equal(attempted.objects[r.Key], r.Target.Content)
}

// Unstable reports whether a second render of the same revision gives another value here.
func (d *Difference) Unstable() bool {
	a := d.Resource.App
	if a.Render == nil || d.Resource.Role > Extraneous || !a.Render.canVary() {
		return false
	}
	if a.Again == nil {
		a.Wants.Again = true
		return false
	}
	if a.secondRender == nil {
		a.secondRender = a.prepare(a.Again.Manifests)
	}
	again := a.secondRender[d.Resource.Key]
	if d.Resource.Target == nil {
		return d.Resource.Verdict.InGit() && slices.ContainsFunc(a.Resources, func(other *Resource) bool {
			return other.Target != nil && other.Key.Kind == d.Resource.Key.Kind && a.secondRender[other.Key] == nil
		})
	}
	return again == nil || !d.GitAgreesWith(again)
}

// LiveWasInGit reports whether the live value is one that Git had at an earlier revision.
func (d *Difference) LiveWasInGit() bool {
	past, key := d.Resource.past(), d.Resource.Key
	return slices.ContainsFunc(slices.Concat(past.deployed, past.commits), func(v version) bool {
		object := v.objects[key]
		return (object != nil || d.IsWhole()) && d.LiveAgreesWith(object) && !d.GitAgreesWith(object)
	})
}

// Commit gives the commit that gave Git its present value here, or nil where history does not reach it.
func (d *Difference) Commit() *result.Commit {
	commits := d.Resource.past().commits
	for i, earlier := range commits {
		if !d.GitAgreesWith(earlier.objects[d.Resource.Key]) {
			if i == 0 {
				return nil
			}
			return commits[i-1].Commit
		}
	}
	return nil
}

// Arrived reports whether Argo CD has applied Git's present value, so that the cluster is what changed since.
func (d *Difference) Arrived() bool {
	r, a := d.Resource, d.Resource.App
	if a.Render == nil && !d.IsWhole() {
		return true
	}
	if applied := r.lastApplied(); applied != nil {
		return d.GitAgreesWith(applied)
	}
	// An operation that ends in Error keeps the results of the one before it.
	if attempt := a.Status.Operation; attempt.ResultFor(r.Key).Status == "Synced" && attempt.Phase != "Error" && a.SyncedThisRevision() {
		return true
	}
	if deployed := r.past().deployed; len(deployed) > 0 {
		object := deployed[0].objects[r.Key]
		return (object != nil || d.IsWhole()) && d.GitAgreesWith(object)
	}
	return !d.IsWhole() && !d.OwnedByArgoCD() && r.AppliedByArgoCD()
}

// LiveIsAsApplied reports whether the live value is the one that Argo CD applied.
func (d *Difference) LiveIsAsApplied() bool {
	if d.IsWhole() {
		return d.Resource.Verdict.InGit() == (d.Live() != nil)
	}
	if applied := d.Resource.lastApplied(); applied != nil {
		return d.LiveAgreesWith(applied)
	}
	return d.Writer == nil && (d.Kind == diff.OnlyGit || d.OwnedByArgoCD() || len(d.Resource.Managers) == 0)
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
	r := d.Resource
	applied := r.lastApplied()
	if r.App.Render == nil || (applied != nil && d.GitAgreesWith(applied)) || (d.Autoscaled() && d.ByController()) {
		return InCluster
	}
	past, commit := r.past(), d.Commit()
	if commit == nil && !d.Autoscaled() && (d.OwnedByArgoCD() || d.LiveWasInGit()) {
		r.App.Wants.OlderCommits = true
	}
	editedAfterCommit := d.ByPerson() && d.Path.Parent().UpTo(diff.Step.AppliedWhole) == nil &&
		(commit == nil || d.Writer.Time.IsZero() || d.Writer.Time.After(commit.Time))
	switch {
	case d.LiveWasInGit() && !editedAfterCommit:
		return InGit
	case d.ByPerson():
		return InCluster
	case d.Git() != nil && d.gitChangedSince(r.Created(), commit) && (applied != nil || !d.Arrived() || r.App.RespectsIgnoreRules()):
		return InGit
	case d.OwnedByArgoCD() && d.Kind == diff.Changed && len(r.Mutators()) == 0 && !r.App.RespectsIgnoreRules():
		return InGit
	case d.Writer != nil || len(past.commits)+len(past.deployed) > 0:
		return InCluster
	}
	return UnknownOrigin
}

func (d *Difference) gitChangedSince(created time.Time, commit *result.Commit) bool {
	return (commit != nil && commit.Time.After(created)) || slices.ContainsFunc(d.Resource.past().deployed, func(v version) bool {
		object := v.objects[d.Resource.Key]
		return object != nil && !v.DeployedAt.Before(created) && !d.GitAgreesWith(object)
	})
}
