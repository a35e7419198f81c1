package facts

import (
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/snapshot"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// addTargets compares each rendered object with its live one.
func (e *examiner) addTargets() {
	targets := e.earlier.targets
	if targets == nil {
		targets = e.targetsOf(e.entry.Render.Manifests)
	}
	e.app.targets, e.app.history, e.app.second = targets, e.prepareHistory(), e.prepareSecondRender(targets)
	e.rendered = make(map[kube.Key]bool, len(targets))
	for _, target := range targets {
		e.rendered[target.Key] = true
		role := Compared
		switch {
		case target.Key.Name == "":
			// It has only a generateName, so no live object is its own.
			continue
		case e.unwatched(target.Key, target.Labels()):
			role = Excluded
		case argocd.HookOf(target.Content).Is():
			role = Hook
		}
		e.addPair(role, target, e.cluster.Get(target.Key, target.Version))
	}
}

// unwatched reports whether the settings keep an object from Argo CD, by its kind or by its labels.
func (e *examiner) unwatched(key kube.Key, labels kube.Pairs) bool {
	settings, server := e.app.Settings, e.cluster.Server
	return settings.ExcludedBy(key, server) != "" || settings.FailedSelector(key, labels, server) != ""
}

func (e *examiner) addPair(role Role, target *argocd.Target, live *kube.Object) {
	r := e.newResource(target.Key, role, target, live)
	r.ForbiddenBy = e.installation.projects[e.app.Spec.Project].Forbids(r.Key, argocd.Destination{Name: e.cluster.Name, Server: e.cluster.Server})
	if rule := e.app.Settings.AnnotationRule(e.app.Application, target); rule != nil && role == Compared {
		e.app.OwnRules, e.app.AllRules = append(e.app.OwnRules, rule), append(e.app.AllRules, rule)
	}
	r.cluster = e.cluster
	kind := e.cluster.Kind(r.Key.GroupKind())
	switch {
	case live == nil:
		if e.confirmAbsent(r) {
			e.add(r, []diff.Difference{diff.Whole(target.Content, nil)})
		}
	case kind != nil && kind.MetadataOnly:
		e.addGap(kube.Key{Group: r.Key.Group, Kind: r.Key.Kind}, "the snapshot holds only the metadata of each "+r.Key.Kind)
	default:
		e.compare(r)
	}
}

// confirmAbsent tells an object that is missing from one that could not be read, which is a gap.
func (e *examiner) confirmAbsent(r *Resource) bool {
	presence, reason := e.cluster.WhyNot(r.Key)
	if presence != snapshot.Unknown {
		return true
	}
	if kind := e.cluster.Kind(r.Key.GroupKind()); kind == nil || kind.Problem == "" {
		missing := r.missingByStatus()
		if r.Role == Excluded || missing == Yes {
			return true
		}
		if missing == Unknown {
			e.app.undecided = append(e.app.undecided, r.Key)
		}
	}
	hook := argocd.HookOf(r.Target.Content)
	lasts := hook.HasNoPhase() || (hook.RunsInEverySync() && !hook.Deleted)
	if r.Role != Hook || lasts {
		e.addGap(kube.Key{Group: r.Key.Group, Kind: r.Key.Kind}, reason)
	}
	return false
}

// missingByStatus says whether Argo CD's status shows the object to be absent. From 3.0 it keeps no resource's health.
func (r *Resource) missingByStatus() Answer {
	status, health, outOfSync := r.App.Status, r.Verdict.Health.Status, r.Verdict.Status == argocd.OutOfSync
	applicationLacksIt := health == "" && outOfSync && status.Health.Status == "Missing"
	outcome := status.Operation.ResultFor(r.Key).Status
	switch {
	case health == "Missing" || applicationLacksIt:
		return Yes
	case outcome == "SyncFailed" && len(status.History) == 0:
		return Yes
	case !outOfSync:
		return No
	case outcome == "SyncFailed":
		return r.neverDeployed()
	case outcome == "Synced" && health == "" && r.DeletesItself():
		return answer(r.SameAsAttempted() != No)
	}
	return No
}

// addLastApplied stands in for a render. What Argo CD last applied still reveals what was changed by hand.
func (e *examiner) addLastApplied() {
	var keys []kube.Key
	for status := range e.app.Status.Resources.All() {
		if status.InGit() {
			keys = append(keys, status.Key)
		}
	}
	if e.app.Status.Resources.Empty() {
		for _, object := range e.cluster.tracked[e.entry] {
			if AppliedByArgoCD(object) {
				keys = append(keys, object.Key())
			}
		}
	}
	for _, key := range keys {
		target := &argocd.Target{Key: key, Version: e.statuses[key].Version, Content: kube.Content{}}
		live := e.cluster.Get(key, target.Version)
		if live != nil {
			if target.Content, target.Version = e.appliedForm(live); target.Content == nil {
				e.addGap(key, "it has no record of what Argo CD applied")
				continue
			}
		}
		if !argocd.HookOf(target.Content).Is() {
			e.addPair(Compared, target, live)
		}
	}
}

func (e *examiner) appliedForm(live *kube.Object) (applied kube.Content, version string) {
	content := live.Content()
	for _, manager := range diff.Managers(content) {
		if argocd.IsManager(manager.Name) && manager.Operation == "Apply" {
			return manager.Extract(content, e.cluster.schemaOf(live.Key(), live.Version()).schema), live.Version()
		}
	}
	applied = kube.LastApplied(content)
	_, version = kube.KeyOf(applied)
	return applied, version
}

// addManagedNamespace compares the labels and annotations that the Application declares for its namespace.
func (e *examiner) addManagedNamespace() {
	app := e.app
	declared, key := app.Spec.SyncPolicy.ManagedNamespaceMetadata, kube.Key{Kind: "Namespace", Name: app.Spec.Destination.Namespace}
	if declared == nil || !app.SyncOption("CreateNamespace=true") || slices.ContainsFunc(app.Resources, func(r *Resource) bool { return r.Key == key }) {
		return
	}
	target := &argocd.Target{Key: key, Version: "v1", Content: kube.Content{}}
	for field, entries := range map[string]map[string]string{"labels": declared.Labels, "annotations": declared.Annotations} {
		for name, value := range entries {
			kube.Set(target.Content, value, "metadata", field, name)
		}
	}
	r := e.newResource(key, ManagedNamespace, target, e.cluster.Get(key, "v1"))
	if r.Live == nil {
		e.confirmAbsent(r)
		return
	}
	r.cluster = e.cluster
	found := diff.Compare(target.Content, r.Content, e.cluster.schemaOf(key, "v1").schema)
	e.add(r, slices.DeleteFunc(found, func(d diff.Difference) bool { return d.Kind == diff.OnlyLive }))
}
