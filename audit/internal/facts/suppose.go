package facts

import (
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// Supposition is a part of an Application as it might be.
type Supposition struct {
	// Application has the spec to suppose.
	Application *argocd.Application
	// Targets are the objects in Git to compare, and LiveOnly the resources that Git lacks. No others are examined.
	Targets  []*argocd.Target
	LiveOnly []*Resource
	// Live stands in for the cluster's objects. Nil deletes one.
	Live map[kube.Key]*kube.Object
	// Other is the Application that is supposed, where that is not the one being judged.
	Other *Entry
}

// Suppose examines what might be. Argo CD has no verdict on that, so the evidence goes by our model alone.
//
// All jq runs within the limits of the Application that is being judged. Of another it takes only the render, as its
// history may still be on its way.
func (in *Installation) Suppose(judged *Entry, evidence *Application, s Supposition) *Application {
	app, gathered := *s.Application, *judged.Gathered
	app.Status.Sync.Status, app.Status.Resources, app.Status.Conditions = "", argocd.Resources{}, nil
	if app.Status.Operation.Phase != "Succeeded" {
		app.Status.Operation = argocd.Operation{}
	}
	if gathered.Timelines = nil; s.Other != nil {
		gathered.Cluster, gathered.Render, gathered.History, gathered.SecondRender = s.Other.Cluster, s.Other.Render, nil, nil
	}
	e := &examiner{installation: in, entry: &Entry{Application: &app, Gathered: &gathered}, cluster: in.Clusters[gathered.Cluster]}
	e.app = e.describe()
	if s.Other == nil {
		e.earlier = evidence.groundwork
		e.app.history, e.app.second = e.earlier.history, e.earlier.second
	}
	live := func(key kube.Key, version string) *kube.Object {
		if object, supposed := s.Live[key]; supposed {
			return object
		}
		return e.cluster.Get(key, version)
	}
	for _, target := range s.Targets {
		role := Compared
		if argocd.HookOf(target.Content).Is() {
			role = Hook
		}
		if target.Key.Name != "" && in.Settings.ExcludedBy(target.Key, e.cluster.Server) == "" {
			e.addPair(role, target, live(target.Key, target.Version))
		}
	}
	for _, r := range s.LiveOnly {
		if object := live(r.Key, ""); object != nil {
			e.addUnrendered(object, r.Role)
		}
	}
	for _, r := range e.app.Resources {
		// The supposed Application is not the one that the cluster's claims know, and is no rival of itself.
		r.OtherClaimants = slices.DeleteFunc(r.OtherClaimants, func(id string) bool { return id == app.ID() })
	}
	return e.app
}

// TargetsOf makes those of an Application's manifests that pass ready for comparison.
func (in *Installation) TargetsOf(entry *Entry, manifests []argocd.Manifest, passes func(argocd.Manifest) bool) []*argocd.Target {
	manifests = slices.DeleteFunc(slices.Clone(manifests), func(manifest argocd.Manifest) bool { return !passes(manifest) })
	return in.Settings.Targets(entry.Application, manifests, ScopeIn(in.Clusters[entry.Cluster].Cluster, entry.Render))
}
