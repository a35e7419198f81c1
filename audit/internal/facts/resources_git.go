package facts

import (
	"fmt"
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/snapshot"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// addTargets compares each rendered object with its live one.
func (a *Application) addTargets() {
	for _, target := range a.Settings.Targets(a.Application, a.Render.Manifests, ScopeIn(a.Cluster.Cluster, a.Render)) {
		role := Compared
		switch {
		case target.Key.Name == "":
			// It has only a generateName, so no live object is its own.
			continue
		case a.Settings.ExcludedBy(target.Key, a.Cluster.Server) != "":
			role = Excluded
		case argocd.HookOf(target.Content).Is():
			role = Hook
		}
		a.addPair(role, target, a.Cluster.Get(target.Key, target.Version))
	}
}

func (a *Application) addPair(role Role, target *argocd.Target, live *kube.Object) {
	r := a.newResource(target.Key, role, target, live)
	kind := a.Cluster.Kind(r.Key.GroupKind())
	switch {
	case live == nil && !r.confirmAbsent():
		return
	case live == nil:
		r.add(diff.Whole(target.Content, nil))
	case kind != nil && kind.MetadataOnly:
		a.AddGap(kube.Key{Group: r.Key.Group, Kind: r.Key.Kind}, "the snapshot holds only the metadata of each "+r.Key.Kind)
		return
	default:
		r.compare()
	}
	a.Resources = append(a.Resources, r)
}

// confirmAbsent tells an object that is missing from one that could not be read, which is a gap.
func (r *Resource) confirmAbsent() bool {
	cluster := r.App.Cluster
	presence, reason := cluster.WhyNot(r.Key)
	kind := cluster.Kind(r.Key.GroupKind())
	listFailed := kind != nil && kind.Problem != ""
	if presence != snapshot.Unknown || (!listFailed && (r.Role == Excluded || r.missingByStatus())) {
		return true
	}
	if hook := argocd.HookOf(r.Target.Content); r.Role != Hook || (hook.RunsInEverySync() && !hook.Deleted) {
		r.App.AddGap(kube.Key{Group: r.Key.Group, Kind: r.Key.Kind}, reason)
	}
	return false
}

// missingByStatus reports whether Argo CD's status shows the object to be absent. From 3.0 it keeps no resource's health.
func (r *Resource) missingByStatus() bool {
	status, outOfSync := r.App.Status, r.Verdict.Status == argocd.OutOfSync
	if health := r.Verdict.Health.Status; health == "Missing" || (health == "" && outOfSync && status.Health.Status == "Missing") {
		return true
	}
	switch status.Operation.ResultFor(r.Key).Status {
	case "SyncFailed":
		if len(status.History) == 0 {
			return true
		}
		deployed := r.past().deployed
		return outOfSync && len(deployed) > 0 && !slices.ContainsFunc(deployed, func(v version) bool { return v.objects[r.Key] != nil })
	case "Synced":
		return outOfSync && r.Verdict.Health.Status == "" && r.DeletesItself() && r.SameAsAttempted()
	}
	return false
}

// DeletesItself reports whether Git has a Job with a time to live.
func (r *Resource) DeletesItself() bool {
	return r.Target != nil && r.Key.Group == "batch" && r.Key.Kind == "Job" && kube.Get(r.Target.Content, "spec", "ttlSecondsAfterFinished") != nil
}

// KindNotServed reports whether the cluster is known to have no such kind, and the Application does not bring its CRD.
func (r *Resource) KindNotServed() bool {
	presence, _ := r.App.Cluster.WhyNot(r.Key)
	return r.Live == nil && presence == snapshot.NotServed && r.App.Render.definitionOf(r.Key) == nil
}

func (r *Resource) compare() {
	a := r.App
	kind := a.Cluster.schemaOf(r.Key, r.Live.Version)
	r.schema = kind.schema
	r.View = a.Settings.View(a.Application, a.AllRules, r.Target, r.Live, r.Content)
	differences := diff.Compare(r.Target.Content, r.Content, r.schema)
	if r.Live.Version != r.Target.Version && !kind.versionsAlike {
		differences = slices.DeleteFunc(differences, func(d diff.Difference) bool { return d.Kind != diff.Changed && !d.Path.Under("metadata") })
		r.addGap(fmt.Sprintf("Git has it at %s and it was read at %s, so only the fields in both were compared", r.Target.Version, r.Live.Version))
	}
	for _, difference := range differences {
		r.add(difference)
	}
	r.settle()
}

func (r *Resource) addGap(reason string) {
	r.Incomplete = true
	r.App.AddGap(r.Key, reason)
}

// addLastApplied stands in for a render. What Argo CD last applied still reveals what was changed by hand.
func (a *Application) addLastApplied() {
	var keys []kube.Key
	for _, verdict := range a.Status.Resources {
		if verdict.InGit() {
			keys = append(keys, verdict.Key)
		}
	}
	if len(a.Status.Resources) == 0 {
		for _, object := range a.Cluster.tracked[a.Entry] {
			if AppliedByArgoCD(object) {
				keys = append(keys, object.Key)
			}
		}
	}
	for _, key := range keys {
		target := &argocd.Target{Key: key, Version: a.verdicts[key].Version, Content: kube.Content{}}
		live := a.Cluster.Get(key, target.Version)
		if live != nil {
			if target.Content, target.Version = a.appliedForm(live); target.Content == nil {
				a.AddGap(key, "it has no record of what Argo CD applied")
				continue
			}
		}
		if !argocd.HookOf(target.Content).Is() {
			a.addPair(Compared, target, live)
		}
	}
}

func (a *Application) appliedForm(live *kube.Object) (applied kube.Content, version string) {
	content := live.Content()
	for _, manager := range diff.Managers(content) {
		if argocd.IsManager(manager.Name) && manager.Operation == "Apply" {
			return manager.Extract(content, a.Cluster.schemaOf(live.Key, live.Version).schema), live.Version
		}
	}
	applied = kube.LastApplied(content)
	_, version = kube.KeyOf(applied)
	return applied, version
}

// addManagedNamespace compares the labels and annotations that the Application declares for its namespace.
func (a *Application) addManagedNamespace() {
	declared, key := a.Spec.SyncPolicy.ManagedNamespaceMetadata, kube.Key{Kind: "Namespace", Name: a.Spec.Destination.Namespace}
	if declared == nil || !a.SyncOption("CreateNamespace=true") || slices.ContainsFunc(a.Resources, func(r *Resource) bool { return r.Key == key }) {
		return
	}
	target := &argocd.Target{Key: key, Version: "v1", Content: kube.Content{}}
	for field, entries := range map[string]map[string]string{"labels": declared.Labels, "annotations": declared.Annotations} {
		for name, value := range entries {
			kube.Set(target.Content, value, "metadata", field, name)
		}
	}
	r := a.newResource(key, ManagedNamespace, target, a.Cluster.Get(key, "v1"))
	if r.Live == nil {
		r.confirmAbsent()
		return
	}
	for _, difference := range diff.Compare(target.Content, r.Content, a.Cluster.schemaOf(key, "v1").schema) {
		if difference.Kind != diff.OnlyLive {
			r.add(difference)
		}
	}
	a.Resources = append(a.Resources, r)
}

// DisputedKeys are the objects that only one of our render and Argo CD's has, at the same revision.
func (a *Application) DisputedKeys() []kube.Key {
	if a.Render == nil || a.ChangedMeanwhile || a.Failed != "" || !a.HasFreshVerdict() {
		return nil
	}
	var keys []kube.Key
	for _, r := range a.Resources {
		if r.Target != nil && r.Live != nil && r.RenderedDifferently() {
			keys = append(keys, r.Key)
		}
	}
	for _, verdict := range a.Status.Resources {
		if verdict.InGit() && !a.rendersOrMay(verdict.Key) && !slices.ContainsFunc(a.Resources, func(r *Resource) bool { return r.Key == verdict.Key }) {
			keys = append(keys, verdict.Key)
		}
	}
	return keys
}
