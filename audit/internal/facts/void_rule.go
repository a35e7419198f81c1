package facts

import (
	"cmp"
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/internal/argoversion"
)

// VoidRule is a rule by manager that fails to keep a resource Synced. With neither Misfit nor Emptied, only Argo CD's
// verdict shows that.
type VoidRule struct {
	Rule *argocd.Rule
	// Misfit says why Argo CD cannot read the object by its schema.
	Misfit string
	// Emptied points to the map that the rule leaves with no key.
	Emptied string
	// Written are the differences that it is meant for: those that did not come from Git.
	Written []diff.Difference
}

// hiddenByManagerAlone is true where Argo CD would show the difference but for managedFieldsManagers.
func (d *Difference) hiddenByManagerAlone() bool {
	byPath := slices.ContainsFunc(d.Covers, func(cover argocd.Cover) bool { return !cover.ByManager })
	return d.Ignored() && !byPath && d.Visibility == argocd.Seen
}

func ruleByManagerAmong(differences []Difference) *argocd.Rule {
	for i := range differences {
		if d := &differences[i]; d.hiddenByManagerAlone() {
			return d.Covers[0].Rule
		}
	}
	return nil
}

// foreseenVoidRule finds the ways in which such a rule is known to fail, unless Argo CD's verdict shows that it holds.
func (r *Resource) foreseenVoidRule(differences []Difference) *VoidRule {
	rule := ruleByManagerAmong(differences)
	knownToBeSynced := r.SyncStatus() == argocd.Synced && r.App.HasFreshVerdict()
	if rule == nil || r.Role != Compared || knownToBeSynced {
		return nil
	}
	if misfit := cmp.Or(argocd.Misfit(r.Schema, r.Target.Content), argocd.Misfit(r.Schema, r.Content)); misfit != "" {
		return &VoidRule{Rule: rule, Misfit: misfit}
	}
	custom := !diff.InClientGo(r.Key.GroupKind().WithVersion(r.Target.Version))
	usesLastApplied := r.View.Mode == argocd.ThreeWay && r.View.LastApplied != nil
	if emptied := r.nulledByManagers(differences); emptied != "" && custom && usesLastApplied {
		return &VoidRule{Rule: rule, Emptied: emptied}
	}
	return nil
}

// evidentVoidRule blames the rule where Argo CD says OutOfSync and nothing else can be why.
func (r *Resource) evidentVoidRule(differences []Difference) *VoidRule {
	rule := ruleByManagerAmong(differences)
	whollyCompared := r.App.Rendered && !r.Incomplete
	certain := whollyCompared && r.App.HasFreshVerdict() && len(r.OtherClaimants) == 0
	if rule == nil || !certain || r.View.DryRunsWithoutIgnored() {
		return nil
	}
	return &VoidRule{Rule: rule, Emptied: r.nulledByManagers(differences)}
}

// nulledByManagers points to a map of Git's that rules by manager turn into null, or gives "".
func (r *Resource) nulledByManagers(differences []Difference) string {
	if argoversion.EmptiedMapsKept.In(r.App.Settings.Version) {
		return ""
	}
	var removals []argocd.Removal
	for i := range differences {
		removals = append(removals, differences[i].removalsByManager()...)
	}
	emptied, _ := r.View.Emptied(removals)
	return emptied
}

// RemovalsByManager lists what rules by manager take out of Git's side.
func (r *Resource) RemovalsByManager() []argocd.Removal {
	var removals []argocd.Removal
	for _, d := range r.Differences {
		removals = append(removals, d.removalsByManager()...)
	}
	return removals
}

func (d *Difference) removalsByManager() []argocd.Removal {
	var removals []argocd.Removal
	for _, cover := range d.Covers {
		if !cover.ByManager {
			continue
		}
		node := d.Path
		if whole := node.UpTo(diff.Step.AppliedWhole); whole != nil {
			node = whole
		}
		removals = append(removals, argocd.Removal{Rule: cover.Rule, Entry: cover.Entry, Pointer: node.GitPointer()})
	}
	return removals
}

// withVoidRule records the rule, if there is one, and uncovers what it would have hidden.
func (r *Resource) withVoidRule(differences []Difference, void *VoidRule) []Difference {
	if void == nil {
		return differences
	}
	r.VoidRule = void
	corrected := slices.Clone(differences)
	for i := range corrected {
		d := &corrected[i]
		if !d.hiddenByManagerAlone() {
			continue
		}
		d.Covers, d.Shown = nil, d.Noise == nil
		if d.WasApplied() {
			void.Written = append(void.Written, d.Difference)
		}
	}
	return corrected
}
