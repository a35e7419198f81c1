package check

import (
	"fmt"
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/argoversion"
)

var syncKeepsLiveValue = &Check{
	ID: "sync-keeps-live-value", Category: result.Stuck,
	Title:    "Every sync writes the live value back",
	Meaning:  "RespectIgnoreDifferences copies more from the cluster than the rules cover: a whole list with no merge key, or a disruption budget's selector. Each sync succeeds and changes nothing.",
	Evidence: "The Application respects ignore rules, and either its version of Argo CD is known to copy the node, or a sync of this revision succeeded and left the live value in last-applied.",
	Remedy:   "Sync once without RespectIgnoreDifferences, or upgrade where a release fixes it.",

	ignoresWriter: true,
	explains: func(d *facts.Difference) bool {
		r, attempt := d.Resource, d.Resource.App.Status.Operation
		if !showing(d) || d.IsWhole() || d.Nature != diff.RealChange {
			return false
		}
		respected := slices.Contains(attempt.Request.Sync.SyncOptions, argocd.RespectOption) || r.App.RespectsIgnoreRules()
		synced := r.App.SyncedThisRevision() && attempt.ResultFor(r.Key).Status == "Synced"
		keepsLastApplied := r.View.LastApplied != nil && !r.View.AppliesServerSide()
		appliedLiveValue := keepsLastApplied && d.LiveIsAsApplied() && !d.ByPerson()
		hadNoEffect := synced && appliedLiveValue
		willHaveNoEffect := r.App.RespectsIgnoreRules() && r.View.WritesBack(d.Difference) != nil
		return (respected && hadNoEffect) || willHaveNoEffect
	},
	describe: func(g group) Finding {
		why := "With " + argocd.RespectOption + ", a sync copies this value from the cluster into what it applies."
		text := "Deliver the change with the patch, or sync once without " + argocd.RespectOption + "."
		if copied := g.View.WritesBack(g.first().Difference); copied != nil {
			why = fmt.Sprintf("With %s, a sync copies the whole of %s from the cluster into what it applies, ", argocd.RespectOption, copied.Node)
			if copied.Rule != nil {
				why += "because a rule (" + copied.Rule.DefinedIn + ") covers something inside it."
			} else {
				why += "although no rule covers it."
			}
			if copied.FixedByUpgrade {
				text += " Argo CD " + argoversion.RespectRestoresUntouched.Releases() + " fix this."
			} else {
				text += " No release up to " + argoversion.Newest().String() + " fixes this, so it will recur while the option is set."
			}
		}
		return Finding{
			Severity: result.Medium,
			Summary:  g.change() + ". Each sync succeeds and changes nothing.",
			Why:      why,
			Cause:    "RespectIgnoreDifferences writes live values back to a " + g.Key.Kind,
			Commit:   g.commit(),
			Fix:      fix.Fix{Text: text, Warning: "A sync without the option also sets every ignored field back to Git's value.", Edits: []fix.Edit{g.undo()}},
		}
	},
}
