package snapshot

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
)

const settingsName = "argocd-cm"

var configMapNames = []string{settingsName, "argocd-cmd-params-cm", "argocd-ssh-known-hosts-cm", "argocd-tls-certs-cm"}

// ErrNoApplications is the error for a cluster or a snapshot in which there is nothing to audit.
var ErrNoApplications = errors.New("no Argo CD Applications")

func namespacesOf(objects []*kube.Object, match func(*kube.Object) bool) []string {
	var namespaces []string
	for _, object := range objects {
		if match(object) {
			namespaces = append(namespaces, object.Key().Namespace)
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
	var read struct {
		Status struct {
			ControllerNamespace string `json:"controllerNamespace"`
		} `json:"status"`
	}
	_ = json.Unmarshal(application.JSON(), &read) // A status of another shape names none.
	return read.Status.ControllerNamespace
}

func isApplication(o *kube.Object) bool { return o.Key().GroupKind() == applicationKind }

func isSettings(o *kube.Object) bool {
	return o.Key().Name == settingsName && o.Key().GroupKind() == configMapKind
}

func isWorkload(o *kube.Object) bool {
	return o.Key().GroupKind() == statefulSetKind || o.Key().GroupKind() == deploymentKind
}

// isLabelledController knows the labels of the plain manifests, of the Helm chart and of the operator.
func isLabelledController(o *kube.Object) bool {
	return isWorkload(o) && (o.Labels().Get("app.kubernetes.io/name") == "argocd-application-controller" ||
		o.Labels().Get("app.kubernetes.io/component") == "application-controller" && o.Labels().Get("app.kubernetes.io/part-of") == "argocd")
}

// controlPlane picks the chosen installation's objects. The place is named in errors.
func (i installations) controlPlane(objects []*kube.Object, place string) (*ControlPlane, error) {
	plane := &ControlPlane{Namespace: i.chosen, Applications: i.applications(objects), ConfigMaps: map[string]*kube.Object{}}
	for _, object := range objects {
		if object.Key().Namespace == i.chosen && !isApplication(object) {
			plane.consider(object)
		}
	}
	slices.SortFunc(plane.Projects, compareObjects)
	i.warnOfOthers(plane, objects)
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
	switch kind := object.Key().GroupKind(); {
	case kind == projectKind:
		p.Projects = append(p.Projects, object)
	case kind == configMapKind && slices.Contains(configMapNames, object.Key().Name):
		p.ConfigMaps[object.Key().Name] = object
	case isLabelledController(object),
		p.Controller == nil && isWorkload(object) && strings.HasSuffix(object.Key().Name, "application-controller"):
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
