package facts

import (
	"slices"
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
	// Excluded is in Git, of a kind that Argo CD leaves alone.
	Excluded
	// ManagedNamespace is the destination namespace, which the Application labels and annotates.
	ManagedNamespace
	// Extraneous is not in Git, and carries the Application's mark.
	Extraneous
	// Abandoned is not in Git. The Application made it, and Argo CD does not count it as its own.
	Abandoned
	// PerhapsAbandoned is Abandoned if the Application's history has it.
	PerhapsAbandoned
	// Untracked was made by hand in the Application's namespace.
	Untracked
)

// Resource is one object of an Application, in Git, in the cluster or in both.
type Resource struct {
	App  *Application
	Key  kube.Key
	Role Role
	// Target is nil where Git lacks it.
	Target *argocd.Target
	// Live and its Content are nil where the cluster lacks it.
	Live    *kube.Object
	Content kube.Content
	// View is nil unless both sides have it.
	View     *argocd.View
	Managers []diff.Manager
	// Verdict is the zero value where Argo CD's status does not list it.
	Verdict     argocd.ResourceStatus
	Differences []*Difference
	// Incomplete says that a gap covers part of it.
	Incomplete bool

	schema *diff.Schema
}

func (a *Application) newResource(key kube.Key, role Role, target *argocd.Target, live *kube.Object) *Resource {
	r := &Resource{App: a, Key: key, Role: role, Target: target, Live: live, Content: live.Content(), Verdict: a.verdicts[key]}
	r.Managers = diff.Managers(r.Content)
	return r
}

// Says is Argo CD's verdict on the resource, or "" where it has none.
func (r *Resource) Says() string {
	status := r.App.Status
	if status.Sync.Status == argocd.Unknown || (status.Sync.Status == argocd.Synced && len(status.Resources) == 0) {
		return status.Sync.Status
	}
	return r.Verdict.Status
}

// RenderedDifferently reports whether Argo CD, at the same revision, disagrees on whether Git has this object.
func (r *Resource) RenderedDifferently() bool {
	a := r.App
	if a.Render == nil || !a.HasFreshVerdict() || len(a.Status.Resources) == 0 {
		return false
	}
	return (r.Role == Compared && !r.Verdict.InGit()) || (r.Role == Extraneous && r.Verdict.InGit())
}

// Shown reports whether, by our model, Argo CD shows the resource as OutOfSync.
func (r *Resource) Shown() bool {
	return slices.ContainsFunc(r.Differences, func(d *Difference) bool { return d.Visibility == argocd.Seen && len(d.Covers) == 0 })
}

// Created is the live object's creation time.
func (r *Resource) Created() time.Time {
	created, _ := time.Parse(time.RFC3339, kube.String(r.Content, "metadata", "creationTimestamp"))
	return created
}

// AppliedByArgoCD reports whether Argo CD is among the live object's field managers.
func (r *Resource) AppliedByArgoCD() bool {
	return slices.ContainsFunc(r.Managers, func(m diff.Manager) bool { return argocd.IsManager(m.Name) })
}

// Creator is the manager with the oldest entry, unless that is Argo CD. An entry's time moves with each write, so a
// manager that owns the spec or the data comes before one that only added a label.
func (r *Resource) Creator() *Writer {
	writers := slices.DeleteFunc(slices.Clone(r.Managers), func(m diff.Manager) bool { return m.Subresource != "" })
	if len(writers) == 0 {
		return nil
	}
	weight := func(m diff.Manager) int {
		if m.Time.Sub(r.Created()).Abs() <= time.Second {
			return 0
		}
		if m.Lists("spec") || m.Lists("data") || m.Lists("rules") || m.Lists("roleRef") {
			return 1
		}
		return 2
	}
	slices.SortStableFunc(writers, func(a, b diff.Manager) int {
		if difference := weight(a) - weight(b); difference != 0 {
			return difference
		}
		return a.Time.Compare(b.Time)
	})
	if argocd.IsManager(writers[0].Name) {
		return nil
	}
	return r.App.writer(writers[0])
}

// Rivals names the other Applications, or the other Argo CD, that claim the object.
func (r *Resource) Rivals() []string {
	var rivals []string
	for _, claimant := range r.App.Cluster.claims[r.Key] {
		if claimant != r.App.Entry {
			rivals = append(rivals, claimant.ID())
		}
	}
	if r.Live != nil {
		if other := r.App.Settings.Tracking.OtherInstallation(r.Live); other != "" {
			rivals = append(rivals, "the Argo CD installation "+other)
		}
	}
	return rivals
}

// Holder is the ID of the Application whose mark the live object carries, or "".
func (r *Resource) Holder() string {
	if r.Live == nil {
		return ""
	}
	return r.App.Owner(r.App.Settings.Tracking.MarkOf(r.Live).Instance)
}

// Autoscaler gives what scales this workload, if anything does.
func (r *Resource) Autoscaler() (kube.Key, bool) {
	scaler, scaled := r.App.Cluster.autoscalers[kube.Key{Kind: r.Key.Kind, Namespace: r.Key.Namespace, Name: r.Key.Name}]
	return scaler, scaled
}

// Schema describes the live object's kind and version. It is nil where the definition could not be read.
func (r *Resource) Schema() *diff.Schema { return r.schema }

// IsWorkload reports whether the object runs containers.
func (r *Resource) IsWorkload() bool {
	spec := kube.Get(r.Content, "spec")
	if r.Content == nil && r.Target != nil {
		spec = kube.Get(r.Target.Content, "spec")
	}
	return slices.Contains([]string{"Pod", "Job", "ReplicaSet", "Rollout"}, r.Key.Kind) ||
		kube.Get(spec, "template", "spec", "containers") != nil || kube.Get(spec, "jobTemplate") != nil
}

// lastApplied is the annotation where it records what Argo CD applied, and nil where a person's kubectl wrote it or
// server-side apply has stopped keeping it up.
func (r *Resource) lastApplied() kube.Content {
	if r.View == nil || r.View.AppliesServerSide() {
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
