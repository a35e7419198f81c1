package check

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/internal/triage"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

var revertedChange = &Check{
	ID: "reverted-change", Category: result.SilentDrift,
	Title:    "Changed outside Git, and undone",
	Meaning:  "An object in Git was changed or deleted in the cluster, and the change is gone again. It has the severity that the change would have had. It is an event: one run reports it, and it is never resolved.",
	Evidence: "The audit log (--audit-log) has the request, and a later state without the change. Where the log has no bodies, it has a deletion, or a write that self-heal followed.",
	Remedy:   "Find out why it was made. If it is needed, put it in Git; if not, limit who may write to the object.",

	inspect: func(app *facts.Application, _ []Finding) []Finding {
		type fight struct {
			object     kube.Key
			controller string
		}
		var findings []Finding
		reported := map[fight]bool{}
		for _, change := range slices.Backward(app.Reverted) {
			g := group{Resource: change.Resource, writer: change.Writer, differences: change.Differences}
			if g.writer.Class.IsController() {
				// A controller may try again every minute, so only its latest round is reported.
				round := fight{g.Key, g.writer.Name}
				if reported[round] || !oversteps(g) {
					continue
				}
				reported[round] = true
			}
			findings = append(findings, describeReverted(g, change))
		}
		return findings
	},
}

// oversteps reports whether a controller was seen to do something grave that is not its job.
func oversteps(g group) bool {
	return g.writer.Class != triage.Kubernetes && slices.ContainsFunc(g.differences, func(d *facts.Difference) bool {
		expected := len(d.Owners) == 0 || d.Ignored() && ruleIsMeantFor(d.Covers[0].Rule, d)
		return !expected && d.Severity().AtLeast(result.High)
	})
}

func describeReverted(g group, change facts.Reverted) Finding {
	finding := Finding{
		Severity: g.severity(), Resource: resourceOf(g.Resource), Writer: g.writer.Name,
		Attribution: change.Attribution, Event: &change.Event,
		Why: "Argo CD compares only the present, and keeps no record of what differed.",
		Fix: fix.Fix{Text: "Nothing is left to undo. Find out why it was done: if it is needed, put it in Git, and if not, limit who may write to the object."},
	}
	var deed, stake string
	switch d := g.first(); {
	case change.Unseen:
		deed, finding.Cause = "wrote to "+g.subject(), "Objects were changed outside Git and restored"
		finding.Why += " The audit log has no bodies for this object, so it does not show what was changed."
	case d.IsWhole():
		deed, finding.Cause = "deleted "+g.subject(), "Objects were deleted outside Git and made again"
	default:
		if deed = g.pastChange(); g.atStake() != "" {
			stake = " It concerns " + g.atStake() + "."
		}
		finding.Cause = capitalise(cmp.Or(g.atStake(), "a field")) + " was changed outside Git and restored"
		for _, d := range g.differences {
			finding.Fields = append(finding.Fields, fieldOf(d.Difference, d.Owners, nil))
		}
	}
	finding.Summary = fmt.Sprintf("%s %s at %s. %s%s", doer(change.Actors), deed, facts.Stamp(change.Time), undoing(change.Event), stake)
	return finding
}

func (g group) pastChange() string {
	switch d := g.first(); {
	case len(g.differences) > 1:
		return fmt.Sprintf("changed %s of %s", g.paths(), g.subject())
	case d.Live() == nil:
		return fmt.Sprintf("removed %s from %s", g.paths(), g.subject())
	case d.Git() == nil:
		return fmt.Sprintf("added %s to %s", g.paths(), g.subject())
	}
	return fmt.Sprintf("set %s of %s to %s", g.paths(), g.subject(), fix.Brief(g.first().Live()))
}

func doer(actors []result.Actor) string {
	switch {
	case len(actors) == 0:
		return "Someone"
	case actors[0].Confidence != result.Certain:
		return actors[0].User + " probably"
	}
	return actors[0].User
}

func undoing(event result.Event) string {
	lasted := event.UndoneAt.Sub(event.Time)
	length := span(lasted)
	if lasted < 2*time.Minute {
		length = fmt.Sprintf("%.0f s", max(lasted.Seconds(), 1))
	}
	switch event.UndoneBy {
	case result.UndoneBySelfHeal:
		return "Self-heal undid it after " + length + "."
	case result.UndoneBySync:
		return "A sync undid it after " + length + "."
	case result.UndoneByUnknown:
		return "It was undone within " + length + ", and the log does not show by what."
	default:
		return cmp.Or(event.UndoneByUser, "Someone") + " undid it after " + length + "."
	}
}
