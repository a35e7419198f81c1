package check

import (
	"github.com/driftaudit/driftaudit/audit/internal/auditlog/who"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/result"
)

// who says whom the audit log names. That it names nobody is worth saying only where someone is thought to have acted.
func (g group) who() who.Attribution {
	var made []diff.Difference
	for _, d := range g.differences {
		if g.App.HasTimeline(g.Key) && d.MayHaveActor() {
			made = append(made, d.Difference)
		}
	}
	attribution := g.App.Who(g.Key, g.Content, made)
	if isDrift := g.check.Category == result.SilentDrift || g.check == pendingSync; !isDrift && g.writer == nil {
		attribution.Doubt = nil
	}
	return attribution
}
