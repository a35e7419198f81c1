package facts

import (
	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/snapshot"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// addLiveOnly adds the objects that the Application answers for and Git lacks.
func (a *Application) addLiveOnly() {
	inGit := map[kube.Key]bool{}
	for _, r := range a.Resources {
		inGit[r.Key] = true
	}
	for _, object := range a.Cluster.tracked[a.Entry] {
		if inGit[object.Key] || a.rendersOrMay(object.Key) {
			continue
		}
		role := Extraneous
		if object.Owned || a.Settings.ExcludedBy(object.Key, a.Cluster.Server) != "" {
			if !AppliedByArgoCD(object) {
				continue
			}
			role = Abandoned
		}
		a.addUnrendered(object, role)
	}
	for _, found := range a.Cluster.strays[a.Entry] {
		if found.role == Untracked || a.Render != nil {
			a.addUnrendered(found.object, found.role)
		}
	}
	for _, verdict := range a.Status.Resources {
		if verdict.RequiresPruning && a.Cluster.Get(verdict.Key, "") == nil {
			if presence, reason := a.Cluster.WhyNot(verdict.Key); presence == snapshot.Unknown {
				a.AddGap(kube.Key{Group: verdict.Group, Kind: verdict.Kind}, reason)
			}
		}
	}
}

// rendersOrMay is true for an object that Git has but that is a gap and, with no render, for all but what Argo CD
// itself wants to prune.
func (a *Application) rendersOrMay(key kube.Key) bool {
	if a.Render == nil {
		return !a.verdicts[key].RequiresPruning
	}
	scope := ScopeIn(a.Cluster.Cluster, a.Render)
	for _, manifest := range a.Render.Manifests {
		if manifest.Object.Key.Name == key.Name && a.Place(manifest.Object.Key, scope) == key {
			return true
		}
	}
	return false
}

func (a *Application) addUnrendered(object *kube.Object, role Role) {
	r := a.newResource(object.Key, role, nil, object)
	switch {
	case argocd.HookOf(r.Content).Is() || (role != Abandoned && a.Cluster.hasImpliedOwner(object, r.Content)):
		return
	case role == Untracked && !r.madeByHand():
		return
	case role == PerhapsAbandoned && !r.WasInGit():
		return
	case role == PerhapsAbandoned:
		r.Role = Abandoned
	}
	r.add(diff.Whole(nil, r.Content))
	a.Resources = append(a.Resources, r)
}

// IsCopy reports whether something other than Argo CD made this object, which carries the Application's mark.
func (r *Resource) IsCopy() bool {
	if r.Role != Extraneous || r.Verdict.InGit() {
		return false
	}
	if r.App.Settings.Tracking.Method != argocd.ByLabel {
		return r.App.Settings.Tracking.MarkOf(r.Live).NamesAnother
	}
	if len(r.Managers) > 0 {
		return !r.AppliedByArgoCD()
	}
	return r.App.Render != nil && !r.WasInGit()
}

// IgnoredAsExtraneous reports whether an annotation keeps this object from making the Application OutOfSync.
func (r *Resource) IgnoredAsExtraneous() bool {
	return argocd.HasOption(r.Live, "compare-options", "IgnoreExtraneous")
}
