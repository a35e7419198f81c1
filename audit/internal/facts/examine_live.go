package facts

import (
	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/snapshot"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// addLiveOnly adds the objects that the Application answers for and Git lacks.
func (e *examiner) addLiveOnly() {
	examined := map[kube.Key]bool{}
	for _, r := range e.app.Resources {
		examined[r.Key] = true
	}
	for _, object := range e.cluster.tracked[e.entry] {
		passedOver := object.Owned || e.unwatched(object.Key(), object.Labels())
		switch {
		case examined[object.Key()] || e.mayBeInGit(object.Key()):
		case !passedOver:
			e.addUnrendered(object, Extraneous)
		case AppliedByArgoCD(object):
			e.addUnrendered(object, Abandoned)
		}
	}
	for _, found := range e.cluster.unclaimed[e.entry] {
		e.addUnclaimed(found)
	}
	for status := range e.app.Status.Resources.All() {
		if status.RequiresPruning && e.cluster.Get(status.Key, "") == nil {
			if presence, reason := e.cluster.WhyNot(status.Key); presence == snapshot.Unknown {
				e.addGap(kube.Key{Group: status.Group, Kind: status.Kind}, reason)
			}
		}
	}
}

// mayBeInGit is true for an object that Git has but that is a gap and, with no render, for all but what Argo CD
// itself wants to prune.
func (e *examiner) mayBeInGit(key kube.Key) bool {
	if !e.app.Rendered {
		return !e.statuses[key].RequiresPruning
	}
	return e.rendered[key]
}

func (e *examiner) addUnclaimed(found unclaimed) {
	if found.role != Untracked && !e.app.Rendered {
		return
	}
	if found.guessed {
		switch e.app.history.of(found.object.Key()).hasObject() {
		case Unknown:
			e.app.undecided = append(e.app.undecided, found.object.Key())
			return
		case No:
			return
		case Yes:
		}
	}
	e.addUnrendered(found.object, found.role)
}

func (e *examiner) addUnrendered(object *kube.Object, role Role) {
	r := e.newResource(object.Key(), role, nil, object)
	switch {
	case argocd.HookOf(r.Content).Is():
	case role != Abandoned && e.cluster.hasImpliedOwner(object, r.Content):
	case role == Untracked && !r.madeByHand():
	default:
		e.add(r, []diff.Difference{diff.Whole(nil, r.Content)})
	}
}
