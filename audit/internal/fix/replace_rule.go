package fix

import (
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/yamledit"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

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

// RulePath finds one of an Application's own rules in its manifest, or gives nil.
func RulePath(application kube.Content, rule *argocd.Rule) yamledit.Path {
	index := slices.IndexFunc(kube.List(yamledit.Get(application, RulesPath)), func(written any) bool {
		var parsed argocd.Rule
		// As far as it loads, which is as far as the rule did.
		_ = yaml.Unmarshal([]byte(compactJSON(written)), &parsed)
		return diff.Equal(asContent(parsed), asContent(argocd.Rule{Selector: rule.Selector, Entries: rule.Entries}))
	})
	if index < 0 {
		return nil
	}
	return RulesPath.Then(yamledit.Item(index))
}

func (r ReplaceRule) change(site Site) Change {
	rule := asContent(argocd.Rule{Selector: r.Selector, Entries: r.Entries})
	path := RulePath(site.Application, r.Old)
	switch {
	case r.Old.IsSystem():
		return Change{BeyondModel: true}
	case r.Old.Annotated != nil:
		return r.changeOfAnnotation(site, rule)
	case path == nil:
		return Change{Application: []yamledit.Op{yamledit.Append(RulesPath, rule)}, BeyondModel: true}
	case r.Deletes():
		return Change{Application: []yamledit.Op{{Verb: yamledit.Remove, Path: path}}}
	}
	// Only the keys that change are touched, as a template may have parameters in the others.
	var ops []yamledit.Op
	written := kube.Map(yamledit.Get(site.Application, path))
	for _, key := range slices.Concat(argocd.RuleKeys, r.Old.UnknownKeys) {
		switch value, old := rule[key], written[key]; {
		case value != nil && !diff.Equal(value, old):
			ops = append(ops, yamledit.Op{Path: yamledit.Fields(key), Value: value})
		case value == nil && old != nil && !diff.IsZero(old):
			ops = append(ops, yamledit.Op{Verb: yamledit.Remove, Path: yamledit.Fields(key)})
		}
	}
	return Change{Application: yamledit.Under(path, ops)}
}

func (r ReplaceRule) changeOfAnnotation(site Site, rule kube.Content) Change {
	if annotation, fits := r.AsAnnotation(); fits && !r.Deletes() {
		return annotation.change(site)
	}
	change := Change{Object: r.Old.Annotated.Key, BeyondModel: true, Manifest: []yamledit.Op{
		{Verb: yamledit.Remove, Path: yamledit.Fields("metadata", "annotations", argocd.IgnoreAnnotation)},
	}}
	if !r.Deletes() {
		change.Application = []yamledit.Op{yamledit.Append(RulesPath, rule)}
	}
	return change
}

func (r ReplaceRule) snippets(site Site) []result.Snippet {
	change := r.change(site)
	switch {
	case r.Old.IsSystem() && r.Deletes():
		return nil
	case r.Old.IsSystem():
		return r.asSetting().snippets(site)
	case change.Application == nil && r.Old.Annotated != nil:
		return site.inManifest(r.Title, r.Old.Annotated.Content, change)
	case r.Old.Annotated != nil:
		snippets := site.inApplication(r.Title+", for the Application in place of the annotation", change)
		for _, removal := range site.inManifest("Then take the annotation off", r.Old.Annotated.Content, change) {
			if removal.Continues = true; len(snippets) > 0 {
				snippets = append(snippets, removal)
			}
		}
		return snippets
	case r.Deletes():
		return site.inApplication("Or delete the rule, which leaves these", change)
	}
	return site.inApplication(r.Title, change)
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
	setting := SetSetting{Title: r.Title, Key: key, Value: string(body)}
	if key != r.Old.SettingKey && r.Old.SettingKey != "resource.customizations" {
		setting.Replaces = r.Old.SettingKey
	}
	return setting
}

// SetSetting sets one key of argocd-cm.
type SetSetting struct {
	Title, Key, Value string
	// Replaces is a key that goes.
	Replaces string
}

func (s SetSetting) snippets(Site) []result.Snippet {
	before, ops := kube.Content{}, []yamledit.Op{{Path: yamledit.Fields("data", s.Key), Value: s.Value}}
	if s.Replaces != "" {
		kube.Set(before, "", "data", s.Replaces)
		ops = append(ops, yamledit.Op{Verb: yamledit.Remove, Path: yamledit.Fields("data", s.Replaces)})
	}
	// Both keys are there to be set or removed.
	content, _ := yamledit.Fragment(before, ops)
	snippets := fragment(s.Title, identified(content, kube.Key{Kind: "ConfigMap", Name: "argocd-cm"}, "v1"))
	if len(snippets) > 0 {
		snippets[0].Note = "It reaches every Application: see what it changes with --what-if first."
		if s.Key == "resource.customizations" {
			snippets[0].Note += " Merge it into what that key has."
		}
	}
	return snippets
}
