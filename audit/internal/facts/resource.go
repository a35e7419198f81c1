package facts

import (
	"slices"
	"sync"
	"time"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// Role says how an object stands to an Application.
type Role int

const (
	// Compared is in Git, and Argo CD compares it.
	Compared Role = iota
	// Hook is in Git, and Argo CD only runs it.
	Hook
	// Excluded is in Git, of a kind or with labels that Argo CD leaves alone.
	Excluded
	// ManagedNamespace is the destination namespace, which the Application labels and annotates.
	ManagedNamespace
	// Extraneous is not in Git, and carries the Application's mark.
	Extraneous
	// Abandoned is not in Git. The Application made it, and Argo CD does not count it as its own.
	Abandoned
	// Untracked was made by hand in the Application's namespace.
	Untracked
)

// Resource is the evidence on one object of an Application, in Git, in the cluster or in both.
type Resource struct {
	App  *Application
	Key  kube.Key
	Role Role
	// Target is nil where Git lacks it.
	Target *argocd.Target
	// Live and its Content are nil where the cluster lacks it.
	Live    *kube.Object
	Content kube.Content
	// View is nil unless both sides have it. Schema is also nil where the kind's definition could not be read.
	View   *argocd.View
	Schema *diff.Schema
	// Verdict is the zero value where Argo CD's status does not list it.
	Verdict     argocd.ResourceStatus
	Differences []*Difference
	// Incomplete says that a gap covers part of it.
	Incomplete bool

	Created  time.Time
	Managers []diff.Manager
	// Creator is the manager that made it, or nil where that is Argo CD or unknown.
	Creator *Writer
	// TrackedBy is the ID of the Application whose mark it carries, or empty.
	TrackedBy string
	// OtherClaimants names the other Applications, or the other Argo CD, that claim it.
	OtherClaimants []string
	// Autoscaler is what scales this workload, or nil.
	Autoscaler *kube.Key
	// Mutators names the admission webhooks and policies that match it. Their CEL conditions are not run.
	Mutators []string
	// KindNotServed says that the cluster has no such kind, and the Application does not bring its CRD.
	KindNotServed bool
	// ForbiddenBy names the field of the AppProject that, as we read it, keeps the object from the Application.
	ForbiddenBy string
	// VoidRule is a rule by manager that should hide some of its differences and does not, or nil.
	VoidRule *VoidRule

	// cluster has its neighbours. It is nil where Git lacks the object.
	cluster *Cluster
	// hasOwnDefaulter says that one of the Mutators is the webhook of the kind's own operator.
	hasOwnDefaulter bool
	// withheld says that Argo CD's API hid some of the Target's values, which now has the live ones.
	withheld bool
	// applied is last-applied, where that records what Argo CD applied.
	applied kube.Content
	past    past
	second  secondRender
	// answers are those of Once, which keeps none where this is nil.
	answers *sync.Map
}

// SyncStatus is Argo CD's verdict on the resource, or "" where it has none.
func (r *Resource) SyncStatus() string {
	status := r.App.Status
	if status.Sync.Status == argocd.Unknown || (status.Sync.Status == argocd.Synced && status.Resources.Empty()) {
		return status.Sync.Status
	}
	return r.Verdict.Status
}

// RenderedDifferently reports whether Argo CD, at the same revision, disagrees on whether Git has this object.
func (r *Resource) RenderedDifferently() bool {
	app := r.App
	if !app.Rendered || !app.HasFreshVerdict() || app.Status.Resources.Empty() {
		return false
	}
	if r.Verdict.InGit() {
		return r.Role == Extraneous
	}
	return r.Role == Compared
}

// Forbidden reports whether the project keeps the object from the Application, and Argo CD's status bears that out.
func (r *Resource) Forbidden() bool {
	switch {
	case r.ForbiddenBy == "" || r.Role != Compared || r.App.Status.Sync.Status != argocd.OutOfSync:
		return false
	case r.ForbiddenBy == argocd.DestinationsField:
		// With its own destination forbidden, the Application would not be compared at all.
		return r.Verdict.Status == argocd.OutOfSync && r.Key.Namespace != r.App.Spec.Destination.Namespace
	}
	return r.Verdict.Status == argocd.Unknown
}

// StuckUnwatched reports whether Argo CD applies the object and then cannot see it, as resource.selectors leaves it out.
func (r *Resource) StuckUnwatched() bool {
	return r.Role == Excluded && r.App.Settings.LeavesOut(r.Target, r.App.Cluster.Server) == "" && !argocd.HookOf(r.Target.Content).Is()
}

// Shown reports whether, by our model alone, Argo CD shows the resource as OutOfSync.
func (r *Resource) Shown() bool {
	hasAllEvidence := r.View != nil && r.App.Rendered && !r.Incomplete && len(r.Managers) > 0
	switch {
	case r.Forbidden() || r.StuckUnwatched():
		return true
	case r.Role == Compared && hasAllEvidence:
		return Once(r, "out of sync", r.View.OutOfSync)
	}
	return slices.ContainsFunc(r.Differences, func(d *Difference) bool { return d.Visibility == argocd.Seen && len(d.Covers) == 0 })
}

// AppliedByArgoCD reports whether Argo CD is among the live object's field managers.
func (r *Resource) AppliedByArgoCD() bool {
	return slices.ContainsFunc(r.Managers, func(m diff.Manager) bool { return argocd.IsManager(m.Name) })
}

// IsWorkload reports whether the object runs containers.
func (r *Resource) IsWorkload() bool {
	spec := kube.Get(r.Content, "spec")
	if r.Content == nil && r.Target != nil {
		spec = kube.Get(r.Target.Content, "spec")
	}
	return slices.Contains([]string{"Pod", "Job", "ReplicaSet", "Rollout"}, r.Key.Kind) ||
		kube.Get(spec, "template", "spec", "containers") != nil || kube.Get(spec, "jobTemplate") != nil
}

// NeverChanged reports whether the live object's spec is still the one that it was made with.
func (r *Resource) NeverChanged() bool {
	return kube.Get(r.Content, "metadata", "generation") == int64(1)
}

// DeletesItself reports whether Git has a Job with a time to live.
func (r *Resource) DeletesItself() bool {
	isJob := r.Key.Group == "batch" && r.Key.Kind == "Job"
	return isJob && r.Target != nil && kube.Get(r.Target.Content, "spec", "ttlSecondsAfterFinished") != nil
}

// IsCopy reports whether something other than Argo CD made this object, which carries the Application's mark.
func (r *Resource) IsCopy() bool {
	switch tracking := r.App.Settings.Tracking; {
	case r.Role != Extraneous || r.Verdict.InGit():
		return false
	case tracking.Method != argocd.ByLabel:
		return tracking.MarkOf(r.Live).NamesAnother
	case len(r.Managers) > 0:
		return !r.AppliedByArgoCD()
	}
	return r.past.hasObject() == No
}

// IgnoredAsExtraneous reports whether an annotation keeps this object from making the Application OutOfSync.
func (r *Resource) IgnoredAsExtraneous() bool {
	return argocd.HasOption(r.Live, "compare-options", "IgnoreExtraneous")
}

// trustedLastApplied is last-applied, or nil where a person's kubectl wrote it or server-side apply has stopped keeping it up.
func (r *Resource) trustedLastApplied() kube.Content {
	if r.View.AppliesServerSide() || r.View.LastApplied == nil {
		return nil
	}
	overwritten := slices.ContainsFunc(r.Managers, func(m diff.Manager) bool {
		return !argocd.IsManager(m.Name) && m.Lists("metadata", "annotations", kube.LastAppliedAnnotation)
	})
	if overwritten {
		return nil
	}
	return r.View.LastApplied
}
