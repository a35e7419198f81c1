package check

import (
	"fmt"
	"slices"
	"time"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
)

// showingOrAboutTo also holds in the part of a round in which Argo CD has yet to notice the controller's write.
func showingOrAboutTo(d *facts.Difference) bool {
	return showing(d) || (d.Shown && (justWritten(d) || d.Resource.SelfHealedLately()))
}

// betweenRounds is true for an object that equals Git only because self-heal has once more set it back.
func betweenRounds(r *facts.Resource) bool {
	whollyCompared := r.Role == facts.Compared && r.Live != nil && !r.Incomplete
	hasOtherCause := len(r.OtherClaimants) > 0 || slices.ContainsFunc(r.Differences, func(d *facts.Difference) bool { return d.Shown || d.Ignored() })
	// Self-heal also loops over a difference that we do not see, and then OutOfSync outlasts the sync.
	staysOutOfSync := r.SyncStatus() == argocd.OutOfSync && r.App.Now.Sub(r.LastSetByArgoCD()) > time.Minute
	return whollyCompared && !hasOtherCause && r.SelfHealLoops() && !staysOutOfSync && backfire(r) == nil
}

func fightsBetweenRounds(app *facts.Application, _ []Finding) []Finding {
	var findings []Finding
	for _, r := range app.Resources {
		if !betweenRounds(r) {
			continue
		}
		findings = append(findings, Finding{
			Severity: result.Low, Resource: resourceOf(r),
			Summary: fmt.Sprintf("Self-heal has run %d times at this revision, and set %s %s back to Git at %s. The audit fell between two rounds, so it saw neither the field nor its writer.",
				app.LatestSync().Request.Sync.AutoHealAttempts, r.Key.Kind, r.Key.Name, facts.Stamp(r.LastSetByArgoCD())),
			Why:   "Something changes the object after each sync, so no sync lasts.",
			Cause: "Self-heal keeps setting back a " + r.Key.Kind,
			Fix: fix.Fix{
				Text:  "Audit again, or look at Argo CD's diff while it says OutOfSync. Then drop that field from Git, or ignore just that field.",
				Edits: []fix.Edit{hardDiff(app)},
			},
		})
	}
	return findings
}
