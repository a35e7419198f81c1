package terminal

import (
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

func (s *screen) upgrade(upgrade *result.Upgrade) {
	s.heading(present.UpgradeTitle(upgrade))
	s.print(2, plain, present.UpgradeSummary(upgrade))
	verdicts, rest := present.Head(present.ChangedVerdicts(upgrade), maxLocations)
	for _, app := range verdicts {
		s.item(plain, present.VerdictChange(app))
	}
	s.more(rest, "Application")
	for _, group := range present.UpgradeGroups(upgrade) {
		if len(group.Effects) == 0 {
			continue
		}
		s.print(2, yellow, group.Title+":")
		effects, rest := present.Head(group.Effects, maxLocations)
		for _, effect := range effects {
			s.item(plain, effect.Place())
		}
		s.more(rest, "effect")
	}
	caveats, rest := present.Head(present.UpgradeCaveats(upgrade), maxLocations)
	if len(caveats) > 0 {
		s.print(2, yellow, "Not foreseen in full:")
	}
	for _, caveat := range caveats {
		s.item(plain, caveat)
	}
	s.more(rest, "caveat")
}
