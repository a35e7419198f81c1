package fix

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

var jqIdentifier = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// JQField is the jq for one field.
func JQField(name string) string {
	if jqIdentifier.MatchString(name) {
		return "." + name
	}
	return "." + compactJSON(name)
}

// Narrowest adds to entries the one that covers a path and nothing else: a pointer or, through lists, jq that picks
// items by their keys. It reports whether that was new.
func Narrowest(entries *argocd.Entries, path diff.Path) bool {
	list, entry := &entries.JSONPointers, path.Pointer()
	if item := path.UpTo(func(s diff.Step) bool { return s.IsItem && len(s.Keys) == 0 }); item != nil && (item.Last().Git != nil || len(item) < len(path)) {
		// An item with no key has no name that holds still, so the whole list goes.
		path = item.Parent()
		entry = path.Pointer()
	}
	if path.UpTo(func(s diff.Step) bool { return s.IsItem }) != nil {
		list, entry = &entries.JQ, jqPath(path)
	}
	if slices.Contains(*list, entry) {
		return false
	}
	*list = append(*list, entry)
	return true
}

func jqPath(path diff.Path) string {
	var text strings.Builder
	for _, step := range path[1:] {
		switch {
		case !step.IsItem:
			text.WriteString(JQField(step.Name))
		case len(step.Keys) == 0:
			fmt.Fprintf(&text, "[]? | select(. == %s) | ", compactJSON(step.Value()))
		default:
			fmt.Fprintf(&text, "[]? | select(%s == %s) | ", JQField(step.Keys[0]), compactJSON(kube.Get(step.Value(), step.Keys[0])))
		}
	}
	return strings.TrimSuffix(text.String(), " | ")
}

// IgnoreRule is the narrowest rule for these differences, with the option that makes syncs respect it.
func IgnoreRule(key kube.Key, differences []diff.Difference) []result.Snippet {
	rule := &argocd.Rule{Selector: argocd.Selector{Group: key.Group, Kind: key.Kind, Name: key.Name}}
	for _, d := range differences {
		Narrowest(&rule.Entries, d.Path)
	}
	return YAML("Or add the narrowest rule to the Application", kube.Content{"spec": kube.Content{
		"ignoreDifferences": []any{rule},
		"syncPolicy":        kube.Content{"syncOptions": []any{argocd.RespectOption}},
	}})
}

// Rule writes a rule as it should be, in the form of the place where like is defined.
func Rule(title string, like *argocd.Rule, selector argocd.Selector, entries argocd.Entries) []result.Snippet {
	if len(entries.JSONPointers)+len(entries.JQ)+len(entries.Managers) == 0 {
		return nil
	}
	if !like.IsSystem() {
		return Nested(title, []any{&argocd.Rule{Selector: selector, Entries: entries}}, "spec", "ignoreDifferences")
	}
	body, err := yaml.Marshal(entries)
	if err != nil {
		return nil
	}
	key := argocd.SplitKeyFor(selector.Group, selector.Kind)
	switch {
	case strings.ContainsAny(key, "*?[{"):
		// A ConfigMap's key cannot hold a glob.
		old, _ := yaml.Marshal(map[string]map[string]string{selector.Group + "/" + selector.Kind: {"ignoreDifferences": string(body)}})
		return Nested(title, string(old), "data", "resource.customizations")
	case selector.Group == "" && len(entries.Managers) > 0:
		key = argocd.SplitKeyFor("", "_"+selector.Kind)
	}
	return Nested(title, string(body), "data", key)
}
