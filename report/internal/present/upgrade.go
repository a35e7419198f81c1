package present

import (
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/result"
)

// UpgradeEffect is an effect with its Application.
type UpgradeEffect struct {
	Application result.ApplicationID
	result.UpgradeEffect
}

// UpgradeGroup is the effects of one kind.
type UpgradeGroup struct {
	Kind  result.EffectKind
	Title string
	// Before and After say what an effect's two values are.
	Before, After string
	// Harmful groups are worth a word even when they are empty.
	Harmful bool
	Effects []UpgradeEffect
}

// UpgradeGroups sorts an upgrade's effects by kind, the most harmful first.
func UpgradeGroups(upgrade *result.Upgrade) []UpgradeGroup {
	group := func(kind result.EffectKind, title string, harmful bool) UpgradeGroup {
		g := UpgradeGroup{Kind: kind, Title: title, Before: "Live", After: "Git", Harmful: harmful}
		if kind == result.EffectRendered {
			g.Before, g.After = "In "+upgrade.From, "In "+upgrade.To
		}
		for _, app := range upgrade.Applications {
			for _, effect := range app.Effects {
				if effect.Kind == kind {
					g.Effects = append(g.Effects, UpgradeEffect{app.ID, effect})
				}
			}
		}
		return g
	}
	return []UpgradeGroup{
		group(result.EffectPruned, "Auto-sync will prune", true),
		group(result.EffectSynced, "Auto-sync will change", true),
		group(result.EffectHidden, "Drift that will become hidden", true),
		group(result.EffectFails, "Argo CD will fail on", false),
		group(result.EffectUnwatched, "Future drift will be hidden in", false),
		group(result.EffectRendered, "What will render otherwise", true),
		group(result.EffectShown, "Argo CD will start to show", false),
		group(result.EffectCleared, "False alarms and errors that will go", false),
	}
}

// Place gives "Application: Kind namespace/name: path".
func (e UpgradeEffect) Place() string {
	return Join(": ", string(e.Application), Resource(e.Resource), e.Path)
}

// Values gives a field's two values, each on one short line, or nothing for a whole object.
func (e UpgradeEffect) Values() []string {
	if Absent(e.Before) && Absent(e.After) {
		return nil
	}
	return []string{Masks(Brief(e.Before)), Masks(Brief(e.After))}
}

// ChangedVerdicts gives the Applications of which Argo CD will say something else.
func ChangedVerdicts(upgrade *result.Upgrade) []result.UpgradedApplication {
	return slices.DeleteFunc(slices.Clone(upgrade.Applications), func(app result.UpgradedApplication) bool { return app.WillSay == app.ArgoCDSays })
}

// VerdictChange gives "argocd/shop: OutOfSync, then Synced".
func VerdictChange(app result.UpgradedApplication) string {
	return string(app.ID) + ": " + app.ArgoCDSays + ", then " + app.WillSay
}

// UpgradeCaveats gives what the preview could not try, each with its Application.
func UpgradeCaveats(upgrade *result.Upgrade) []string {
	var caveats []string
	for _, app := range upgrade.Applications {
		for _, caveat := range app.Caveats {
			caveats = append(caveats, string(app.ID)+": "+caveat)
		}
	}
	return caveats
}

// UpgradeTitle names the two versions.
func UpgradeTitle(upgrade *result.Upgrade) string {
	return "Upgrade from Argo CD " + upgrade.From + " to " + upgrade.To
}

// UpgradeSummary counts the Applications by what the upgrade does to them.
func UpgradeSummary(upgrade *result.Upgrade) string {
	changed, affected, unsure := 0, 0, 0
	for _, app := range upgrade.Applications {
		switch {
		case app.WillSay != app.ArgoCDSays:
			changed++
		case len(app.Effects) > 0:
			affected++
		default:
			unsure++
		}
	}
	parts := []string{Number(changed) + " will get another verdict"}
	parts = appendCount(parts, affected, "will keep the verdict but change in other ways")
	parts = appendCount(parts, unsure, "cannot be foreseen in full")
	parts = appendCount(parts, upgrade.Unaffected, "will not change")
	return "Of " + Count(len(upgrade.Applications)+upgrade.Unaffected, "Application") + ", " + strings.Join(parts, ", ") + "."
}
