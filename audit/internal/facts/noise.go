package facts

import (
	"slices"
	"strings"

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
	// indistinguishable is counted as unknownDefault, and is also a gap.
	indistinguishable = new(*unknownDefault)
)

var bookkeepingAnnotations = []string{
	"deployment.kubernetes.io/*", "deprecated.daemonset.template.generation", "kubernetes.io/change-cause",
	"pv.kubernetes.io/*", "volume.kubernetes.io/*", "volume.beta.kubernetes.io/storage-provisioner",
	"autoscaling.alpha.kubernetes.io/*", "control-plane.alpha.kubernetes.io/leader", "endpoints.kubernetes.io/*",
	"batch.kubernetes.io/job-tracking", "kubernetes.io/service-account.uid", "kubernetes.io/limit-ranger",
	"meta.helm.sh/*", "notified.notifications.argoproj.io", "rollout.argoproj.io/*",
	kube.ArgoCDPrefix + "refresh", kube.ArgoCDPrefix + "hydrate", kube.ArgoCDPrefix + "deletion-approved",
	"cloud.google.com/neg-status", "ingress.kubernetes.io/{backends,*forwarding-rule,*target-proxy,url-map,ssl-cert}",
	"field.cattle.io/publicEndpoints", "cattle.io/status", "lifecycle.cattle.io/*", "openshift.io/{sa.scc.*,host.generated}",
	"metallb.*/ip-allocated-from-pool", "cni.projectcalico.org/*", "k8s.v1.cni.cncf.io/network-status",
}

// noise says why the difference needs no finding, or gives nil. A value that only looked like a default comes back as
// a real change.
func (d *Difference) noise() (*Noise, diff.Nature) {
	switch {
	case d.IsWhole():
		return d.objectNoise(), d.Nature
	case d.Path.Under("status"):
		return status, d.Nature
	case d.Nature == diff.RealChange:
		return d.realChangeNoise(), d.Nature
	case d.Nature == diff.Allocated && d.ByPerson(), d.Nature == diff.FormerDefault && !d.wasDefault():
		return nil, diff.RealChange
	}
	return noiseOfNature[d.Nature], d.Nature
}

var noiseOfNature = map[diff.Nature]*Noise{
	diff.Default: serverDefault, diff.FormerDefault: serverDefault, diff.Allocated: allocated,
	diff.Empty: emptyValue, diff.Spelling: otherSpelling, diff.Order: otherOrder,
}

func (d *Difference) realChangeNoise() *Noise {
	view := d.Resource.View
	switch {
	case view != nil && view.IgnoresAggregatedRules(d.Path) && d.Kind != diff.OnlyLive:
		return aggregatedRules
	case d.isTrackingMark():
		return bookkeeping
	case d.Kind == diff.OnlyLive:
		return d.liveOnlyNoise()
	case d.hiddenWithNoWriter() && d.Unstable() == Yes && !d.RemadeByHook():
		return steadiedRender
	}
	return nil
}

func (d *Difference) hiddenWithNoWriter() bool {
	hidden := d.Ignored() || d.Resource.Role == Hook
	return hidden && d.Writer == nil && d.Kind != diff.OnlyLive
}

// wasDefault tells a pull policy that an earlier image caused from one that somebody set.
func (d *Difference) wasDefault() bool {
	r := d.Resource
	if d.Writer != nil || r.NeverChanged() {
		return false
	}
	if !r.mayBeRewrittenUnrecorded() {
		return true
	}
	container := diff.Difference{Path: d.Path.Parent()}
	return r.past.ever(func(object kube.Content) bool {
		return kube.String(container.ValueIn(object), "image") != kube.String(container.Live(), "image")
	}) != No
}

// mayBeRewrittenUnrecorded is true where admission, or a writer that the dump does not name, could have changed a value.
func (r *Resource) mayBeRewrittenUnrecorded() bool {
	return len(r.Managers) == 0 || len(r.Mutators) > 0
}

// isTrackingMark covers Argo CD's marks where it overlooks them itself: on a hook, or after a change of method.
func (d *Difference) isTrackingMark() bool {
	app := d.Resource.App
	switch {
	case d.Visibility == argocd.Seen || d.Resource.Role == ManagedNamespace:
		return false
	case d.Path.Under("metadata", "labels", app.Settings.Tracking.LabelKey):
		return d.Kind != diff.OnlyLive || d.Live() == app.Settings.InstanceName(app.Application)
	}
	return d.Path.Under("metadata", "annotations", argocd.TrackingAnnotation) || d.Path.Under("metadata", "annotations", argocd.InstallationAnnotation)
}

func (d *Difference) liveOnlyNoise() *Noise {
	r := d.Resource
	admitted := len(r.Mutators) > 0 && r.Schema != nil
	undescribed := r.Schema == nil || d.inUndeclaredField()
	switch {
	case strings.HasSuffix(d.Path.Last().Name, "/restartedAt") || d.Path.Under("spec", "restartAt"):
		return restart
	case d.isBookkeeping():
		return bookkeeping
	case d.Writer != nil || admitted:
		return nil
	case d.IsMetadata() || d.Visibility == argocd.Seen:
		return nil
	case r.Schema == nil && len(r.Managers) == 0:
		return indistinguishable
	case undescribed && d.LiveWasInGit() != Yes:
		return unknownDefault
	}
	return nil
}

func (d *Difference) isBookkeeping() bool {
	switch {
	case d.Path.Under("metadata", "annotations"):
		return glob.Any(bookkeepingAnnotations, d.Path.Last().Name)
	case d.Path.Under("metadata", "labels", "app.kubernetes.io/managed-by"):
		return d.Live() == "Helm"
	case d.Path.Under("operation"):
		return d.Resource.Key.Kind == "Application"
	}
	return d.Path.Under("metadata", "finalizers") || d.Path.Under("metadata", "ownerReferences")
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
	switch r := d.Resource; {
	case r.Role == Hook && !r.isLastingHook():
		return idleHook
	case r.Role != Extraneous:
		return nil
	case d.Visibility == argocd.Unseen, r.IgnoredAsExtraneous() && r.IsCopy():
		return disregardedCopy
	}
	return nil
}

// isLastingHook reports whether the hook should be in the cluster between syncs. One with no phase was not meant as a hook.
func (r *Resource) isLastingHook() bool {
	hook := argocd.HookOf(r.Target.Content)
	runsToAnEnd := slices.Contains([]string{"Job", "Pod", "Workflow"}, r.Key.Kind)
	hasRun := hook.RunsInEverySync() && len(r.App.Status.History) > 0
	staysAfterItsRun := !runsToAnEnd && !hook.Deleted
	return hook.HasNoPhase() || (hasRun && staysAfterItsRun)
}
