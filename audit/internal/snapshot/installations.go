package snapshot

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/internal/kube"
)

const defaultNamespace = "argocd"

// installations are the namespaces in which Argo CD runs: the one to audit, and the others.
type installations struct {
	chosen string
	others []string
}

// signsOfArgoCD counts, by namespace, how many of these point at it: argocd-cm, the controller, a project, and an
// Application's status.controllerNamespace.
func signsOfArgoCD(objects []*kube.Object) map[string]int {
	isProject := func(o *kube.Object) bool { return o.Key().GroupKind() == projectKind }
	signs := map[string]int{}
	for _, namespace := range slices.Concat(namespacesOf(objects, isSettings), namespacesOf(objects, isLabelledController),
		namespacesOf(objects, isProject), controllerNamespaces(objects)) {
		signs[namespace]++
	}
	return signs
}

// findInstallations wants two signs of an installation, as any team can make one object of any name.
func findInstallations(objects []*kube.Object, wanted string) (installations, error) {
	signs := signsOfArgoCD(objects)
	possible := slices.Sorted(maps.Keys(signs))
	certain := slices.DeleteFunc(slices.Clone(possible), func(namespace string) bool { return signs[namespace] < 2 })
	if len(certain) > 0 {
		possible = certain
	}
	if wanted == "" {
		switch candidates := inUse(possible, objects); len(candidates) {
		case 0:
			if wanted = defaultNamespace; len(namespacesOf(objects, isApplication)) == 1 {
				wanted = namespacesOf(objects, isApplication)[0]
			}
		case 1:
			wanted = candidates[0]
		default:
			return installations{}, fmt.Errorf("there are several Argo CD installations, in the namespaces %s: choose one with --argocd-namespace",
				strings.Join(candidates, ", "))
		}
	}
	if signs[wanted] == 0 { // Nothing speaks for the name that was given, so any sign elsewhere counts.
		certain = possible
	}
	return installations{wanted, slices.DeleteFunc(certain, func(namespace string) bool { return namespace == wanted })}, nil
}

// inUse narrows installations to those that have Applications, if any has.
func inUse(namespaces []string, objects []*kube.Object) []string {
	if len(namespaces) < 2 {
		return namespaces
	}
	used := map[string]bool{}
	for _, object := range objects {
		if isApplication(object) {
			used[cmp.Or(controllerNamespace(object), object.Key().Namespace)] = true
		}
	}
	if narrowed := slices.DeleteFunc(slices.Clone(namespaces), func(namespace string) bool { return !used[namespace] }); len(narrowed) > 0 {
		return narrowed
	}
	return namespaces
}

// ownerOf gives the installation that manages an Application.
func (i installations) ownerOf(application *kube.Object) string {
	if application.Key().Namespace == i.chosen || len(i.others) == 0 {
		return i.chosen
	}
	for _, namespace := range []string{controllerNamespace(application), application.Key().Namespace} {
		if namespace == i.chosen || slices.Contains(i.others, namespace) {
			return namespace
		}
	}
	return i.chosen
}

// applications gives those of the chosen installation, sorted.
func (i installations) applications(objects []*kube.Object) []*kube.Object {
	return i.applicationsOf(i.chosen, objects)
}

func (i installations) applicationsOf(namespace string, objects []*kube.Object) []*kube.Object {
	var applications []*kube.Object
	for _, object := range objects {
		if isApplication(object) && i.ownerOf(object) == namespace {
			applications = append(applications, object)
		}
	}
	slices.SortStableFunc(applications, compareObjects)
	return slices.CompactFunc(applications, func(a, b *kube.Object) bool { return a.Key() == b.Key() })
}

// warnOfOthers names every Application that is left to another installation.
func (i installations) warnOfOthers(plane *ControlPlane, objects []*kube.Object) {
	for _, other := range i.others {
		var ids []string
		for _, application := range i.applicationsOf(other, objects) {
			ids = append(ids, application.Key().Namespace+"/"+application.Key().Name)
		}
		if len(ids) > 0 {
			plane.warn("Another Argo CD runs in the namespace %s. Its Applications were not audited: %s.", other, strings.Join(ids, ", "))
		}
	}
}
