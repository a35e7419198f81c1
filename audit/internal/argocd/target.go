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

// Targets sets namespaces and tracking, and keeps the last of duplicates. clusterScoped is false for a kind that is not known.
func (s *Settings) Targets(app *Application, manifests []Manifest, clusterScoped func(kube.Key) bool) []*Target {
	targets := make([]*Target, 0, len(manifests))
	places := map[kube.Key]int{}
	for _, manifest := range manifests {
		target := &Target{Key: manifest.Object.Key(), Version: manifest.Object.Version(), Content: manifest.Object.Content(), File: manifest.File}
		target.Key = app.Place(target.Key, clusterScoped)
		delete(kube.Map(target.Content, "metadata"), "namespace")
		if target.Key.Namespace != "" {
			kube.Set(target.Content, target.Key.Namespace, "metadata", "namespace")
		}
		s.Tracking.Stamp(target.Content, target.Key, s.InstanceName(app), manifest.Object.Key().Namespace, app.Spec.Destination.Namespace)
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

// Labels gives the labels that the target is applied with.
func (t *Target) Labels() kube.Pairs {
	return kube.PairsOf(kube.Map(t.Content, "metadata", "labels"), "")
}

func annotationList(content kube.Content, name string) []string {
	return strings.FieldsFunc(kube.String(content, "metadata", "annotations", name), func(r rune) bool { return r == ',' || r == ' ' })
}
