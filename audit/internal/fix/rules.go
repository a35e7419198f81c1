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

// IgnoreRule is the narrowest rule for these differences.
func IgnoreRule(key kube.Key, differences []diff.Difference) AddIgnoreRule {
	rule := AddIgnoreRule{Selector: argocd.Selector{Group: key.Group, Kind: key.Kind, Name: key.Name}}
	for _, d := range differences {
		Narrowest(&rule.Entries, d.Path)
	}
	return rule
}

// ReplaceRule rewrites an ignore rule where it is defined: in an Application, in argocd-cm or on a manifest.
type ReplaceRule struct {
	Title    string
	Old      *argocd.Rule
	Selector argocd.Selector
	Entries  argocd.Entries
}

// Deletes reports whether no entry is left, so that the rule goes.
func (r ReplaceRule) Deletes() bool {
	return len(r.Entries.JSONPointers)+len(r.Entries.JQ)+len(r.Entries.Managers) == 0
}

func (r ReplaceRule) snippets() []result.Snippet {
	switch {
	case r.Deletes():
		return nil
	case r.Old.IsSystem():
		return r.asSetting().snippets()
	case r.Old.Annotated != nil:
		if annotation, fits := r.AsAnnotation(); fits {
			return annotation.snippets()
		}
		r.Title += ", for the Application in place of the annotation"
	}
	return nested(r.Title, []*argocd.Rule{{Selector: r.Selector, Entries: r.Entries}}, "spec", "ignoreDifferences")
}

// AsAnnotation rewrites the annotation that the rule comes from. It reports false where Argo CD would not read that,
// and the rule must move to the Application.
func (r ReplaceRule) AsAnnotation() (Annotate, bool) {
	// Lists of strings always encode.
	body, _ := yaml.Marshal(r.Entries)
	fits := len(r.Entries.JQ)+len(r.Entries.Managers) == 0 && r.Old.Void == ""
	return Annotate{Title: r.Title, Object: r.Old.Annotated.Key, Annotations: map[string]string{argocd.IgnoreAnnotation: string(body)}}, fits
}

func (r ReplaceRule) asSetting() SetSetting {
	// Lists of strings always encode.
	body, _ := yaml.Marshal(r.Entries)
	group, kind := r.Selector.Group, r.Selector.Kind
	key := argocd.SplitKeyFor(group, kind)
	switch {
	case strings.ContainsAny(key, "*?[{"):
		// A ConfigMap's key cannot hold a glob.
		key = "resource.customizations"
		body, _ = yaml.Marshal(map[string]map[string]string{group + "/" + kind: {"ignoreDifferences": string(body)}})
	case group == "" && len(r.Entries.Managers) > 0:
		key = argocd.SplitKeyFor("", "_"+kind)
	}
	return SetSetting{Title: r.Title, Key: key, Value: string(body)}
}

// SetSetting sets one key of argocd-cm.
type SetSetting struct{ Title, Key, Value string }

func (s SetSetting) snippets() []result.Snippet { return nested(s.Title, s.Value, "data", s.Key) }
