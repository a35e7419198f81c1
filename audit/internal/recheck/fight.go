package recheck

import (
	"slices"
	"time"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/check"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/result"
)

// settlesAfter is how long Argo CD's value must have held before the controller counts as having given up.
const settlesAfter = time.Hour

// momentary are the checks that can claim a fight at some moment of a round.
var momentary = []string{"pending-sync", "stale-status", "unexplained"}

func isFight(finding *result.Finding) bool {
	return finding.Check == "controller-fight" && finding.Resource != nil
}

// followFight keeps an earlier fight among the findings, under its ID, for as long as it goes on.
func (o *Outcome) followFight(fight *result.Finding, app *facts.Application, r *facts.Resource, earlier []result.Finding) {
	// A fight that was first caught between two rounds had no writer to go into its ID.
	continues := func(next result.Finding) bool {
		taken := next.ID != fight.ID && slices.ContainsFunc(earlier, func(other result.Finding) bool { return other.ID == next.ID })
		namesSameWriter := len(next.Fields) > 0 && (next.Writer == fight.Writer || next.ID == fight.ID)
		sameFight := sameObject(&next, fight) && (len(fight.Fields) == 0 || namesSameWriter)
		return isFight(&next) && sameFight && !taken
	}
	if i := slices.IndexFunc(o.Findings, continues); i >= 0 {
		o.Findings[i].ID = fight.ID
		return
	}
	reason := whyStillOn(fight, app, r)
	if reason == "" {
		return
	}
	o.Findings = slices.DeleteFunc(o.Findings, func(next result.Finding) bool { return isMomentOf(fight, &next) })
	carried := *fight
	carried.Lifecycle, carried.Actors, carried.Doubt = result.Lifecycle{}, nil, nil
	o.Findings = append(o.Findings, carried)
	o.Rechecks[fight.ID] = result.Recheck{Status: result.Ongoing, Reason: reason}
}

func sameObject(a, b *result.Finding) bool { return check.KeyOf(a.Resource) == check.KeyOf(b.Resource) }

// isMomentOf reports whether a finding tells of nothing but the fight, as it looks at this moment.
func isMomentOf(fight, finding *result.Finding) bool {
	betweenRounds := isFight(finding) && len(finding.Fields) == 0
	hasOtherField := slices.ContainsFunc(finding.Fields, func(field result.Field) bool {
		return !slices.ContainsFunc(fight.Fields, func(fought result.Field) bool { return overlap(fought.Path, field.Path) })
	})
	passes := betweenRounds || slices.Contains(momentary, finding.Check)
	return sameObject(fight, finding) && passes && !hasOtherField
}

// whyStillOn gives the sign that a fight goes on although no check found it, or "".
func whyStillOn(fight *result.Finding, app *facts.Application, r *facts.Resource) string {
	if r == nil && len(fight.Fields) == 0 {
		// The fight is over an object that self-heal prunes, so between two rounds neither side has it.
		r = &facts.Resource{App: app, Key: check.KeyOf(fight.Resource)}
	} else if !isContested(fight, r) || app.Frozen != "" {
		return ""
	}
	rewritten := slices.ContainsFunc(fight.Fields, func(field result.Field) bool {
		d := remainsOf(field, r)
		return d != nil && d.Shown && d.WriterName() == fight.Writer
	})
	switch {
	case rewritten && r.SyncStatus() == argocd.Synced:
		return "The controller has written it again, and Argo CD has yet to notice. What follows is from an earlier round."
	case r.SelfHealedLately() && !stillDiffers(fight, r):
		return "It was caught between two rounds: self-heal set it back at " + facts.Stamp(r.LastSetByArgoCD()) + ". What follows is from an earlier round."
	}
	return ""
}

func stillDiffers(fight *result.Finding, r *facts.Resource) bool {
	return slices.ContainsFunc(fight.Fields, func(field result.Field) bool { return remainsOf(field, r) != nil })
}

// mayFlareUp is true while the controller may just not have answered Argo CD's last write.
func mayFlareUp(fight *result.Finding, r *facts.Resource) bool {
	return isContested(fight, r) && !stillDiffers(fight, r) && r.App.Now.Sub(r.LastSetByArgoCD()) < settlesAfter
}

// isContested is false once Git has dropped each field or taken the controller's value, or a rule ignores it.
func isContested(fight *result.Finding, r *facts.Resource) bool {
	if r == nil || r.Live == nil || r.Target == nil {
		return false
	}
	if len(fight.Fields) == 0 {
		return !slices.ContainsFunc(r.Differences, (*facts.Difference).Ignored)
	}
	followed := 0
	return slices.ContainsFunc(fight.Fields, func(field result.Field) bool {
		if d := remainsOf(field, r); d != nil {
			return d.Shown
		}
		if followed++; followed > mostFieldsFollowed {
			return false
		}
		switch endingOfField(field, r) {
		case result.EndedDeclared:
			return false
		case result.EndedGitChanged:
			return len(diff.Find(r.Target.Content, r.Schema, field.Path).Values) > 0
		default:
			return true
		}
	})
}
