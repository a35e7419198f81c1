package check

import (
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
)

// undo is the patch that sets live back to Git. It leaves a controller's own state alone, and prints nothing where that is all.
func (g group) undo() fix.Edit {
	var undone, keep []diff.Difference
	for _, d := range g.Differences {
		switch {
		case slices.Contains(g.differences, d) && !d.IsControllerState():
			undone = append(undone, d.Difference)
		case d.Nature == diff.RealChange:
			keep = append(keep, d.Difference)
		}
	}
	if len(undone) == 0 {
		return fix.Nothing{}
	}
	return fix.Undo("Set it back to Git, on the cluster "+g.App.Cluster.Name, g.Key, undone, keep)
}

func (g group) onlyControllerState() bool {
	return !slices.ContainsFunc(g.differences, func(d *facts.Difference) bool { return !d.IsControllerState() })
}

// undoOrDeclare offers both ways out of a change made in the cluster.
func (g group) undoOrDeclare() []fix.Edit {
	// A rule that was pasted on a child Application is most likely wanted, and belongs in its parent's Git.
	if path := g.first().Path; g.App.IsAudited(g.Key) && (path.Under("spec", "ignoreDifferences") || path.Under("spec", "syncPolicy", "syncOptions")) {
		return []fix.Edit{g.declare("Declare it in Git"), g.undo()}
	}
	if !g.onlyControllerState() {
		return []fix.Edit{g.undo(), g.declare("Or declare it in Git")}
	}
	return []fix.Edit{g.declare("Declare it in Git")}
}

// declare writes the live values into Git.
func (g group) declare(title string) fix.Edit {
	return fix.Declare{Title: title, Object: g.Key, Fields: g.plain()}
}

func (g group) ignoreRule() fix.Edit { return fix.IgnoreRule(g.Key, g.plain()) }

func deletion(r *facts.Resource) fix.Edit {
	return fix.Delete{Title: "Delete it, on the cluster " + r.App.Cluster.Name, Object: r.Key}
}

func syncCommand(app *facts.Application) fix.Edit { return fix.Sync{Application: app.ID()} }

func syncWithPruning(app *facts.Application) fix.Edit {
	return fix.Sync{Application: app.ID(), Prune: true}
}
