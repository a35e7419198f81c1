package facts

import (
	"slices"
	"time"

	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// past is one object in the earlier renders, newest first. It is empty where none was fetched.
type past struct {
	commits, deployed []revision
	attempted         *revision
}

// revision is one object in one earlier render. Its object is nil where that render lacks it.
type revision struct {
	commit     *result.Commit
	deployedAt time.Time
	object     kube.Content
}

// ever says whether some earlier render passes the test.
func (p past) ever(test func(kube.Content) bool) Answer {
	if !p.known() {
		return Unknown
	}
	passes := func(earlier revision) bool { return test(earlier.object) }
	return answer(slices.ContainsFunc(p.deployed, passes) || slices.ContainsFunc(p.commits, passes))
}

func (p past) known() bool { return len(p.commits)+len(p.deployed) > 0 }

func (p past) hasObject() Answer {
	return p.ever(func(object kube.Content) bool { return object != nil })
}

// neverDeployed says whether all the syncs in status.history lacked the object.
func (r *Resource) neverDeployed() Answer {
	if len(r.past.deployed) == 0 {
		return Unknown
	}
	return answer(past{deployed: r.past.deployed}.hasObject() == No)
}

// SameAsAttempted says whether the latest sync tried to apply the object as Git has it now.
func (r *Resource) SameAsAttempted() Answer {
	switch {
	case r.App.SyncedThisRevision() || r.Target == nil:
		return Yes
	case r.past.attempted == nil:
		return Unknown
	}
	return answer(diff.Equal(r.past.attempted.object, r.Target.Content))
}

// LiveWasInGit says whether the live value is one that Git had at an earlier revision.
func (d *Difference) LiveWasInGit() Answer {
	return d.Resource.past.ever(func(object kube.Content) bool {
		return d.comparableWith(object) && d.LiveAgreesWith(object) && !d.GitAgreesWith(object)
	})
}

// comparableWith is false for a field of an object that a render lacks altogether.
func (d *Difference) comparableWith(object kube.Content) bool { return object != nil || d.IsWhole() }

// Commit gives the commit that gave Git its present value here, or nil where history does not reach it.
func (d *Difference) Commit() *result.Commit {
	commits := d.Resource.past.commits
	if other := slices.IndexFunc(commits, func(earlier revision) bool { return !d.GitAgreesWith(earlier.object) }); other > 0 {
		return commits[other-1].commit
	}
	return nil
}

// preparedHistory is a History with its objects made ready for comparison.
type preparedHistory struct {
	stored            *History
	commits, deployed []map[kube.Key]kube.Content
	attempted         map[kube.Key]kube.Content
}

func (e *examiner) prepareHistory() preparedHistory {
	stored := e.entry.History
	if stored == nil {
		return preparedHistory{}
	}
	prepared := preparedHistory{stored: stored}
	for _, version := range stored.Commits {
		prepared.commits = append(prepared.commits, contentsByKey(e.targetsOf(version.Manifests)))
	}
	for _, version := range stored.Deployed {
		prepared.deployed = append(prepared.deployed, contentsByKey(e.targetsOf(version.Manifests)))
	}
	if stored.Attempted != nil {
		prepared.attempted = contentsByKey(e.targetsOf(stored.Attempted.Manifests))
	}
	return prepared
}

func (h preparedHistory) of(key kube.Key) past {
	var p past
	if h.stored == nil || !h.stored.Holds(key) {
		return p
	}
	for i, version := range h.stored.Commits {
		p.commits = append(p.commits, revision{commit: version.Commit, object: h.commits[i][key]})
	}
	for i, version := range h.stored.Deployed {
		p.deployed = append(p.deployed, revision{deployedAt: version.DeployedAt, object: h.deployed[i][key]})
	}
	if h.stored.Attempted != nil {
		p.attempted = &revision{object: h.attempted[key]}
	}
	return p
}
