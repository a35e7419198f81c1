package facts

import (
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
)

// ByArgoCD starts the name of the renderer where Argo CD's API gave the render.
const ByArgoCD = "Argo CD "

// FromArgoCD reports whether Argo CD's API gave the render.
func (r *Render) FromArgoCD() bool { return r.renderedBy(ByArgoCD) }

// standIn names the built-in renderer that the config maps a plugin to, with that plugin, or is empty.
func (r *Render) standIn() string {
	if r == nil {
		return ""
	}
	if i := slices.IndexFunc(r.Sources, func(source RenderedSource) bool { return strings.Contains(source.Renderer, " in place of ") }); i >= 0 {
		return r.Sources[i].Renderer
	}
	return ""
}

// assumeWithheld lets only a Secret's keys differ where Argo CD's API hid its values, today's and the earlier ones.
// It gives the gap that this leaves, if any.
func (r *Resource) assumeWithheld() (gaps []string) {
	if r.Key.Group != "" || r.Key.Kind != "Secret" {
		return nil
	}
	for _, earlier := range slices.Concat(r.past.commits, r.past.deployed) {
		r.fillWithheld(earlier.object)
	}
	if r.past.attempted != nil {
		r.fillWithheld(r.past.attempted.object)
	}
	if r.withheld = r.fillWithheld(r.Target.Content) || r.withheld; r.withheld {
		return []string{"Argo CD's API hides a Secret's values, so only its keys were compared"}
	}
	return nil
}

// fillWithheld gives each hidden value the live one or, for a key that was deleted, the one last applied.
func (r *Resource) fillWithheld(secret kube.Content) (found bool) {
	for _, path := range [][]string{{"data"}, {"metadata", "annotations"}} {
		values := kube.Map(secret, path...)
		for name := range values {
			if kube.String(values, name) != mask.Withheld {
				continue
			}
			found = true
			if live, has := kube.Map(r.Content, path...)[name]; has {
				values[name] = live
			} else if applied, has := kube.Map(kube.LastApplied(r.Content), path...)[name]; has {
				values[name] = applied
			}
		}
	}
	return found
}

// ShowsWrongMapping reports whether the renderer that stands in for a plugin disagrees here with the plugin itself:
// Argo CD has applied a value that we render at no revision.
func (d *Difference) ShowsWrongMapping() bool {
	r := d.Resource
	ownField := !d.IsWhole() && r.View != nil && len(r.OtherClaimants) == 0
	switch {
	case r.App.StandIn == "":
		return false
	case r.RenderedDifferently():
		return true
	case !ownField || d.Nature != diff.RealChange:
		return false
	case r.applied != nil && !r.mayCopyLiveValues():
		return !d.GitAgreesWith(r.applied) && (r.appliedThisRevision() || !d.everRendered(r.applied))
	case d.Writer != nil || len(r.Mutators) > 0:
		return false
	case d.OwnedByArgoCD():
		return !d.mayBeCopied() && !d.everRendered(r.Content)
	default:
		return d.Shown && r.SyncStatus() == argocd.Synced && r.App.HasFreshVerdict()
	}
}

// mayCopyLiveValues is true where a sync applies some of what is live, whoever wrote that. Some releases do so
// with no rule at all.
func (r *Resource) mayCopyLiveValues() bool {
	return r.App.RespectsIgnoreRules() || slices.Contains(r.App.Status.Operation.Request.Sync.SyncOptions, argocd.RespectOption)
}

// mayBeCopied is true where Argo CD may own a value that it only copied from another writer. A scaler need leave no record.
func (d *Difference) mayBeCopied() bool {
	r := d.Resource
	mayBeScaled := d.Path.Under("spec", "replicas") && !r.NeverChanged()
	hasOtherWriter := slices.ContainsFunc(r.Managers, func(m diff.Manager) bool { return !argocd.IsManager(m.Name) && m.Subresource != "status" })
	return r.mayCopyLiveValues() && (mayBeScaled || hasOtherWriter)
}

func (r *Resource) appliedThisRevision() bool {
	attempt := r.App.Status.Operation
	return attempt.ResultFor(r.Key).Status == "Synced" && attempt.Phase != "Error" && r.App.SyncedThisRevision()
}

// everRendered reports whether one of our earlier renders had the value that the object has here.
func (d *Difference) everRendered(object kube.Content) bool {
	had := func(earlier kube.Content) bool {
		return earlier != nil && diff.Equal(d.ValueIn(earlier), d.ValueIn(object))
	}
	past := d.Resource.past
	return past.ever(had) == Yes || (past.attempted != nil && had(past.attempted.object))
}
