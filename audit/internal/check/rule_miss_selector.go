package check

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/glob"
)

// selectorMiss is the selector that a rule was most likely meant to have.
type selectorMiss struct {
	problem  string
	selector argocd.Selector
}

var apiVersionPattern = regexp.MustCompile(`(^|/)v\d+((alpha|beta)\d+)?$`)

// malformedSelector finds a group that no resource can have.
func malformedSelector(rule *argocd.Rule) *selectorMiss {
	meant := rule.Selector
	switch {
	case apiVersionPattern.MatchString(rule.Group):
		meant.Group = apiVersionPattern.ReplaceAllString(rule.Group, "")
		return &selectorMiss{fmt.Sprintf("its group %q is an apiVersion, and should be %q", rule.Group, meant.Group), meant}
	case rule.Group == "core":
		meant.Group = ""
		return &selectorMiss{`its group is "core", and the core group is written as ""`, meant}
	}
	return nil
}

// missedSelector tells whether a rule that does not select a resource was meant to.
func missedSelector(rule *argocd.Rule, r *facts.Resource) *selectorMiss {
	meant, key := rule.Selector, r.Key
	var problems []string
	correct := func(field *string, name, to string) {
		problems, *field = append(problems, fmt.Sprintf("its %s is %q and should be %q", name, *field, to)), to
	}
	// A rule for a kind that the cluster serves means that kind.
	if !r.App.Cluster.Serves(schema.GroupKind{Group: rule.Group, Kind: rule.Kind}) {
		if !glob.Match(rule.Kind, key.Kind) && (resemblesKind(rule.Kind, key.Kind) || rule.Kind == "" && r.Shown()) {
			correct(&meant.Kind, "kind", key.Kind)
		}
		if !glob.Match(rule.Group, key.Group) && meant.Kind == key.Kind && (resemblesGroup(rule.Group, key.Group) || r.Shown()) {
			correct(&meant.Group, "group", key.Group)
		}
	}
	// Rules from a template often name what only some Applications have, so a mere likeness needs a difference too.
	if rule.Name != "" && rule.Name != key.Name && meantByName(rule, r) {
		correct(&meant.Name, "name, which takes no glob,", key.Name)
	}
	if rule.Namespace != "" && rule.Namespace != key.Namespace && (r.Shown() || glob.Match(rule.Namespace, key.Namespace)) {
		correct(&meant.Namespace, "namespace", key.Namespace)
	}
	if !meant.Selects(key) {
		return nil
	}
	return &selectorMiss{strings.Join(problems, ", and "), meant}
}

func meantByName(rule *argocd.Rule, r *facts.Resource) bool {
	if glob.Match(rule.Name, r.Key.Name) {
		return true
	}
	// A set's template has rules for objects that only one of its Applications has.
	if r.App.Object.Owned {
		return false
	}
	alike := strings.Contains(r.Key.Name, rule.Name) || closest(rule.Name, []string{r.Key.Name}) != ""
	return r.Shown() && (alike || wouldHide(rule, r))
}

// wouldHide reports whether the rule's entries, were it to select the resource, would cover what Argo CD shows.
func wouldHide(rule *argocd.Rule, r *facts.Resource) bool {
	if !glob.Match(rule.Kind, r.Key.Kind) {
		return false
	}
	removals, _ := argocd.Remove([]*argocd.Rule{rule}, r.Content, r.App.JQ)
	return slices.ContainsFunc(r.Differences, func(d *facts.Difference) bool {
		return d.Shown && d.ByController() && (rule.Trusts(d.WriterName()) ||
			slices.ContainsFunc(removals, func(removal argocd.Removal) bool { return removal.Covers(d.Path.LivePointer()) }))
	})
}

func resemblesKind(written, kind string) bool {
	written, kind = strings.ToLower(written), strings.ToLower(kind)
	forms := []string{kind, kind + "s", kind + "es", strings.TrimSuffix(kind, "y") + "ies"}
	return slices.Contains(forms, written) || (len(kind) > 5 && editDistance(written, kind) == 1)
}

// resemblesGroup is false for another project's group, which may have a kind of the same name elsewhere.
func resemblesGroup(written, group string) bool {
	return !strings.Contains(written, ".") || strings.HasSuffix(written, ".k8s.io") || apiVersionPattern.MatchString(written) ||
		editDistance(written, group) <= 2 || (group != "" && strings.HasPrefix(group, written))
}
