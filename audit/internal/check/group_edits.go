package check

import (
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
)

// undo is the patch that sets live back to Git.
func (g group) undo() fix.Edit {
	var keep []diff.Difference
	for _, d := range g.Differences {
		if !slices.Contains(g.differences, d) && d.Nature == diff.RealChange {
			keep = append(keep, d.Difference)
		}
	}
	return fix.Undo("Set it back to Git, in "+g.App.Cluster.Name, g.Key, g.plain(), keep)
}

// undoOrDeclare offers both ways out of a change made in the cluster.
func (g group) undoOrDeclare() []fix.Edit {
	return []fix.Edit{g.undo(), g.declare("Or declare it in Git")}
}

// declare writes the live values into Git.
func (g group) declare(title string) fix.Edit {
	return fix.Declare{Title: title, Object: g.Key, Fields: g.plain()}
}

func (g group) ignoreRule() fix.Edit { return fix.IgnoreRule(g.Key, g.plain()) }

func deletion(r *facts.Resource) fix.Edit {
	return fix.Delete{Title: "Delete it, in " + r.App.Cluster.Name, Object: r.Key}
}

func syncCommand(app *facts.Application) fix.Edit { return fix.Sync{Application: app.ID()} }

func syncWithPruning(app *facts.Application) fix.Edit {
	return fix.Sync{Application: app.ID(), Prune: true}
}
