package sample

import (
	"time"

	"github.com/driftaudit/driftaudit/audit/result"
)

// By gives a finding whose fields a user set for certain.
func By(user string, finding result.Finding) result.Finding {
	actor := result.Actor{User: user, Time: Monday.Add(-time.Hour), Confidence: result.Certain, Client: "kubectl/v1.35.0", AuditID: "audit-" + finding.ID}
	for _, field := range finding.Fields {
		actor.Paths = append(actor.Paths, field.Path)
	}
	finding.Actors = []result.Actor{actor}
	return finding
}

// Reverted is a user's change that self-heal undid after a minute.
func Reverted(id, application, user string, at time.Time) result.Finding {
	finding := By(user, Finding(id, application, result.High, "spec.hostNetwork"))
	finding.Check, finding.Summary, finding.Actors[0].Time = "reverted-change", user+" set hostNetwork. Self-heal undid it.", at
	finding.Event = &result.Event{Time: at, UndoneAt: at.Add(time.Minute), UndoneBy: result.UndoneBySelfHeal}
	return finding
}

// Logged is a run of the Application "shop" with an audit log of the two days before it.
func Logged(at time.Time, findings ...result.Finding) *result.Result {
	res := Run(at, "shop")
	res.Findings = findings
	res.Run.AuditLogs = []result.AuditLog{{Cluster: "in-cluster", Sources: []string{"audit.log"}, From: at.AddDate(0, 0, -2), To: at, Entries: 900}}
	return res
}
