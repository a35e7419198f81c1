package body

import (
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

func (w wording) auditLogs() list {
	res := *w.Result
	// The runs since the last mail each read a log of their own.
	if w.Audits > 1 {
		res.Baseline = nil
	}
	return listOf("What this run's audit log covers", res.Run.AuditLogs, func(log result.AuditLog) item {
		return item{Name: w.name(log.Cluster), Detail: w.sentence(present.LogCoverage(&res, log))}
	})
}

// who names the people behind all of a group or, with none, says why its first finding names nobody.
func (w wording) who(g result.Group, findings map[string]*result.Finding) string {
	all := result.Finding{Doubt: findings[g.Findings[0]].Doubt}
	for _, id := range g.Findings {
		all.Actors = append(all.Actors, findings[id].Actors...)
	}
	return w.sentence(present.Who(&all))
}
