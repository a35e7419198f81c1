package facts

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftaudit/driftaudit/audit/internal/glob"
	"github.com/driftaudit/driftaudit/audit/internal/snapshot"
	"github.com/driftaudit/driftaudit/internal/kube"
)

var (
	webhookKind       = schema.GroupKind{Group: "admissionregistration.k8s.io", Kind: "MutatingWebhookConfiguration"}
	policyKind        = schema.GroupKind{Group: "admissionregistration.k8s.io", Kind: "MutatingAdmissionPolicy"}
	policyBindingKind = schema.GroupKind{Group: "admissionregistration.k8s.io", Kind: "MutatingAdmissionPolicyBinding"}
	mutatorKinds      = []schema.GroupKind{webhookKind, policyKind, policyBindingKind}
)

// mutator is a webhook, or a policy with one binding. An object must pass each of its filters.
type mutator struct {
	name    string
	filters []admissionFilter
}

type admissionFilter struct {
	// rules is nil where any resource passes.
	rules               []any
	namespaces, objects labels.Selector
}

func mutatorsIn(cluster *snapshot.Cluster) []mutator {
	var mutators []mutator
	for _, configuration := range cluster.OfKind(webhookKind) {
		for _, webhook := range kube.List(configuration.Content(), "webhooks") {
			if len(kube.List(webhook, "rules")) > 0 {
				name := "webhook " + kube.String(webhook, "name") + " of " + configuration.Key().Name
				mutators = append(mutators, mutator{name, []admissionFilter{newFilter(webhook, "rules")}})
			}
		}
	}
	for _, object := range cluster.OfKind(policyBindingKind) {
		binding := kube.Map(object.Content(), "spec")
		policy := cluster.Get(kube.Key{Group: policyKind.Group, Kind: policyKind.Kind, Name: kube.String(binding, "policyName")}, "")
		if policy != nil {
			mutators = append(mutators, mutator{"policy " + policy.Key().Name, []admissionFilter{
				newFilter(kube.Get(policy.Content(), "spec", "matchConstraints"), "resourceRules"),
				newFilter(binding["matchResources"], "resourceRules"),
			}})
		}
	}
	return mutators
}

func newFilter(declared any, rulesField string) admissionFilter {
	return admissionFilter{
		rules:      kube.List(declared, rulesField),
		namespaces: selectorOf(kube.Map(declared, "namespaceSelector")),
		objects:    selectorOf(kube.Map(declared, "objectSelector")),
	}
}

func selectorOf(declared kube.Content) labels.Selector {
	var typed metav1.LabelSelector
	if runtime.DefaultUnstructuredConverter.FromUnstructured(declared, &typed) == nil {
		if selector, err := metav1.LabelSelectorAsSelector(&typed); err == nil {
			return selector
		}
	}
	return labels.Everything()
}

// admissionOf names the webhooks and policies that match an object, and says whether one of them is for the API groups
// of a custom resource's maker alone: its operator's.
func (c *Cluster) admissionOf(object *kube.Object) (names []string, ownDefaulter bool) {
	for _, candidate := range c.mutators {
		if !slices.ContainsFunc(candidate.filters, func(filter admissionFilter) bool { return !filter.passes(c, object) }) {
			names, ownDefaulter = append(names, candidate.name), ownDefaulter || (isCustom(object.Key()) && candidate.isOnlyFor(object.Key().Group))
		}
	}
	return slices.Compact(names), ownDefaulter
}

func (m mutator) isOnlyFor(group string) bool {
	foreign := func(other string) bool { return other != group && !sameMaker(other, group) }
	return !slices.ContainsFunc(m.filters[0].rules, func(rule any) bool { return slices.ContainsFunc(kube.Strings(rule, "apiGroups"), foreign) })
}

// isCustom leaves out the custom resources of Kubernetes' own groups, which have no one operator.
func isCustom(key kube.Key) bool {
	return strings.Contains(key.Group, ".") && !strings.HasSuffix(key.Group, ".k8s.io")
}

func (f admissionFilter) passes(cluster *Cluster, object *kube.Object) bool {
	key := object.Key()
	resource := strings.ToLower(key.Kind) + "s"
	if kind := cluster.Kind(key.GroupKind()); kind != nil {
		resource = kind.Resource
	}
	if f.rules != nil && !slices.ContainsFunc(f.rules, func(rule any) bool {
		resources := kube.Strings(rule, "resources")
		return glob.Any(kube.Strings(rule, "apiGroups"), key.Group) && (glob.Any(resources, resource) || slices.Contains(resources, "*/*"))
	}) {
		return false
	}
	namespace := object
	if key.Kind != "Namespace" {
		namespace = cluster.Get(kube.Key{Kind: "Namespace", Name: key.Namespace}, "v1")
	}
	return f.objects.Matches(object.Labels()) && (namespace == nil || f.namespaces.Matches(namespace.Labels()))
}
