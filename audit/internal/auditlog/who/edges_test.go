package who_test

import (
	"testing"
	"time"

	"github.com/driftaudit/driftaudit/audit/internal/auditlog"
	"github.com/driftaudit/driftaudit/audit/internal/auditlog/who"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// A write that changed nothing can share its second with the real one, which a log that is cut there lacks.
func TestALogThatIsCutInAnEntrysSecondNamesNobody(t *testing.T) {
	live, err := kube.Decode([]byte(`{"spec": {"a": "x"}, "metadata": {"creationTimestamp": "2026-03-01T09:00:00Z", "managedFields": [
		{"manager": "k9s", "operation": "Update", "time": "2026-03-01T10:00:00Z", "fieldsV1": {"f:spec": {"f:a": {}}}}]}}`))
	must(t, err)
	git := kube.Content{"spec": kube.Content{"a": "y"}, "metadata": live["metadata"]}
	created, at := time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC), time.Date(2026, 3, 1, 10, 0, 0, 500e6, time.UTC)
	made := &auditlog.Event{Action: auditlog.Create, Received: created, Completed: created, Manager: "argocd-controller"}
	write := &auditlog.Event{Action: auditlog.Write, Received: at, Completed: at, Manager: "k9s", Identity: auditlog.Identity{User: "ann"}}
	later := at.Add(time.Minute)
	for name, c := range map[string]struct {
		timeline auditlog.Timeline
		named    int
	}{
		"it starts before": {auditlog.Timeline{From: at.Add(-time.Minute), To: later, Events: []*auditlog.Event{write}}, 1},
		"it starts in it":  {auditlog.Timeline{From: at, To: later, Events: []*auditlog.Event{write}}, 0},
		"it ends after":    {auditlog.Timeline{From: created, To: later, Events: []*auditlog.Event{made, write}, EndsInGap: true}, 1},
		"it ends in it":    {auditlog.Timeline{From: created, To: at, Events: []*auditlog.Event{made, write}, EndsInGap: true}, 0},
	} {
		if got := who.NewHistory(&c.timeline, live).Attribute(diff.Compare(git, live, nil)); len(got.Actors) != c.named {
			t.Errorf("%s: %+v", name, got)
		}
	}
}
