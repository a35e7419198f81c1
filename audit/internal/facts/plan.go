package facts

import (
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// Plan is what to fetch after a first comparison, so that its differences can be explained.
type Plan struct {
	// History holds the objects whose earlier renders would tell something.
	History      []kube.Key
	SecondRender bool
	// Heads asks what the sources' targetRevisions resolve to now.
	Heads bool
}

// Empty reports whether the first comparison needs nothing more.
func (p Plan) Empty() bool { return len(p.History) == 0 && !p.SecondRender && !p.Heads }

// PlanFor says what else to fetch for an Application.
func PlanFor(app *Application) Plan {
	if !app.Rendered {
		return Plan{}
	}
	plan := Plan{History: slices.Clone(app.undecided), Heads: app.mayHaveMissedCommits()}
	for _, r := range app.Resources {
		if r.needsHistory() {
			plan.History = append(plan.History, r.Key)
		}
		plan.SecondRender = plan.SecondRender || (r.canRenderOtherwise() && slices.ContainsFunc(r.Differences, (*Difference).mayBeUnstable))
	}
	return plan
}

// NeedsOlderCommits reports whether an ignore rule seems to have swallowed a change that the history does not reach.
func NeedsOlderCommits(app *Application) bool {
	return slices.ContainsFunc(app.Resources, func(r *Resource) bool {
		return r.Role == Compared && slices.ContainsFunc(r.Differences, (*Difference).swallowedLongAgo)
	})
}

// mayHaveMissedCommits holds only for a live run, as Git has moved on since any old snapshot.
func (a *Application) mayHaveMissedCommits() bool { return a.Live && a.Rendered && a.Frozen != "" }

func (r *Resource) needsHistory() bool {
	attempt := r.App.Status.Operation
	otherRevisionFailed := (attempt.Failed() || attempt.Retrying()) && !r.App.SyncedThisRevision()
	if otherRevisionFailed && (r.Role == Hook || r.Shown()) {
		return true
	}
	return r.Role != Untracked && slices.ContainsFunc(r.Differences, (*Difference).needsHistory)
}

func (d *Difference) needsHistory() bool {
	switch {
	case d.Noise == serverDefault:
		return d.Nature == diff.FormerDefault && d.Resource.mayBeRewrittenUnrecorded()
	case d.Noise != nil:
		return d.Noise == unknownDefault
	case d.IsWhole():
		return true
	case d.Ignored() && d.Resource.Role == Compared:
		return !d.plainlyChangedInCluster()
	case d.Writer == nil:
		return true
	case d.Shown:
		// A sync that respects ignore rules can write another's value back, and the finding then names the commit.
		return !d.inLastApplied() || d.Resource.App.RespectsIgnoreRules()
	}
	// What a known writer added needs no more evidence.
	return d.Kind != diff.OnlyLive
}

func (d *Difference) mayBeUnstable() bool {
	return d.Noise == nil && (d.Shown || d.hiddenWithNoWriter())
}

func (d *Difference) swallowedLongAgo() bool {
	if d.Noise != nil || !d.Ignored() || d.plainlyChangedInCluster() {
		return false
	}
	cameFromGit := d.OwnedByArgoCD() || d.LiveWasInGit() == Yes
	return cameFromGit && !d.Autoscaled() && d.Commit() == nil
}
