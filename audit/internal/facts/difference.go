package facts

import (
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/triage"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
)

// Difference is one difference with its evidence.
type Difference struct {
	diff.Difference
	Resource *Resource
	// Owners are the field managers of the node.
	Owners []diff.Manager
	// Writer is the latest of them that is not Argo CD, or nil.
	Writer *Writer
	Covers []argocd.Cover
	// Visibility is what our model of Argo CD makes of it, ignore rules aside.
	Visibility argocd.Visibility
	// Shown says that Argo CD shows it, or would if it looked.
	Shown bool
	// Noise is why it needs no finding, or nil.
	Noise *Noise
}

// Writer is a field manager, sorted.
type Writer struct {
	diff.Manager
	Class triage.Class
}

func (in *Installation) writer(manager diff.Manager) *Writer {
	return &Writer{Manager: manager, Class: in.Tables.ClassOf(manager.Name)}
}

// WriterName is "" where no writer is known.
func (d *Difference) WriterName() string {
	if d.Writer == nil {
		return ""
	}
	return d.Writer.Name
}

func (r *Resource) add(difference diff.Difference) {
	d := &Difference{Difference: difference, Resource: r}
	if d.Kind == diff.Changed && !mask.Comparable(kube.String(d.Git()), kube.String(d.Live())) {
		r.addGap("its secret values were masked with another key, so only their names were compared; give that key with --mask-key")
		return
	}
	switch {
	case d.IsWhole():
		d.examineWhole()
	case r.View != nil:
		d.findOwners()
		d.Covers = r.View.Covers(difference)
		if r.Role == Compared {
			d.Visibility = r.View.Sees(difference)
		}
		d.assumeTrustedWriter()
	default:
		d.findOwners()
	}
	d.Noise = d.noise()
	d.Shown = d.Noise == nil && d.Visibility == argocd.Seen && len(d.Covers) == 0
	r.Differences = append(r.Differences, d)
}

// assumeTrustedWriter covers for a dump with no managedFields: where Argo CD says Synced to a changed value, under a
// rule by manager, that rule is why.
func (d *Difference) assumeTrustedWriter() {
	r := d.Resource
	if len(r.Managers) > 0 || len(d.Covers) > 0 || d.Visibility != argocd.Seen || r.Says() != argocd.Synced || r.App.Frozen() != "" {
		return
	}
	for _, rule := range r.View.Rules {
		if len(rule.Managers) > 0 && !rule.ManagersUnread {
			d.Covers = append(d.Covers, argocd.Cover{Rule: rule, Entry: strings.Join(rule.Managers, " or "), ByManager: true})
		}
	}
}

func (d *Difference) examineWhole() {
	r := d.Resource
	if r.Role == Compared || (r.Role == Extraneous && !r.App.Settings.Tracking.MarkOf(r.Live).NamesAnother) {
		d.Visibility = argocd.Seen
	}
	if d.Writer = r.Creator(); d.Writer != nil && r.AppliedByArgoCD() {
		d.Writer = nil
	}
}

func (d *Difference) findOwners() {
	if d.Trivia == diff.Default {
		return
	}
	var latest *diff.Manager
	for i, manager := range d.Resource.Managers {
		if !manager.Owns(d.Path) {
			continue
		}
		d.Owners = append(d.Owners, manager)
		// An entry for the scale subresource has no time, and is the more telling.
		later := latest == nil || manager.Time.IsZero() || (!latest.Time.IsZero() && manager.Time.After(latest.Time))
		if !argocd.IsManager(manager.Name) && later {
			latest = &d.Resource.Managers[i]
		}
	}
	if latest != nil {
		d.Writer = d.Resource.App.writer(*latest)
	}
}

