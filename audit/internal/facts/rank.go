package facts

import (
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/glob"
	"github.com/driftaudit/driftaudit/audit/internal/triage"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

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
		return d.Writer.Class.IsController() && (d.Writer.Subresource == "scale" || d.Resource.App.tables.IsJobOf(d.Writer.Name, "spec.replicas"))
	}
	scaler := d.Resource.Autoscaler
	return scaler != nil && (d.Live() != int64(0) || scaler.Kind == "ScaledObject")
}

// ByController reports whether a controller wrote the value.
func (d *Difference) ByController() bool {
	if d.Writer == nil {
		return d.Autoscaled() && !d.OwnedByArgoCD()
	}
	return d.Writer.Class.IsController() || strings.HasSuffix(d.Writer.Name, "-controller")
}

// telltalePaths are written by one kind of controller and by nobody else.
var telltalePaths = []string{"*.caBundle", "*.env[STAKATER_*]", "secrets[*-dockercfg*]", "imagePullSecrets[*-dockercfg*]"}

// KnownJob reports whether a known controller wrote what it is meant to write.
func (d *Difference) KnownJob() bool {
	r := d.Resource
	switch {
	case d.Autoscaled():
		return true
	case d.Writer != nil:
		return r.App.tables.IsJobOf(d.Writer.Name, d.Path.String())
	case len(r.Managers) > 0:
		return false
	}
	// With no writers in the dump, go by the field alone.
	return slices.ContainsFunc(telltalePaths, func(path string) bool { return glob.Covers(path, d.Path.String()) }) ||
		(d.Path.Under("rules") && kube.Get(r.Content, "aggregationRule") != nil)
}

// IsJob reports whether it is a controller's own job, by the evidence or by the table of managers. The table cannot
// excuse what stops a workload, or vouch for every item of a list.
func (d *Difference) IsJob() bool {
	tableMayExcuse := d.Stops == "" && !d.InForeignList
	return d.Job != "" || (tableMayExcuse && d.KnownJob())
}

// Stake says what the change touches.
func (d *Difference) Stake() triage.Stake {
	if d.stake != nil {
		return *d.stake
	}
	r := d.Resource
	live := d.Live()
	if d.Kind == diff.Changed && d.Path.Parent().Last().Name == "drop" {
		// What counts is the capability that is no longer dropped.
		live = nil
	}
	return r.App.tables.StakeAt(r.Key, r.Content, d.Path.String(), live)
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
	case d.IsJob():
		return result.Info
	case stake.Severity != "":
		return stake.Severity
	case d.Stops != "":
		return result.Medium
	case d.ByController() && d.Kind == diff.OnlyLive && diff.IsZero(d.Live()):
		return result.Info
	case d.IsMetadata() || d.ByController():
		return result.Low
	case d.Writer == nil && d.Resource.hasOwnDefaulter:
		return result.Low
	}
	return result.Medium
}
