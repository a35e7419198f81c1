package argocd

import "github.com/driftaudit/driftaudit/audit/internal/diff"

// Cover is one entry of a rule that keeps a difference from Argo CD.
type Cover struct {
	Rule  *Rule
	Entry string
	// ByManager says that Entry is a manager's name, and not a pointer or an expression.
	ByManager bool
}

// Covers lists the entries that cover a difference.
func (v *View) Covers(d diff.Difference) []Cover {
	if len(v.Rules) == 0 {
		return nil
	}
	// Taken from Git alone, a field becomes one that only live has, which Argo CD does not see either.
	removals, pointerOf := v.FromGit, diff.Path.GitPointer
	if d.Git() == nil {
		removals, pointerOf = v.FromLive, diff.Path.LivePointer
	}
	pointer := pointerOf(d.Path)
	var covers []Cover
	for _, removal := range removals {
		if removal.Covers(pointer) {
			covers = append(covers, Cover{Rule: removal.Rule, Entry: removal.Entry})
		}
	}
	// What a rule takes from one side only can still show.
	if len(covers) > 0 && v.withRules().shows(d) && v.withoutRules().shows(d) {
		covers = nil
	}
	// A manager counts only for a value that both sides have.
	if whole := d.Path.UpTo(diff.Step.AppliedWhole); d.Kind != diff.Changed && (whole == nil || whole.Last().Git == nil || whole.Last().Live == nil) {
		return covers
	}
	for _, manager := range v.Managers {
		for _, rule := range v.Rules {
			if rule.Trusts(manager.Name) && manager.Owns(d.Path) {
				covers = append(covers, Cover{Rule: rule, Entry: manager.Name, ByManager: true})
			}
		}
	}
	return covers
}
