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
				name := "webhook " + kube.String(webhook, "name") + " of " + configuration.Key.Name
				mutators = append(mutators, mutator{name, []admissionFilter{newFilter(webhook, "rules")}})
			}
		}
	}
	for _, object := range cluster.OfKind(policyBindingKind) {
		binding := kube.Map(object.Content(), "spec")
		policy := cluster.Get(kube.Key{Group: policyKind.Group, Kind: policyKind.Kind, Name: kube.String(binding, "policyName")}, "")
		if policy != nil {
			mutators = append(mutators, mutator{"policy " + policy.Key.Name, []admissionFilter{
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

// Mutators names the admission webhooks and policies that match the live object. Their CEL conditions are not run.
func (r *Resource) Mutators() []string {
	var names []string
	for _, candidate := range r.matchingMutators() {
		names = append(names, candidate.name)
	}
	return slices.Compact(names)
}

func (r *Resource) matchingMutators() []mutator {
	return slices.DeleteFunc(slices.Clone(r.App.Cluster.mutators), func(candidate mutator) bool {
		return r.Live == nil || slices.ContainsFunc(candidate.filters, func(filter admissionFilter) bool { return !filter.passes(r) })
	})
}

// HasOwnDefaulter reports whether a webhook for this custom resource's API group alone matches: its operator's.
func (r *Resource) HasOwnDefaulter() bool {
	custom := strings.Contains(r.Key.Group, ".") && !strings.HasSuffix(r.Key.Group, ".k8s.io")
	return custom && slices.ContainsFunc(r.matchingMutators(), func(candidate mutator) bool {
		return !slices.ContainsFunc(candidate.filters[0].rules, func(rule any) bool {
			return !slices.Equal(kube.Strings(rule, "apiGroups"), []string{r.Key.Group})
		})
	})
}

func (f admissionFilter) passes(r *Resource) bool {
	cluster, resource := r.App.Cluster, strings.ToLower(r.Key.Kind)+"s"
	if kind := cluster.Kind(r.Key.GroupKind()); kind != nil {
		resource = kind.Resource
	}
	if f.rules != nil && !slices.ContainsFunc(f.rules, func(rule any) bool {
		resources := kube.Strings(rule, "resources")
		return glob.Any(kube.Strings(rule, "apiGroups"), r.Key.Group) && (glob.Any(resources, resource) || slices.Contains(resources, "*/*"))
	}) {
		return false
	}
	namespace := r.Live
	if r.Key.Kind != "Namespace" {
		namespace = cluster.Get(kube.Key{Kind: "Namespace", Name: r.Key.Namespace}, "v1")
	}
	return f.objects.Matches(labels.Set(r.Live.Labels)) && (namespace == nil || f.namespaces.Matches(labels.Set(namespace.Labels)))
}
