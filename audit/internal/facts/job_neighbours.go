package facts

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// namespaceWideKinds act on every workload beside them, and name none.
var namespaceWideKinds = []string{"SleepInfo"}

var namesOtherKind = regexp.MustCompile(`(?i)service|secret|ingress|configmap|rule|route`)

func (c *Cluster) indexByNamespace() {
	c.custom, c.volumeClaims = map[string][]*kube.Object{}, map[string][]*kube.Object{}
	for object := range c.All() {
		switch key := object.Key(); {
		case key.GroupKind() == claimKind:
			c.volumeClaims[key.Namespace] = append(c.volumeClaims[key.Namespace], object)
		case isCustom(key) && !isArgoCDKind(key):
			c.custom[key.Namespace] = append(c.custom[key.Namespace], object)
		}
	}
}

// namedByNeighbourOf is the evidence that the writer reconciles a custom resource that names this object, or
// that this object names in an annotation.
func (r *Resource) namedByNeighbourOf(writer *Writer) string {
	for _, namespace := range slices.Compact([]string{r.Key.Namespace, ""}) {
		for _, neighbour := range r.cluster.customOf(namespace, writer.Name) {
			if neighbour.Key() != r.Key && r.isNamedBy(neighbour, writer) {
				return fmt.Sprintf("It reconciles %s %s, which refers to this object.", neighbour.Key().Kind, neighbour.Key().Name)
			}
		}
	}
	return ""
}

func isOfGroup(manager, group string) bool {
	return sameMaker(domainOf(manager), group) || namedAfter(manager, group)
}

// customOf gives the custom resources in a namespace that a manager may reconcile. A cluster can have thousands, so
// they are searched once for each manager.
func (c *Cluster) customOf(namespace, manager string) []*kube.Object {
	cached, found := c.customByManager.Load([2]string{namespace, manager})
	if !found {
		entry := []byte(`"manager":` + strconv.Quote(manager))
		cached = slices.DeleteFunc(slices.Clone(c.custom[namespace]), func(object *kube.Object) bool {
			return !isOfGroup(manager, object.Key().Group) && !bytes.Contains(object.JSON(), entry)
		})
		c.customByManager.Store([2]string{namespace, manager}, cached)
	}
	objects, _ := cached.([]*kube.Object)
	return objects
}

func (r *Resource) isNamedBy(neighbour *kube.Object, writer *Writer) bool {
	content := neighbour.Content()
	reconciles := isOfGroup(writer.Name, neighbour.Key().Group) || reconciledPart(diff.Managers(content), writer.Name) != ""
	if !reconciles || kube.Get(content, "metadata", "deletionTimestamp") != nil {
		return false
	}
	beside := neighbour.Key().Namespace == r.Key.Namespace
	// An ExternalSecret or a SealedSecret fills the Secret of its own name.
	namesake := neighbour.Key().Name == r.Key.Name && !r.IsWorkload()
	if beside && (namesake || slices.Contains(namespaceWideKinds, neighbour.Key().Kind)) {
		return true
	}
	return r.isNamedIn("spec", content["spec"]) || (beside && r.namesInAnnotation(neighbour.Key()))
}

// namesInAnnotation looks at the annotations in Git that are in the domain of the neighbour's API group.
func (r *Resource) namesInAnnotation(neighbour kube.Key) bool {
	for key, value := range kube.Map(r.Target.Content, "metadata", "annotations") {
		if sameMaker(domainOf(key), neighbour.Group) && slices.Contains(strings.Split(kube.String(value), ","), neighbour.Name) {
			return true
		}
	}
	return false
}

// isNamedIn looks for the object's name, or a selector of its labels. A pod template only describes other objects.
func (r *Resource) isNamedIn(field string, node any) bool {
	switch node := node.(type) {
	case string:
		return node == r.Key.Name
	case []any:
		return slices.ContainsFunc(node, func(item any) bool { return r.isNamedIn(field, item) })
	case kube.Content:
		otherKind := kube.String(node, "kind") != "" && kube.String(node, "kind") != r.Key.Kind
		if otherKind || field == "template" || field == "labels" {
			return false
		}
		if len(kube.Map(node, "matchLabels")) > 0 {
			// A workload's own selector picks its pods.
			return field != "selector" && selectorOf(node).Matches(r.Live.Labels())
		}
		for name, child := range node {
			// A Rollout names its Services by bare fields, which may share a Deployment's name.
			if r.IsWorkload() && namesOtherKind.MatchString(name) {
				continue
			}
			if r.isNamedIn(name, child) {
				return true
			}
		}
	}
	return false
}
