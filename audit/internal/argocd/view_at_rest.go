package argocd

import (
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// isAtRest spares most resources the simulation: live has only additions, and none that an apply could touch.
func (v *View) isAtRest() bool {
	return len(v.knownTypeFields()) == 0 && !slices.ContainsFunc(v.Differences, func(d diff.Difference) bool {
		switch {
		case d.Kind != diff.OnlyLive:
			return true
		case v.typed && defaultedByArgoCD(d) && !d.Path.Under("spec", "volumeClaimTemplates"):
			return false
		}
		return v.applyMayTouch(d)
	})
}

// rulesLeaveAtRest is true for the usual rule, such as one on /spec/replicas: it takes a scalar out of every form of
// the object alike, and empties no map. Any other can itself make a difference.
func (v *View) rulesLeaveAtRest() bool {
	mayBackfire := func(removal Removal) bool {
		tokens := PointerTokens(removal.Pointer)
		literal := removal.Entry == removal.Pointer || removal.Entry == "."+strings.Join(tokens, ".")
		if !literal || len(tokens) < 2 || tokens[0] == "metadata" {
			return true
		}
		value, siblings := kube.Get(v.content, tokens...), kube.Map(v.target.Content, tokens[:len(tokens)-1]...)
		scalar := kube.Map(value) == nil && kube.List(value) == nil
		return !scalar || len(siblings) <= len(v.FromGit)
	}
	return v.Mode == ThreeWay && !v.trustsAManager() && !slices.ContainsFunc(slices.Concat(v.FromGit, v.FromLive), mayBackfire)
}

// applyMayTouch is false for a value that only live has, in a place that Git has never set and no apply replaces.
func (v *View) applyMayTouch(d diff.Difference) bool {
	added := d.Path.UpTo(func(s diff.Step) bool { return !s.SetInGit })
	if added == nil {
		return true
	}
	replaced := func(s diff.Step) bool {
		unmerged := s.IsList() && (!v.typed || s.Schema == nil || !s.Schema.Merged)
		emptyInGit := s.Git == nil || diff.IsZero(s.Git)
		return s.AppliedWhole() || unmerged || emptyInGit
	}
	switch {
	case slices.ContainsFunc(added.Parent(), replaced):
		return true
	case v.Mode == ThreeWay:
		// kubectl records an empty map of annotations, which Argo CD passes over.
		return diff.Difference{Path: added}.ValueIn(withoutEmpty(v.LastApplied, "metadata", "annotations")) != nil
	}
	return slices.ContainsFunc(v.Managers, func(m diff.Manager) bool { return isOwnApply(m) && m.Owns(added) })
}
