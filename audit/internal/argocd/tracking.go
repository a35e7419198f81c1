package argocd

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/driftaudit/driftaudit/internal/argoversion"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// The tracking methods.
const (
	ByLabel      = "label"
	ByAnnotation = "annotation"
	ByBoth       = "annotation+label"
)

// The annotations of the annotation methods.
const (
	TrackingAnnotation     = kube.ArgoCDPrefix + "tracking-id"
	InstallationAnnotation = kube.ArgoCDPrefix + "installation-id"
)

const maxLabelLength = 63

// Tracking is how Argo CD marks an object as an Application's.
type Tracking struct {
	Method         string
	LabelKey       string
	InstallationID string
	version        Version
}

// IsCRD reports whether the key is a CustomResourceDefinition's. Argo CD never marks those.
func IsCRD(key kube.Key) bool {
	return key.Group == "apiextensions.k8s.io" && key.Kind == "CustomResourceDefinition"
}

// Stamp marks a rendered object. written is the namespace in its manifest, and key has its final one.
func (t Tracking) Stamp(content kube.Content, key kube.Key, instance, written, destination string) {
	if IsCRD(key) {
		return
	}
	if t.Method == ByLabel {
		kube.Set(content, instance, "metadata", "labels", t.LabelKey)
		return
	}
	namespace := cmp.Or(key.Namespace, destination)
	if !argoversion.TrackingIDIgnoresWrittenNamespace.In(t.version) {
		namespace = cmp.Or(written, destination)
	}
	id := fmt.Sprintf("%s:%s/%s:%s/%s", instance, key.Group, key.Kind, namespace, key.Name)
	kube.Set(content, id, "metadata", "annotations", TrackingAnnotation)
	if t.InstallationID != "" {
		kube.Set(content, t.InstallationID, "metadata", "annotations", InstallationAnnotation)
	}
	if t.Method == ByBoth {
		label := strings.TrimRight(instance[:min(len(instance), maxLabelLength)], "-_.")
		kube.Set(content, label, "metadata", "labels", t.LabelKey)
	}
}

// Mark is what a live object says of its Application.
type Mark struct {
	// Instance is empty for an object that is not tracked.
	Instance string
	// NamesAnother says that its tracking-id was copied from another object, so Argo CD disregards it.
	NamesAnother bool
}

// MarkOf reads an object's mark by the method in force.
func (t Tracking) MarkOf(object *kube.Object) Mark {
	switch {
	case t.Method == ByLabel:
		return Mark{Instance: object.Labels().Get(t.LabelKey)}
	case object.ArgoCDAnnotations().Get(InstallationAnnotation) != t.InstallationID:
		return Mark{}
	}
	return annotationMark(object)
}

// FormerMarkOf reads the mark of the method that is not in force, which objects keep after a change of method.
func (t Tracking) FormerMarkOf(object *kube.Object) Mark {
	if mark := annotationMark(object); mark.Instance != "" {
		return mark
	}
	return Mark{Instance: cmp.Or(object.Labels().Get(t.LabelKey), object.Labels().Get("app.kubernetes.io/instance"))}
}

// OtherInstallation gives the installation ID on an object, where that is another Argo CD's.
func (t Tracking) OtherInstallation(object *kube.Object) string {
	if id := object.ArgoCDAnnotations().Get(InstallationAnnotation); id != t.InstallationID {
		return id
	}
	return ""
}

func annotationMark(object *kube.Object) Mark {
	parts := strings.SplitN(object.ArgoCDAnnotations().Get(TrackingAnnotation), ":", 3)
	if len(parts) < 3 || strings.Count(parts[1], "/") != 1 || strings.Count(parts[2], "/") != 1 {
		return Mark{}
	}
	key := object.Key()
	namespace, name, _ := strings.Cut(parts[2], "/")
	sameNamespace := key.Namespace == "" || namespace == key.Namespace
	own := parts[1] == key.Group+"/"+key.Kind && name == key.Name && sameNamespace
	return Mark{Instance: parts[0], NamesAnother: !own}
}

// MasksMigration reports whether Argo CD overlooks the tracking-id of a live object that still has the label.
func (t Tracking) MasksMigration(live *kube.Object) bool {
	return t.Method != ByLabel && live.Labels().Get(t.LabelKey) != "" &&
		(live.ArgoCDAnnotations().Get(TrackingAnnotation) == "" || !argoversion.ExistingTrackingIDCompared.In(t.version))
}

// IsManager reports whether a field manager is Argo CD applying Git, and not a person in its web page.
func IsManager(name string) bool {
	return name == "argocd-controller" || name == "argocd-application-controller"
}
