package ci

import (
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

func (m *markdown) upgrade(upgrade *result.Upgrade) {
	m.paragraph("### " + literal(present.UpgradeTitle(upgrade)))
	m.paragraph(present.UpgradeSummary(upgrade))
	list(m, "**Verdicts that change:**", present.ChangedVerdicts(upgrade), func(app result.UpgradedApplication) string {
		return literal(present.VerdictChange(app))
	})
	for _, group := range present.UpgradeGroups(upgrade) {
		list(m, "**"+group.Title+":**", group.Effects, func(effect present.UpgradeEffect) string { return literal(effect.Place()) })
	}
	list(m, "**Not foreseen in full:**", present.UpgradeCaveats(upgrade), literal)
}