// settle lets Argo CD's verdict decide what the model leaves open. Where it says OutOfSync, noise that it sees is a
// cause after all; and if nothing else explains the verdict, so is the likeliest of what it perhaps sees.
func (r *Resource) settle() {
	if r.Role != Compared || r.App.Frozen() != "" {
		return
	}
	if r.Says() == argocd.Synced && r.App.HasFreshVerdict() {
		r.settleSynced()
	}
	if r.Says() != argocd.OutOfSync {
		return
	}
	show := func(picks func(*Difference) bool) bool {
		for _, d := range r.Differences {
			if len(d.Covers) == 0 && picks(d) {
				d.Shown, d.Noise = true, nil
			}
		}
		return slices.ContainsFunc(r.Differences, func(d *Difference) bool { return d.Shown })
	}
	if show(func(d *Difference) bool { return d.Visibility == argocd.Seen }) || r.Incomplete || r.App.Render == nil || !r.App.HasFreshVerdict() {
		return
	}
	for _, trivia := range []diff.Trivia{diff.Substantive, diff.Order, diff.Default, diff.Assigned, diff.Spelling, diff.Empty} {
		if show(func(d *Difference) bool { return d.Visibility == argocd.Perhaps && d.Trivia == trivia }) {
			return
		}
	}
}

// settleSynced takes Argo CD's word that it does not see an addition which it has had time to see.
func (r *Resource) settleSynced() {
	for _, d := range r.Differences {
		if d.Kind == diff.OnlyLive && d.Writer != nil && d.Writer.Time.Before(r.App.Status.ReconciledAt) && d.ValueIn(r.lastApplied()) == nil {
			d.Shown = false
		}
	}
}

// OwnedByArgoCD reports whether Argo CD is the node's only field manager.
func (d *Difference) OwnedByArgoCD() bool { return len(d.Owners) > 0 && d.Writer == nil }

// ByPerson reports whether a person's tool wrote the value.
func (d *Difference) ByPerson() bool { return d.Writer != nil && d.Writer.Class == triage.Person }

// Autoscaled reports whether this is the replica count of a workload that an autoscaler governs. One that is scaled to
// zero is not: a HorizontalPodAutoscaler never does that, and stands still until it is undone.
func (d *Difference) Autoscaled() bool {
	if !d.Path.Under("spec", "replicas") {
		return false
	}
	if d.Writer != nil {
		return d.Writer.Class.IsController() && (d.Writer.Subresource == "scale" || d.Resource.App.Tables.IsJobOf(d.Writer.Name, "spec.replicas"))
	}
	scaler, scaled := d.Resource.Autoscaler()
	return scaled && (d.Live() != int64(0) || scaler.Kind == "ScaledObject")
}

// ByController reports whether a controller wrote the value.
func (d *Difference) ByController() bool {
	if d.Writer == nil {
		return d.Autoscaled() && !d.OwnedByArgoCD()
	}
	return d.Writer.Class.IsController() || strings.HasSuffix(d.Writer.Name, "-controller")
}

// KnownJob reports whether a known controller wrote what it is meant to write.
func (d *Difference) KnownJob() bool {
	r := d.Resource
	switch {
	case d.Autoscaled():
		return true
	case d.Writer != nil:
		return r.App.Tables.IsJobOf(d.Writer.Name, d.Path.String())
	case len(r.Managers) > 0:
		return false
	}
	// With no writers in the dump, go by the field alone.
	return d.Path.Last().Name == "caBundle" || (d.Path.Under("rules") && kube.Get(r.Content, "aggregationRule") != nil)
}

// Stake says what the change touches.
func (d *Difference) Stake() triage.Stake {
	r := d.Resource
	return r.App.Tables.StakeAt(r.Key, r.Content, d.Path.String(), d.Live())
}

// IsMetadata reports whether the node is a label or an annotation, of the object or of a template in it.
func (d *Difference) IsMetadata() bool {
	return d.Path.UpTo(func(s diff.Step) bool { return s.Name == "metadata" }) != nil
}

// Severity ranks it as a change made outside Git.
func (d *Difference) Severity() result.Severity {
	stake := d.Stake()
	switch {
	case stake.Custom:
		return stake.Severity
	case d.KnownJob():
		return result.Info
	case stake.Severity != "":
		return stake.Severity
	case d.ByController() && d.Kind == diff.OnlyLive && diff.IsZero(d.Live()):
		return result.Info
	case d.IsMetadata() || d.ByController() || (d.Writer == nil && d.Resource.HasOwnDefaulter()):
		return result.Low
	}
	return result.Medium
}
