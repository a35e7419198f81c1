package page

import (
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

// maxEffects bounds the rows of one kind of effect. Up to openEffects, they are unfolded.
const (
	maxEffects  = 500
	openEffects = 30
)

type upgradeView struct {
	Title, Summary      string
	Verdicts            []result.UpgradedApplication
	Groups              []upgradeGroup
	Caveats, Behaviours []string
}

type upgradeGroup struct {
	present.UpgradeGroup
	Count, More int
	Open        bool
}

func newUpgradeView(upgrade *result.Upgrade) upgradeView {
	view := upgradeView{
		Title: present.UpgradeTitle(upgrade), Summary: present.UpgradeSummary(upgrade), Verdicts: present.ChangedVerdicts(upgrade),
		Caveats: present.UpgradeCaveats(upgrade), Behaviours: upgrade.Behaviours,
	}
	for _, group := range present.UpgradeGroups(upgrade) {
		shown := upgradeGroup{UpgradeGroup: group, Count: len(group.Effects), Open: len(group.Effects) <= openEffects}
		shown.Effects, shown.More = present.Head(group.Effects, maxEffects)
		view.Groups = append(view.Groups, shown)
	}
	return view
}
