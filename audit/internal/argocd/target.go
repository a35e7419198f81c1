package argocd

import (
	"cmp"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// Target is a rendered object, made ready as Argo CD does before it compares.
type Target struct {
	Key     kube.Key
	Version string
	Content kube.Content
	File    string
	// Overridden holds the earlier definitions of the same object, which lose to this one.
	Overridden []*Target
}

// Manifest is a rendered object, masked and otherwise as its source gave it.
type Manifest struct {
	Object *kube.Object `json:"object"`
	File   string       `json:"file,omitempty"`
}

// Targets sets namespaces and tracking, and settles duplicates. clusterScoped is false for a kind that is not known.
func (s *Settings) Targets(app *Application, manifests []Manifest, clusterScoped func(kube.Key) bool) []*Target {
	targets := make([]*Target, 0, len(manifests))
	places := map[kube.Key]int{}
	for _, manifest := range manifests {
		target := &Target{Key: manifest.Object.Key, Version: manifest.Object.Version, Content: manifest.Object.Content(), File: manifest.File}
		target.Key = app.Place(target.Key, clusterScoped)
		delete(kube.Map(target.Content, "metadata"), "namespace")
		if target.Key.Namespace != "" {
			kube.Set(target.Content, target.Key.Namespace, "metadata", "namespace")
		}
		s.Tracking.Stamp(target.Content, target.Key, s.InstanceName(app), manifest.Object.Key.Namespace, app.Spec.Destination.Namespace)
		if place, repeated := places[target.Key]; repeated && target.Key.Name != "" {
			target.Overridden = slices.Concat(targets[place].Overridden, targets[place:place+1])
			targets[place] = target
			continue
		}
		places[target.Key] = len(targets)
		targets = append(targets, target)
	}
	return targets
}

// Place gives a rendered object's key the namespace that it will have.
func (a *Application) Place(key kube.Key, clusterScoped func(kube.Key) bool) kube.Key {
	key.Namespace = cmp.Or(key.Namespace, a.Spec.Destination.Namespace)
	if clusterScoped(key) {
		key.Namespace = ""
	}
	return key
}

// HasOption reports whether the target's sync-options list the option.
func (t *Target) HasOption(option string) bool {
	return t != nil && slices.Contains(annotationList(t.Content, kube.ArgoCDPrefix+"sync-options"), option)
}

// Hook describes an object that Argo CD runs during a sync and never compares.
type Hook struct {
	// Phases is empty for an ordinary object.
	Phases []string
	// Annotation is the one that makes it a hook.
	Annotation string
	// Deleted says that its delete policy removes it once it has run.
	Deleted bool
}

// HookOf reads Argo CD's and Helm's hook annotations.
func HookOf(content kube.Content) Hook {
	hook := Hook{Annotation: kube.ArgoCDPrefix + "hook"}
	if hook.Phases = annotationList(content, hook.Annotation); len(hook.Phases) == 0 {
		hook.Annotation = "helm.sh/hook"
		hook.Phases = slices.DeleteFunc(annotationList(content, hook.Annotation), func(phase string) bool { return phase == "crd-install" })
	}
	policies := append(annotationList(content, kube.ArgoCDPrefix+"hook-delete-policy"), annotationList(content, "helm.sh/hook-delete-policy")...)
	hook.Deleted = slices.Contains(policies, "HookSucceeded") || slices.Contains(policies, "hook-succeeded")
	return hook
}

// Is reports whether the object is a hook.
func (h Hook) Is() bool { return len(h.Phases) > 0 }

// RunsInEverySync is false for tests, Skip, and the hooks of a failure or a deletion.
func (h Hook) RunsInEverySync() bool {
	return slices.ContainsFunc(h.Phases, func(phase string) bool {
		return slices.Contains([]string{"PreSync", "Sync", "PostSync", "pre-install", "pre-upgrade", "post-install", "post-upgrade"}, phase)
	})
}

func annotationList(content kube.Content, name string) []string {
	return strings.FieldsFunc(kube.String(content, "metadata", "annotations", name), func(r rune) bool { return r == ',' || r == ' ' })
}
