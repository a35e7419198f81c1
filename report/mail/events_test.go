package mail_test

import (
	"testing"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/testsmtp"
)

func TestAnEventIsInTheNextWeeklyMailAndNoLaterOne(t *testing.T) {
	f := newFixture(t, testsmtp.Options{})
	logged := func(n int) *result.Result {
		res := resultAt(day(n), "shop-event")
		res.Findings[0].Event = &result.Event{Time: day(2), UndoneAt: day(2), UndoneBy: result.UndoneBySelfHeal}
		res.Findings[0].Actors = []result.Actor{{User: "oncall@example.com", Time: day(2), Confidence: result.Likely}}
		res.Run.AuditLogs = []result.AuditLog{{Cluster: "prod", From: day(2), To: day(n), Unreadable: 2}}
		return res
	}
	f.wantMail(f.archived(resultAt(day(1))), clean)
	f.wantMail(f.archived(logged(3)))
	f.wantMail(f.archived(resultAt(day(4))))
	message := f.wantMail(f.archived(logged(8)), "1 new high, 2/2 audited")[0]
	wantInOrder(t, message, "Cause of shop-event", "already undone", "Who:", "oncall@example.com (likely)", "Was", "2026-06-02", "2 unreadable")
	f.wantMail(f.archived(logged(15)), clean)
}
