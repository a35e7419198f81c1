package argocd

import (
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/internal/jq"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// View is Argo CD's view of one target and its live object. All that it says of a verdict or a sync is read from a
// simulation of Argo CD's own steps.
type View struct {
	Mode        DiffMode
	LastApplied kube.Content
	Managers    []diff.Manager
	// Differences are those between the target and the live object, whether Argo CD sees them or not.
	Differences []diff.Difference
	// Rules are those that select the resource.
	Rules []*Rule
	// FromGit and FromLive are what those rules take out of each side.
	FromGit, FromLive []Removal
	Failures          []Failure

	settings *Settings
	app      *Application
	target   *Target
	live     *kube.Object
	content  kube.Content
	schema   *diff.Schema
	answers  *jq.Answers
	// typed says that Argo CD has a Go type for the kind.
	typed bool

	// The simulations run on first use.
	withRules, withoutRules func() comparison
	synced                  func() kube.Content
}

// Pair is a target and its live object.
type Pair struct {
	Target *Target
	Live   *kube.Object
	// Content and Managers are read from Live.
	Content  kube.Content
	Managers []diff.Manager
	// Schema may be nil.
	Schema *diff.Schema
}

// View prepares the comparison of a pair. An earlier View of it, which may be nil, only saves work.
func (s *Settings) View(app *Application, rules []*Rule, pair Pair, answers *jq.Answers, earlier *View) *View {
	target, content := pair.Target, pair.Content
	v := &View{
		Mode: s.DiffMode(app, target), Managers: pair.Managers,
		settings: s, app: app, target: target, live: pair.Live, content: content, schema: pair.Schema, answers: answers,
	}
	v.typed = diff.InClientGo(v.kind())
	for _, rule := range rules {
		if rule.Selects(target.Key) {
			v.Rules = append(v.Rules, rule)
		}
	}
	var failures []Failure
	v.FromGit, v.Failures = Remove(v.Rules, target.Content, answers)
	v.FromLive, failures = Remove(v.Rules, content, answers)
	v.Failures = append(v.Failures, failures...)

	v.prepareSimulations()
	if earlier.isOf(pair) {
		v.LastApplied, v.Differences = earlier.LastApplied, earlier.Differences
		v.reuse(earlier)
	} else {
		v.LastApplied, v.Differences = kube.LastApplied(content), diff.Compare(target.Content, content, pair.Schema)
	}
	return v
}

func (v *View) prepareSimulations() {
	v.synced = sync.OnceValue(v.sync)
	v.withoutRules = sync.OnceValue(func() comparison {
		if v.isAtRest() {
			return comparison{}
		}
		return v.compare(nil)
	})
	v.withRules = v.withoutRules
	if v.rulesAct() {
		v.withRules = sync.OnceValue(func() comparison {
			if v.rulesLeaveAtRest() && v.isAtRest() {
				return comparison{}
			}
			return v.compare(v.Rules)
		})
	}
}

func (v *View) kind() schema.GroupVersionKind {
	return v.target.Key.GroupKind().WithVersion(v.target.Version)
}

func (v *View) rulesAct() bool { return v.trustsAManager() || len(v.FromGit)+len(v.FromLive) > 0 }

func (v *View) trustsAManager() bool {
	return slices.ContainsFunc(v.Managers, func(m diff.Manager) bool {
		return slices.ContainsFunc(v.Rules, func(rule *Rule) bool { return rule.Trusts(m.Name) })
	})
}

// OutOfSync predicts Argo CD's verdict on the resource.
func (v *View) OutOfSync() bool { return v.withRules().differs() }

// SoleApplier reports whether Argo CD's server-side apply is the only owner of a value, which then goes when it stops applying it.
func (v *View) SoleApplier(d diff.Difference) bool {
	owners := slices.DeleteFunc(slices.Clone(v.Managers), func(m diff.Manager) bool { return !m.Owns(d.Path) })
	return len(owners) == 1 && isOwnApply(owners[0])
}

// IgnoresAggregatedRules reports whether ignoreAggregatedRoles covers the path.
func (v *View) IgnoresAggregatedRules(path diff.Path) bool {
	return v.settings.ignoreAggregatedRoles && path.Under("rules") && kube.Get(path[0].Live, "aggregationRule") != nil
}

func (v *View) ignoresStatus() bool {
	return v.settings.ignoreStatus == "all" || (v.settings.ignoreStatus == "crd" && IsCRD(v.target.Key))
}
