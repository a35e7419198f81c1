package upgrade

import (
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/argoversion"
)

// addAutoSync adds what auto-sync will do under the new release, and would not do today.
func (f *forecast) addAutoSync() {
	automation := f.today.AutoSync()
	if automation == nil || f.WillSay != argocd.OutOfSync {
		return
	}
	attempted := f.today.SyncedThisRevision()
	if attempted && (!automation.SelfHeal || f.today.Status.Operation.Failed()) {
		if slices.ContainsFunc(f.Effects, func(effect result.UpgradeEffect) bool { return effect.Kind == result.EffectShown }) {
			f.Why = append(f.Why, "Auto-sync does not sync this revision again, so the cluster changes only with the next commit or a sync by hand.")
		}
		return
	}
	for _, r := range f.after.Resources {
		// Self-heal syncs only the resources that are OutOfSync.
		if attempted && !f.willBeOutOfSync(r) {
			continue
		}
		for _, d := range r.Differences {
			f.addSynced(d, attempted)
		}
	}
}

func (f *forecast) addSynced(d *facts.Difference, selfHeals bool) {
	today := f.today.differences[placeOf(d)]
	if !syncChanges(d) {
		return
	}
	if f.sameInGit(d) && today != nil && syncChanges(today) {
		inTodaysSync := f.ArgoCDSays == argocd.OutOfSync && (!selfHeals || today.Resource.SyncStatus() == argocd.OutOfSync)
		if inTodaysSync {
			return
		}
	}
	kind, why := result.EffectSynced, "Argo CD does not show it, but the sync that the upgrade starts sets it back."
	if f.willShow(d) {
		why = f.causeOf(today, d)
	}
	if d.Resource.Role == facts.Extraneous {
		kind = result.EffectPruned
	}
	f.addAt(kind, d.Resource.Key, d.Difference, why)
}

// syncChanges reports whether an automated sync of its resource ends a difference.
func syncChanges(d *facts.Difference) bool {
	switch r := d.Resource; {
	case d.Noise != nil || d.Nature != diff.RealChange:
		return false
	case r.Role == facts.Extraneous:
		return prunes(r)
	case r.Role != facts.Compared:
		return false
	default:
		return d.IsWhole() || r.View.Effect(d.Difference, d.Covers) != argocd.Keeps
	}
}

func prunes(r *facts.Resource) bool {
	app, automation := r.App, r.App.AutoSync()
	spared := slices.ContainsFunc([]string{"Prune=false", "Prune=confirm"}, func(option string) bool {
		return argocd.HasOption(r.Live, "sync-options", option) || (app.SyncOption(option) && argoversion.PruneOptionOnApplication.In(app.Settings.Version))
	})
	return automation.Prune && !spared && (automation.AllowEmpty || !app.RendersNothing)
}
