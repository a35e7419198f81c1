package argocd

import (
	"slices"
	"strings"

	policyv1 "k8s.io/api/policy/v1"

	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/internal/argoversion"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// Effect is what the next sync does to a live value that differs.
type Effect int

const (
	// Keeps leaves it as it is.
	Keeps Effect = iota
	// Overwrites sets it to Git's.
	Overwrites
	// Deletes removes it.
	Deletes
)

// AppliesServerSide reports whether a sync of this resource uses server-side apply.
func (v *View) AppliesServerSide() bool {
	return v.target.HasOption(serverSideOption) || (v.app.SyncOption(serverSideOption) && !v.target.HasOption("ServerSideApply=false"))
}

// SyncOption reports whether the Application, the target or the live object has a sync option.
func (v *View) SyncOption(option string) bool {
	return v.app.SyncOption(option) || v.target.HasOption(option) || HasOption(v.live, "sync-options", option)
}

// Effect predicts the next sync. The entries that cover the difference stand in where the dump has no managedFields.
func (v *View) Effect(d diff.Difference, covers []Cover) Effect {
	if len(v.Managers) == 0 && len(covers) > 0 && v.app.RespectsIgnoreRules() {
		return Keeps
	}
	switch synced := v.Synced(); {
	case d.LiveAgreesWith(synced):
		return Keeps
	case d.Kind == diff.OnlyLive && d.ValueIn(synced) == nil:
		return Deletes
	}
	return Overwrites
}

// WriteBack is a node that RespectIgnoreDifferences copies whole from live into what a sync applies.
type WriteBack struct {
	Node diff.Path
	// Rule is the one that touches the node, or nil where none is needed.
	Rule *Rule
	// FixedByUpgrade says that later releases leave this node alone.
	FixedByUpgrade bool
}

// WritesBack finds the node around a difference that a sync which respects the rules would copy from live, or nil.
func (v *View) WritesBack(d diff.Difference) *WriteBack {
	version := v.settings.Version
	restores := argoversion.RespectRestoresUntouched.In(version)
	if !argoversion.RespectCopiesLiveValues.In(version) || !d.LiveAgreesWith(v.Synced()) {
		return nil
	}
	if v.isBudgetSelector(d.Path) && !restores {
		return &WriteBack{Node: d.Path[:3], FixedByUpgrade: true}
	}
	// A CRD publishes no merge keys, so of a custom resource's lists only those in its metadata can ever be merged.
	merges := v.typed || argoversion.RespectMergesCustomLists.In(version)
	list := d.Path.UpTo(func(s diff.Step) bool { return s.IsList() && (!merges || s.Schema == nil || !s.Schema.Merged) })
	if list == nil || list.Last().Live == nil {
		return nil
	}
	inLive, inGit := removalInside(v.FromLive, list.LivePointer()), removalInside(v.FromGit, list.GitPointer())
	switch {
	case inLive != nil && (inGit != nil || !restores):
		return &WriteBack{Node: list, Rule: inLive.Rule, FixedByUpgrade: inGit == nil}
	case v.hasKnownType(list) && roundTripAdds(list.Last().Live) && (!restores || roundTripAdds(list.Last().Git)):
		return &WriteBack{Node: list, FixedByUpgrade: !roundTripAdds(list.Last().Git)}
	}
	return nil
}

func removalInside(removals []Removal, node string) *Removal {
	for i := range removals {
		if Within(removals[i].Pointer, node) {
			return &removals[i]
		}
	}
	return nil
}

// roundTripAdds reports whether a known type's round trip surely changes a list: it gives each container resources.
func roundTripAdds(list any) bool {
	return slices.ContainsFunc(kube.List(list), func(item any) bool {
		return kube.Get(item, "image") != nil && kube.Get(item, "resources") == nil
	})
}

func (v *View) isBudgetSelector(path diff.Path) bool {
	return v.kind() == policyv1.SchemeGroupVersion.WithKind("PodDisruptionBudget") && path.Under("spec", "selector")
}

func (v *View) hasKnownType(path diff.Path) bool {
	shape := strings.ReplaceAll(path.Shape(), "[]", "") + "."
	return slices.ContainsFunc(v.knownTypeFields(), func(known knownTypeField) bool { return strings.HasPrefix(shape, known.Field+".") })
}
