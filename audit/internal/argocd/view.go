package argocd

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/internal/argoversion"
	"github.com/driftaudit/driftaudit/internal/jq"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// defaultedOnDecoding are filled in as the server converts an object, so Argo CD's defaulting misses them.
var defaultedOnDecoding = []string{"apiVersion", "kind", "divisor", "resources"}

// View is Argo CD's view of one target and its live object.
type View struct {
	Mode        DiffMode
	LastApplied kube.Content
	Managers    []diff.Manager
	// Rules are those that select the resource.
	Rules []*Rule
	// FromGit and FromLive are what those rules take out of each side.
	FromGit, FromLive []Removal
	Failures          []Failure

	settings *Settings
	app      *Application
	target   *Target
	live     *kube.Object
	// typed says that Argo CD has a Go type for the kind.
	typed bool
}

// View prepares the comparison of a target with its live object, whose decoded form is content.
func (s *Settings) View(app *Application, rules []*Rule, target *Target, live *kube.Object, content kube.Content, answers *jq.Answers) *View {
	v := &View{
		Mode: s.DiffMode(app, target), LastApplied: kube.LastApplied(content), Managers: diff.Managers(content),
		settings: s, app: app, target: target, live: live,
		typed: diff.InClientGo(schema.GroupVersionKind{Group: target.Key.Group, Version: target.Version, Kind: target.Key.Kind}),
	}
	for _, rule := range rules {
		if rule.Selects(target.Key) {
			v.Rules = append(v.Rules, rule)
		}
	}
	var failures []Failure
	v.FromGit, v.Failures = Remove(v.Rules, target.Content, answers)
	v.FromLive, failures = Remove(v.Rules, content, answers)
	v.Failures = append(v.Failures, failures...)
	return v
}

// Visibility says whether Argo CD's comparison shows a difference.
type Visibility int

const (
	// Unseen leaves the resource Synced.
	Unseen Visibility = iota
	// Perhaps depends on details that the model does not follow. Argo CD's own verdict settles it.
	Perhaps
	// Seen makes the resource OutOfSync.
	Seen
)

// Sees says what Argo CD would make of a difference if no ignore rule covered it.
func (v *View) Sees(d diff.Difference) Visibility {
	switch {
	case v.normalisesAway(d) || (d.Path.Under("status") && d.Kind == diff.OnlyLive):
		return Unseen
	case d.Kind == diff.Repeated || d.Path.Under("status"):
		return Perhaps
	case d.Kind == diff.OnlyLive:
		return v.seesLiveOnly(d)
	case d.Nature == diff.Order:
		return perhapsIf(d.Path.Last().Schema != nil && !d.Path.Last().AppliedWhole())
	case d.Nature == diff.Spelling:
		return perhapsIf(v.typed || v.hasKnownType(d.Path))
	case d.Nature == diff.Empty:
		return perhapsIf(v.typed || v.hasKnownType(d.Path) || (v.Mode == ServerSideDiff && IsCRD(v.target.Key)))
	case d.Undeclared():
		return perhapsIf(v.Mode == ServerSideDiff)
	}
	return Seen
}

// perhapsIf is Perhaps where Argo CD may normalise the difference away, and else Seen.
func perhapsIf(condition bool) Visibility {
	if condition {
		return Perhaps
	}
	return Seen
}

func (v *View) seesLiveOnly(d diff.Difference) Visibility {
	if d.Nature == diff.RealChange {
		if v.applyRemoves(d, v.Mode == ThreeWay) {
			return Seen
		}
		if v.replacedAround(d, false) != nil || d.Path.UpTo(func(s diff.Step) bool { return s.SetInGit && (s.Git == nil || diff.IsZero(s.Git)) }) != nil {
			return Perhaps
		}
		return Unseen
	}
	// Argo CD defaults built-in kinds itself, and a dry run defaults all.
	if v.replacedAround(d, false) == nil {
		if d.Path.Last().SetInGit || (v.Mode == ThreeWay && d.ValueIn(v.LastApplied) != nil) {
			return Perhaps
		}
		return Unseen
	}
	if v.typed && !slices.Contains(defaultedOnDecoding, d.Path.Last().Name) {
		return Unseen
	}
	return perhapsIf(v.typed || v.Mode != ServerSideApply)
}

