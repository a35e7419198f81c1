package workbook

import (
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

// upgradeSheets are there only for a preview of an upgrade.
func upgradeSheets(upgrade *result.Upgrade) []sheet {
	if upgrade == nil {
		return nil
	}
	return []sheet{upgradeVerdictsSheet(upgrade), upgradeEffectsSheet(upgrade)}
}

func upgradeVerdictsSheet(upgrade *result.Upgrade) sheet {
	type app = result.UpgradedApplication
	return newSheet("Upgrade", upgrade.Applications, []column[app]{
		{"Application", func(a *app) cell { return text(a.ID) }},
		{"Argo CD " + upgrade.From + " says", func(a *app) cell { return text(a.ArgoCDSays) }},
		{"Argo CD " + upgrade.To + " will say", func(a *app) cell { return text(a.WillSay) }},
		{"Verdict changes", func(a *app) cell { return yesNo(a.WillSay != a.ArgoCDSays) }},
		{"Effects", func(a *app) cell { return number(len(a.Effects)) }},
		{"Why", func(a *app) cell { return lines(a.Why) }},
		{"Not foreseen in full", func(a *app) cell { return lines(a.Caveats) }},
	})
}

func upgradeEffectsSheet(upgrade *result.Upgrade) sheet {
	type row struct {
		present.UpgradeEffect
		group *present.UpgradeGroup
	}
	var rows []row
	for _, group := range present.UpgradeGroups(upgrade) {
		for _, effect := range group.Effects {
			rows = append(rows, row{effect, &group})
		}
	}
	values := func(r *row) cell {
		if r.Values() == nil {
			return text("")
		}
		return lines([]string{r.group.Before + ": " + present.Masks(present.Value(r.Before)), r.group.After + ": " + present.Masks(present.Value(r.After))})
	}
	return newSheet("Upgrade effects", rows, []column[row]{
		{"Application", func(r *row) cell { return text(r.Application) }},
		{"Effect", func(r *row) cell { return text(r.group.Title) }},
		{"Resource", func(r *row) cell { return text(present.Resource(r.Resource)) }},
		{"Field", func(r *row) cell { return text(r.Path) }},
		{"Values", values},
		{"Why", func(r *row) cell { return text(r.Why) }},
	})
}
