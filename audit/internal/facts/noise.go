package facts

import (
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/glob"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// Noise is a reason for which a difference needs no finding. It is still counted.
type Noise struct {
	Reason      string
	Description string
}

var (
	serverDefault   = &Noise{"server-default", "The API server, or a CRD's schema, gives this value to a field that Git leaves out."}
	allocated       = &Noise{"allocated", "The cluster picks this value, such as a node port or a claim's volume."}
	emptyValue      = &Noise{"empty", "An empty or zero value on one side, and nothing on the other."}
	otherSpelling   = &Noise{"spelling", "The same quantity or duration, written in another way."}
	otherOrder      = &Noise{"order", "The same items in another order."}
	status          = &Noise{"status", "A status in Git, which the server does not take from a manifest."}
	bookkeeping     = &Noise{"bookkeeping", "A finalizer, an owner reference, or an annotation or label that tools keep for themselves."}
	restart         = &Noise{"restart", "The mark of a rollout restart."}
	unknownDefault  = &Noise{"undeclared-default", "No program wrote it, and no schema here describes it: the default of a newer server or of an aggregated API."}
	disregardedCopy = &Noise{"disregarded-copy", "A copy of a tracked object, which Argo CD already disregards."}
	idleHook        = &Noise{"idle-hook", "A hook that is not meant to be there now: deleted after it ran, or run only on another occasion."}
	aggregatedRules = &Noise{"aggregated-rules", "Rules that Kubernetes gathers into an aggregated role."}
	steadiedRender  = &Noise{"ignored-unstable-render", "A value that changes with each render, under an ignore rule that is there for it."}
)

var bookkeepingAnnotations = []string{
	"deployment.kubernetes.io/*", "deprecated.daemonset.template.generation", "kubernetes.io/change-cause",
	"pv.kubernetes.io/*", "volume.kubernetes.io/*", "volume.beta.kubernetes.io/storage-provisioner",
	"autoscaling.alpha.kubernetes.io/*", "control-plane.alpha.kubernetes.io/leader", "endpoints.kubernetes.io/*",
	"batch.kubernetes.io/job-tracking", "kubernetes.io/service-account.uid", "kubernetes.io/limit-ranger",
	"meta.helm.sh/*", "notified.notifications.argoproj.io", "rollout.argoproj.io/*",
	kube.ArgoCDPrefix + "refresh", kube.ArgoCDPrefix + "hydrate", kube.ArgoCDPrefix + "deletion-approved",
	"cloud.google.com/neg-status", "ingress.kubernetes.io/{backends,*forwarding-rule,*target-proxy,url-map,ssl-cert}",
	"field.cattle.io/publicEndpoints", "cattle.io/status", "lifecycle.cattle.io/*", "openshift.io/sa.scc.*",
	"metallb.*/ip-allocated-from-pool", "cni.projectcalico.org/*", "k8s.v1.cni.cncf.io/network-status",
}

func (d *Difference) noise() *Noise {
	switch {
	case d.IsWhole():
		return d.objectNoise()
	case d.Path.Under("status"):
		return status
	case d.Nature != diff.RealChange:
		return d.natureNoise()
	case d.Resource.View != nil && d.Resource.View.IgnoresAggregatedRules(d.Path) && d.Kind != diff.OnlyLive:
		return aggregatedRules
	case d.isTrackingMark():
		return bookkeeping
	case d.Kind == diff.OnlyLive:
		return d.liveOnlyNoise()
	case (len(d.Covers) > 0 || d.Resource.Role == Hook) && d.Writer == nil && d.Unstable():
		return steadiedRender
	}
	return nil
}

func (d *Difference) natureNoise() *Noise {
	r := d.Resource
	switch d.Nature {
	case diff.Allocated:
		if !d.ByPerson() {
			return allocated
		}
	case diff.FormerDefault:
		if d.Writer == nil && kube.Get(r.Content, "metadata", "generation") != int64(1) && !d.mayBeRewritten() {
			return serverDefault
		}
	case diff.Empty:
		return emptyValue
	case diff.Spelling:
		return otherSpelling
	case diff.Order:
		return otherOrder
	case diff.Default, diff.RealChange:
		return serverDefault
	}
	d.Nature = diff.RealChange
	return nil
}

// mayBeRewritten is true where admission or an unrecorded writer could have changed a default, and no earlier image
// accounts for it.
func (d *Difference) mayBeRewritten() bool {
	r := d.Resource
	if len(r.Managers) > 0 && len(r.Mutators()) == 0 {
		return false
	}
	container, past := diff.Difference{Path: d.Path.Parent()}, r.past()
	return len(past.commits) > 0 && !slices.ContainsFunc(slices.Concat(past.commits, past.deployed), func(v version) bool {
		return kube.String(container.ValueIn(v.objects[r.Key]), "image") != kube.String(container.Live(), "image")
	})
}

// isTrackingMark covers Argo CD's marks where it overlooks them itself: on a hook, or after a change of method.
func (d *Difference) isTrackingMark() bool {
	label := d.Resource.App.Settings.Tracking.LabelKey
	ownLabel := d.Path.Under("metadata", "labels", label) &&
		(d.Kind != diff.OnlyLive || d.Live() == d.Resource.App.Settings.InstanceName(d.Resource.App.Application))
	return d.Visibility != argocd.Seen && d.Resource.Role != ManagedNamespace &&
		(ownLabel || d.Path.Under("metadata", "annotations", argocd.TrackingAnnotation) || d.Path.Under("metadata", "annotations", argocd.InstallationAnnotation))
}

func (d *Difference) liveOnlyNoise() *Noise {
	r, name := d.Resource, d.Path.Last().Name
	switch {
	case name == "kubectl.kubernetes.io/restartedAt" || d.Path.Under("spec", "restartAt"):
		return restart
	case d.Path.Under("metadata", "finalizers") || d.Path.Under("metadata", "ownerReferences"),
		d.Path.Under("metadata", "annotations") && glob.Any(bookkeepingAnnotations, name),
		d.Path.Under("metadata", "labels", "app.kubernetes.io/managed-by") && d.Live() == "Helm",
		d.Path.Under("operation") && r.Key.Kind == "Application":
		return bookkeeping
	case d.Writer != nil || d.IsMetadata() || d.Visibility == argocd.Seen || len(r.Mutators()) > 0 && r.schema != nil:
		return nil
	case r.schema == nil && len(r.Managers) == 0:
		r.addGap("with neither its CRD nor managedFields in the snapshot, a default cannot be told from an edit")
		return unknownDefault
	case (r.schema == nil || d.inUndeclaredField()) && !d.LiveWasInGit():
		return unknownDefault
	}
	return nil
}

func (d *Difference) inUndeclaredField() bool {
	for depth := 2; depth <= len(d.Path); depth++ {
		if (diff.Difference{Path: d.Path[:depth]}).Undeclared() {
			return true
		}
	}
	return false
}

func (d *Difference) objectNoise() *Noise {
	r := d.Resource
	if r.Role == Hook {
		hook := argocd.HookOf(r.Target.Content)
		runs := slices.Contains([]string{"Job", "Pod", "Workflow"}, r.Key.Kind)
		if runs || hook.Deleted || !hook.RunsInEverySync() || len(r.App.Status.History) == 0 {
			return idleHook
		}
	}
	if r.Role == Extraneous && (d.Visibility == argocd.Unseen || r.IgnoredAsExtraneous() && r.IsCopy()) {
		return disregardedCopy
	}
	return nil
}
