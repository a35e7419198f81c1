package fix

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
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
	if null := path.UpTo(IsNullInGit); null != nil {
		// Argo CD compares the null itself, whatever is ignored below it.
		path, entry = null, null.Pointer()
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

// IsNullInGit reports whether Git has a key with no value, where the cluster has a mapping.
func IsNullInGit(s diff.Step) bool { return s.SetInGit && s.Git == nil && len(kube.Map(s.Live)) > 0 }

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
