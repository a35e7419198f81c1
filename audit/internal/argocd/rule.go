package argocd

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/driftaudit/driftaudit/audit/internal/glob"
	"github.com/driftaudit/driftaudit/internal/jq"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// Entries are a rule's three lists. Each works on its own: they combine by OR.
type Entries struct {
	JSONPointers []string `json:"jsonPointers,omitempty"`
	JQ           []string `json:"jqPathExpressions,omitempty"`
	Managers     []string `json:"managedFieldsManagers,omitempty"`
}

// Selector picks a rule's resources. Group and Kind are globs; Name and Namespace are exact, or empty for any.
type Selector struct {
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name,omitempty"`
}

// Rule is one ignoreDifferences entry, or one ignore annotation.
type Rule struct {
	Selector
	Entries
	// ID holds still when rules are reordered.
	ID        string `json:"-"`
	DefinedIn string `json:"-"`
	// SettingKey is its key in argocd-cm, and empty for an Application's rule.
	SettingKey string `json:"-"`
	// Annotated is the target whose annotation it is, or nil. Meant holds that annotation's lists, also those that Argo CD does not read.
	Annotated *Target `json:"-"`
	Meant     Entries `json:"-"`
	// Void says why Argo CD passes over the annotation without a word.
	Void string `json:"-"`
	// Malformed says why it does not load.
	Malformed string `json:"-"`
	// UnknownKeys are those that Argo CD drops without a word.
	UnknownKeys []string `json:"-"`
	// ManagersUnread says that Argo CD never looks for managers under this key.
	ManagersUnread bool `json:"-"`

	expressions []*jq.Expression
}

var (
	entryKeys = []string{"jsonPointers", "jqPathExpressions", "managedFieldsManagers"}
	// RuleKeys are the keys that a rule may have.
	RuleKeys = append([]string{"group", "kind", "name", "namespace"}, entryKeys...)
)

// Rules reads the Application's own ignore rules.
func (a *Application) Rules() []*Rule {
	rules := make([]*Rule, len(a.Spec.IgnoreDifferences))
	selectors := map[Selector]int{}
	for i, encoded := range a.Spec.IgnoreDifferences {
		rule := &Rule{DefinedIn: fmt.Sprintf("Application %s, spec.ignoreDifferences[%d]", a.ID(), i), UnknownKeys: unknownKeys(encoded, RuleKeys)}
		if err := json.Unmarshal(encoded, rule); err != nil {
			rule.Malformed = "it does not load: " + err.Error()
		}
		rule.compile()
		rules[i] = rule
		selectors[rule.Selector]++
	}
	taken := map[string]bool{}
	for _, rule := range rules {
		rule.ID = a.ID() + ":" + strings.TrimRight(strings.Join([]string{rule.Group, rule.Kind, rule.Namespace, rule.Name}, "/"), "/")
		if selectors[rule.Selector] > 1 {
			rule.ID += fmt.Sprintf("#%.4x", sha256.Sum256(fmt.Appendf(nil, "%q", rule.Entries)))
		}
		for taken[rule.ID] {
			rule.ID += "+"
		}
		taken[rule.ID] = true
	}
	return rules
}

// IsSystem reports whether the rule is in argocd-cm.
func (r *Rule) IsSystem() bool { return r.SettingKey != "" }

// Selects reports whether the rule applies to a resource.
func (s Selector) Selects(key kube.Key) bool {
	return glob.Match(s.Group, key.Group) && glob.Match(s.Kind, key.Kind) &&
		(s.Name == "" || s.Name == key.Name) && (s.Namespace == "" || s.Namespace == key.Namespace)
}

// Trusts reports whether the rule ignores a manager's changes.
func (r *Rule) Trusts(manager string) bool {
	return !r.ManagersUnread && slices.Contains(r.Managers, manager)
}

// BrokenJQ gives, by expression, why it does not compile. One such stops every comparison that loads the rule.
func (r *Rule) BrokenJQ() map[string]string {
	broken := map[string]string{}
	for _, compiled := range r.expressions {
		if compiled.Err != nil {
			broken[compiled.Text] = compiled.Err.Error()
		}
	}
	return broken
}

// BreaksComparison reports whether Argo CD can compare nothing while the rule stands.
func (r *Rule) BreaksComparison() bool { return r.Malformed != "" || len(r.BrokenJQ()) > 0 }

// CompilesAsJQ reports whether Argo CD would take the text as an expression.
func CompilesAsJQ(text string) bool { return jq.Compile(text).Err == nil }

// expressions holds what was compiled, by its text. It keeps nothing of any run of one.
var expressions sync.Map

func (r *Rule) compile() {
	for _, text := range r.JQ {
		cached, found := expressions.Load(text)
		if !found {
			cached, _ = expressions.LoadOrStore(text, jq.Compile(text))
		}
		if compiled, ok := cached.(*jq.Expression); ok {
			r.expressions = append(r.expressions, compiled)
		}
	}
}

func unknownKeys(encoded []byte, known []string) []string {
	var entries map[string]json.RawMessage
	if json.Unmarshal(encoded, &entries) != nil {
		return nil
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(entries)), func(key string) bool {
		return slices.ContainsFunc(known, func(name string) bool { return strings.EqualFold(name, key) })
	})
}
