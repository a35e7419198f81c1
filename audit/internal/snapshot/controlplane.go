package snapshot

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
)

const settingsName = "argocd-cm"

var configMapNames = []string{settingsName, "argocd-cmd-params-cm", "argocd-ssh-known-hosts-cm", "argocd-tls-certs-cm"}

// ErrNoApplications is the error for a cluster or a snapshot in which there is nothing to audit.
var ErrNoApplications = errors.New("no Argo CD Applications")

// installations are the namespaces in which Argo CD runs: the one to audit, and the others.
type installations struct {
	chosen string
	others []string
}

// findInstallations looks at argocd-cm and the controller, or failing those at the Applications and projects.
func findInstallations(objects []*kube.Object, wanted string) (installations, error) {
	found := namespacesOf(objects, func(o *kube.Object) bool { return isSettings(o) || isLabelledController(o) })
	if len(found) == 0 {
		found = namespacesOf(objects, func(o *kube.Object) bool { return o.Key.GroupKind() == projectKind })
	}
	if len(found) == 0 {
		found = controllerNamespaces(objects)
	}
	switch {
	case wanted != "":
		return installations{wanted, slices.DeleteFunc(found, func(name string) bool { return name == wanted })}, nil
	case len(found) > 1:
		return installations{}, fmt.Errorf("there are several Argo CD installations, in the namespaces %s: choose one with --argocd-namespace",
			strings.Join(found, ", "))
	case len(found) == 1:
		return installations{chosen: found[0]}, nil
	}
	if found = namespacesOf(objects, isApplication); len(found) == 1 {
		return installations{chosen: found[0]}, nil
	}
	return installations{chosen: defaultNamespace}, nil
}

const defaultNamespace = "argocd"

func namespacesOf(objects []*kube.Object, match func(*kube.Object) bool) []string {
	var namespaces []string
	for _, object := range objects {
		if match(object) {
			namespaces = append(namespaces, object.Key.Namespace)
		}
	}
	slices.Sort(namespaces)
	return slices.Compact(namespaces)
}

func controllerNamespaces(objects []*kube.Object) []string {
	var namespaces []string
	for _, object := range objects {
		if !isApplication(object) {
			continue
		}
		if namespace := controllerNamespace(object); namespace != "" && !slices.Contains(namespaces, namespace) {
			namespaces = append(namespaces, namespace)
		}
	}
	slices.Sort(namespaces)
	return namespaces
}

func controllerNamespace(application *kube.Object) string {
	return kube.String(application.Content(), "status", "controllerNamespace")
}

func isApplication(o *kube.Object) bool { return o.Key.GroupKind() == applicationKind }

func isSettings(o *kube.Object) bool {
	return o.Key.Name == settingsName && o.Key.GroupKind() == configMapKind
}

func isWorkload(o *kube.Object) bool {
	return o.Key.GroupKind() == statefulSetKind || o.Key.GroupKind() == deploymentKind
}

// isLabelledController knows the labels of the plain manifests, of the Helm chart and of the operator.
func isLabelledController(o *kube.Object) bool {
	return isWorkload(o) && (o.Labels["app.kubernetes.io/name"] == "argocd-application-controller" ||
		o.Labels["app.kubernetes.io/component"] == "application-controller" && o.Labels["app.kubernetes.io/part-of"] == "argocd")
}

// applications gives those of the chosen installation, sorted.
func (i installations) applications(objects []*kube.Object) []*kube.Object {
	var applications []*kube.Object
	for _, object := range objects {
		if isApplication(object) && i.manages(object) {
			applications = append(applications, object)
		}
	}
	slices.SortStableFunc(applications, compareObjects)
	return slices.CompactFunc(applications, func(a, b *kube.Object) bool { return a.Key == b.Key })
}

func (i installations) manages(application *kube.Object) bool {
	if application.Key.Namespace == i.chosen || len(i.others) == 0 {
		return true
	}
	return !slices.Contains(i.others, application.Key.Namespace) && !slices.Contains(i.others, controllerNamespace(application))
}

// controlPlane picks the chosen installation's objects. The place is named in errors.
func (i installations) controlPlane(objects []*kube.Object, place string) (*ControlPlane, error) {
	plane := &ControlPlane{Namespace: i.chosen, Applications: i.applications(objects), ConfigMaps: map[string]*kube.Object{}}
	for _, object := range objects {
		if object.Key.Namespace == i.chosen && !isApplication(object) {
			plane.consider(object)
		}
	}
	slices.SortFunc(plane.Projects, compareObjects)
	switch {
	case len(plane.Applications) == 0 && len(i.others) > 0:
		return nil, fmt.Errorf("%s has %w for the namespace %s; Argo CD is in %s", place, ErrNoApplications, i.chosen, strings.Join(i.others, ", "))
	case len(plane.Applications) == 0:
		return nil, fmt.Errorf("%s has %w, so there is nothing to audit", place, ErrNoApplications)
	case plane.ConfigMaps[settingsName] == nil:
		plane.warn("%s was not found in the namespace %s. Argo CD's default settings are assumed, so its ignore rules, "+
			"exclusions and tracking method may be misjudged.", settingsName, i.chosen)
	}
	return plane, nil
}

func (p *ControlPlane) consider(object *kube.Object) {
	switch kind := object.Key.GroupKind(); {
	case kind == projectKind:
		p.Projects = append(p.Projects, object)
	case kind == configMapKind && slices.Contains(configMapNames, object.Key.Name):
		p.ConfigMaps[object.Key.Name] = object
	case isLabelledController(object),
		p.Controller == nil && isWorkload(object) && strings.HasSuffix(object.Key.Name, "application-controller"):
		// With dynamic sharding a Deployment does the work, and the StatefulSet may stay, scaled to zero.
		if p.Controller == nil || !isLabelledController(p.Controller) || kube.Get(p.Controller.Content(), "spec", "replicas") == int64(0) {
			p.Controller = object
		}
	}
}

// teach tells the masker which annotations of Secrets argocd-cm calls sensitive, and reports whether there are any.
func (p *ControlPlane) teach(masker *mask.Masker) bool {
	listed := kube.String(p.ConfigMaps[settingsName].Content(), "data", "resource.sensitive.mask.annotations")
	masker.SetSensitiveAnnotations(splitList(listed))
	return listed != ""
}

func splitList(commaSeparated string) []string {
	return strings.Fields(strings.ReplaceAll(commaSeparated, ",", " "))
}

func (p *ControlPlane) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(p.Warnings, warning) {
		p.Warnings = append(p.Warnings, warning)
	}
}
