package secrecy

import (
	"maps"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/snapshot"
	"github.com/driftaudit/driftaudit/internal/kube"
)

var (
	definitionKind = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
	quoted         = regexp.MustCompile(`"([^"\\]*)"`)
)

func textsIn(rules []*argocd.Rule) map[string]bool {
	texts := map[string]bool{}
	for _, rule := range rules {
		for _, match := range quoted.FindAllStringSubmatch(strings.Join(rule.JQ, "\n"), -1) {
			texts[match[1]] = true
		}
	}
	return texts
}

// publicFor gives the texts that are no secret in a kind: those in ignore rules, and its CRD's defaults and enumerations.
// Masked, a rule would not match and a default would look like an edit.
func (k *Keeper) publicFor(in *snapshot.Cluster, kind schema.GroupKind) map[string]bool {
	known := k.clusters[in].public
	if known[kind] != nil {
		return known[kind]
	}
	known[kind] = maps.Clone(k.inRules)
	if served := in.Kind(kind); served != nil {
		definition := in.Get(kube.Key{Group: definitionKind.Group, Kind: definitionKind.Kind, Name: served.Resource + "." + kind.Group}, "")
		collect(kube.Get(definition.Content(), "spec", "versions"), false, known[kind])
	}
	return known[kind]
}

func collect(node any, isValue bool, texts map[string]bool) {
	switch node := node.(type) {
	case kube.Content:
		for name, child := range node {
			collect(child, isValue || name == "default" || name == "enum", texts)
		}
	case []any:
		for _, item := range node {
			collect(item, isValue, texts)
		}
	case string:
		if isValue {
			texts[node] = true
		}
	}
}