// applyRemoves reports whether applying the target takes away a value that only live has.
func (v *View) applyRemoves(d diff.Difference, clientSide bool) bool {
	if last := d.Path.Last(); last.SetInGit && !v.typed {
		return true
	}
	if around := v.replacedAround(d, clientSide); around != nil {
		// A custom resource is first cut down to last-applied's keys, so only a list's extra items remain to be seen.
		if !clientSide || v.typed || d.Path.Last().IsItem && d.Path.Parent().Last().SetInGit {
			return true
		}
	}
	if clientSide {
		return d.ValueIn(v.LastApplied) != nil || (v.typed && d.Path.UpTo(lostInRoundTrip) != nil && v.LastApplied != nil)
	}
	return v.SoleApplier(d)
}

// lostInRoundTrip is an empty value that the Go type leaves out. Last-applied still has it, so it looks deleted.
func lostInRoundTrip(s diff.Step) bool {
	return s.SetInGit && s.Schema != nil && s.Schema.ZeroDropped && s.Schema.Fields == nil && (s.Git == nil || diff.IsZero(s.Git)) &&
		s.Name != "annotations"
}

// SoleApplier reports whether Argo CD's server-side apply is the only owner of a value, which then goes when it stops applying it.
func (v *View) SoleApplier(d diff.Difference) bool {
	owners := slices.DeleteFunc(slices.Clone(v.Managers), func(m diff.Manager) bool { return !m.Owns(d.Path) })
	return len(owners) == 1 && IsManager(owners[0].Name) && owners[0].Operation == "Apply"
}

// replacedAround finds a list or map that Git sets and an apply replaces whole, around a live-only value.
func (v *View) replacedAround(d diff.Difference, clientSide bool) diff.Path {
	return d.Path.UpTo(func(s diff.Step) bool {
		switch {
		case !s.SetInGit:
			return false
		case v.typed && s.IsList() && len(kube.List(s.Git)) == 0:
			// The round trip through the Go type drops an empty list, but for a role's rules.
			return s.Name == "rules" && v.target.Key.Group == "rbac.authorization.k8s.io"
		case clientSide && s.IsList():
			return !v.typed || s.Schema == nil || !s.Schema.Merged
		case clientSide:
			return v.isBudgetSelector(d.Path) && s.Name == "selector"
		}
		return s.AppliedWhole()
	})
}

func (v *View) isBudgetSelector(path diff.Path) bool {
	return v.target.Key.Kind == "PodDisruptionBudget" && v.target.Key.Group == "policy" && v.target.Version == "v1" &&
		path.Under("spec", "selector")
}

// normalisesAway covers what Argo CD takes out with no rule.
func (v *View) normalisesAway(d diff.Difference) bool {
	s, key := v.settings, v.target.Key
	switch {
	case d.Path.Under("status"):
		return s.ignoreStatus == "all" || (s.ignoreStatus == "crd" && IsCRD(key))
	case d.Path.Under("spec", "preserveUnknownFields"):
		return IsCRD(key) && s.ignoreStatus == "crd" && !argoversion.PreserveUnknownFieldsCompared.In(s.Version)
	case d.Path.Under("metadata", "annotations", TrackingAnnotation):
		return s.Tracking.MasksMigration(v.live)
	case d.Path.Under("metadata", "labels", s.Tracking.LabelKey):
		return s.Tracking.Method != ByLabel && d.Kind == diff.OnlyLive
	}
	return v.IgnoresAggregatedRules(d.Path)
}

// IgnoresAggregatedRules reports whether ignoreAggregatedRoles covers the path.
func (v *View) IgnoresAggregatedRules(path diff.Path) bool {
	return v.settings.ignoreAggregatedRoles && path.Under("rules") && kube.Get(path[0].Live, "aggregationRule") != nil
}

func (v *View) hasKnownType(path diff.Path) bool {
	fields := v.settings.knownTypeFields[v.target.Key.Group+"/"+v.target.Key.Kind]
	shape := strings.ReplaceAll(path.Shape(), "[]", "") + "."
	return slices.ContainsFunc(fields, func(field string) bool { return strings.HasPrefix(shape, field+".") })
}
