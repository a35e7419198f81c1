package argocd

import (
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/apply"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/internal/argoversion"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// dryRun is the server-side diff. What admission would do in it is not known.
func (v *View) dryRun(rules []*Rule, target, live kube.Content) comparison {
	if !argoversion.RulesAfterDryRun.In(v.settings.Version) {
		target, live = v.normalised(rules, target), v.normalised(rules, live)
	}
	stored := v.roundTrip(v.stored())
	predicted := diff.Evened(v.fromServer(v.serverSide(isOwnApply, target, stored)), stored, v.schema, v.undoneByDryRun)
	if v.hidesWebhooks() {
		// The dry run replaces the entry of Argo CD's last server-side apply, and leaves that of its client-side ones.
		entries := slices.DeleteFunc(slices.Clone(v.Managers), func(m diff.Manager) bool { return m.Name != "argocd-controller" || isOwnApply(m) })
		if own, err := apply.OwnedChanges(predicted, target, live, v.schema, entries, v.afterRemoval); err == nil {
			predicted = own
		}
	}
	if argoversion.RulesAfterDryRun.In(v.settings.Version) {
		predicted = v.roundTrip(predicted)
	}
	predicted, live = v.normalised(rules, predicted), v.normalised(rules, live)
	return comparison{with(predicted, nil, lastAppliedPath...), with(live, nil, lastAppliedPath...)}
}

// fromServer is an object as the server would store it, but for its defaults.
func (v *View) fromServer(object kube.Content) kube.Content {
	if !v.typed {
		return object
	}
	object = diff.Canonical(object, v.schema)
	if v.isRole() && object["rules"] == nil {
		// The server writes this one out as null, which Argo CD does not take for a removal.
		object["rules"] = nil
	}
	return object
}

func (v *View) hidesWebhooks() bool {
	return !HasOption(v.app.Object, "compare-options", "IncludeMutationWebhook=true")
}

// undoneByDryRun covers what the server makes equal to the live value, and what Argo CD then takes for a webhook's work.
func (v *View) undoneByDryRun(d diff.Difference) bool {
	switch d.Nature {
	case diff.Default, diff.Allocated:
		return true
	case diff.Empty, diff.Spelling:
		return typeAt(d.Path.Parent()) != "" || v.defaultPassesForWebhook(d)
	default:
		return d.Undeclared() || v.defaultPassesForWebhook(d)
	}
}

// defaultPassesForWebhook is true for a field that would go back to its default, if the apply removes it. Nobody owns a
// default, so Argo CD puts the live value in its place.
func (v *View) defaultPassesForWebhook(d diff.Difference) bool {
	if v.Mode != ServerSideDiff || d.Kind != diff.OnlyLive || !d.HasDefault() || !v.hidesWebhooks() {
		return false
	}
	return d.Path.UpTo(func(s diff.Step) bool { return s.SetInGit && s.AppliedWhole() }) == nil
}
