package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/argoversion"
)

var droppedField = &Check{
	ID: "dropped-field", Category: result.Stuck,
	Title:    "The server does not store the field",
	Meaning:  "Git sets a field that never reaches the object: it is misspelt, at the wrong level, behind a feature gate, or a zero value that is stored as nothing.",
	Evidence: "The schema does not declare the field, or Argo CD applied it and the object never had it.",
	Remedy:   "Correct the field, or leave it out.",

	ignoresWriter: true,
	explains: func(d *facts.Difference) bool {
		switch {
		case d.IsWhole() || d.Resource.RenderedDifferently():
			return false
		case d.Path.Under("status"):
			return showing(d)
		case d.Nature == diff.Empty:
			return showing(d) && d.WasApplied()
		case d.Kind != diff.OnlyGit:
			return false
		}
		neverStored := zeroStoredAsNothing(d) || discardedOnArrival(d)
		return d.Undeclared() || (d.WasApplied() && neverStored)
	},
	describe: func(g group) Finding {
		finding := Finding{
			Severity: result.Low,
			Summary:  fmt.Sprintf("%s sets %s in Git, which the server does not store.", g.subject(), g.paths()),
			Why:      "An empty or zero value is stored as nothing, so Argo CD finds it missing after every sync.",
			Cause:    "Git has values that a " + g.Key.Kind + " does not store",
			Fix:      fix.Fix{Text: "Leave it out of Git: nothing changes in the cluster.", Edits: []fix.Edit{g.restate("Leave it out")}},
		}
		if g.first().Path.Under("status") {
			finding.Why = "The server does not take a status from a manifest. Argo CD compares it all the same, unless ignoreResourceStatusField is all, the default from " +
				argoversion.AllStatusIgnoredByDefault.Releases() + "."
		}
		var guesses []string
		for _, d := range g.differences {
			if d.Undeclared() {
				finding.Severity, finding.Fix.Text = result.Medium, "Correct the field in Git, or leave it out."
				finding.Why = "The schema does not declare the field, so the server discards it and the setting has no effect."
				guesses = append(guesses, nearestField(d)...)
			} else if !diff.IsZero(d.Git()) && !d.Path.Under("status") && finding.Severity == result.Low {
				finding.Severity, finding.Fix.Text = result.Medium, "Enable the feature in the cluster, or leave the field out of Git."
				finding.Why = "The server accepted the field and discarded it, as it does when it is too old for a field or a feature gate is off."
			}
		}
		if len(guesses) > 0 {
			finding.Fix.Text = "Did you mean " + enumerate(guesses, 3) + "? " + finding.Fix.Text
		}
		return finding
	},
}

func zeroStoredAsNothing(d *facts.Difference) bool {
	return diff.IsZero(d.Git()) && showing(d) && !d.ByPerson()
}

// discardedOnArrival is true for a missing field that nobody can have removed, admission included.
func discardedOnArrival(d *facts.Difference) bool {
	// A change of metadata does not count as a new generation.
	untouched := d.Resource.NeverChanged() && !d.IsMetadata()
	nobodyRemovedIt := (untouched || d.OwnedByArgoCD()) && len(d.Resource.Mutators) == 0
	return d.Shown && nobodyRemovedIt
}

// nearestField looks for the intended field beside the unknown one, then for the same name a level up or down.
func nearestField(d *facts.Difference) []string {
	name, parent := d.Path.Last().Name, d.Path.Parent()
	join := func(at diff.Path, names ...string) []string {
		return []string{strings.TrimPrefix(at.String()+"."+strings.Join(names, "."), ".")}
	}
	siblings := slices.Sorted(maps.Keys(parent.Last().Schema.Fields))
	if near := closest(name, siblings); near != "" {
		return join(parent, near)
	}
	for _, sibling := range siblings {
		below := parent.Last().Schema.Fields[sibling]
		if below.Element != nil {
			below, sibling = below.Element, sibling+"[]"
		}
		if below.Fields[name] != nil {
			return join(parent, sibling, name)
		}
	}
	for above := parent.Parent(); len(above) > 0; above = above.Parent() {
		if schema := above.Last().Schema; schema != nil && schema.Fields[name] != nil {
			return join(above, name)
		}
	}
	return nil
}
