package argocd

import "github.com/driftaudit/driftaudit/audit/internal/diff"

// Visibility says whether Argo CD's comparison shows a difference.
type Visibility int

const (
	// Unseen leaves the resource Synced.
	Unseen Visibility = iota
	// Perhaps is Unseen by the model, but a suspect if Argo CD says OutOfSync all the same.
	Perhaps
	// Seen makes the resource OutOfSync.
	Seen
)

// Sees says what Argo CD makes of a difference or, where ignore rules cover it, would make of it without them.
func (v *View) Sees(d diff.Difference) Visibility {
	switch {
	case v.isInDiff(d) && !v.goesWithItsList(d) && d.Kind != diff.Repeated:
		return Seen
	case d.Nature == diff.RealChange && v.defaultPassesForWebhook(d) && v.SoleApplier(d):
		// The dry run does find that Git dropped it. That the verdict stays Synced is a fault to report, not a blind spot.
		return Seen
	case v.normalisesAway(d), v.typed && defaultedByArgoCD(d):
		return Unseen
	case d.Kind != diff.OnlyLive || v.applyMayTouch(d):
		return Perhaps
	}
	return Unseen
}

// isInDiff is false for a difference that the rules hide by the way, with no entry that covers it.
func (v *View) isInDiff(d diff.Difference) bool {
	if !v.withoutRules().shows(d) {
		return false
	}
	return len(v.Rules) == 0 || len(v.Covers(d)) > 0 || v.withRules().shows(aroundItems(d))
}

// shows reports whether the two sides of Argo CD's diff differ at this node.
func (c comparison) shows(d diff.Difference) bool {
	predicted, live := d.ValueIn(c.predicted), d.ValueIn(c.live)
	if diff.Equal(predicted, live) {
		return false
	}
	return d.Kind != diff.Reordered || d.Reorders(predicted, live)
}

// aroundItems widens a difference to the list around it, if that has no keys: there a rule can change an item past recognition.
func aroundItems(d diff.Difference) diff.Difference {
	if item := d.Path.UpTo(func(s diff.Step) bool { return s.IsItem && len(s.Keys) == 0 }); item != nil {
		return diff.Difference{Path: item.Parent()}
	}
	return d
}

// goesWithItsList is true for a default inside an item of a custom resource's list. A client-side diff overlooks it
// until something else has the list replaced.
func (v *View) goesWithItsList(d diff.Difference) bool {
	inItem := d.Path.Parent().UpTo(func(s diff.Step) bool { return s.IsItem }) != nil
	isDefault := d.Kind == diff.OnlyLive && d.Nature != diff.RealChange
	return v.Mode == ThreeWay && !v.typed && isDefault && inItem
}

// normalisesAway covers what Argo CD takes out with no rule.
func (v *View) normalisesAway(d diff.Difference) bool {
	switch {
	case d.Path.Under("status"):
		return d.Kind == diff.OnlyLive || v.ignoresStatus()
	case d.Path.Under("metadata", "annotations", TrackingAnnotation):
		return v.settings.Tracking.MasksMigration(v.live)
	}
	return v.IgnoresAggregatedRules(d.Path)
}
