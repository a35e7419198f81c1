package facts

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// unclaimed is a live object that is in no Application's Git and that Argo CD does not track.
type unclaimed struct {
	object *kube.Object
	role   Role
	// guessed says that the Application is known only by the time of a sync, which its history must confirm.
	guessed bool
}

const inCluster = "https://kubernetes.default.svc"

// syncSlack allows for the clocks of Argo CD and an API server, and for times cut to seconds.
const syncSlack = 5 * time.Second

var sensitiveKinds = []schema.GroupKind{
	{Group: "apps", Kind: "Deployment"}, {Group: "apps", Kind: "StatefulSet"}, {Group: "apps", Kind: "DaemonSet"},
	{Group: "batch", Kind: "CronJob"}, {Kind: "Service"}, {Group: "networking.k8s.io", Kind: "Ingress"},
	{Group: "networking.k8s.io", Kind: "NetworkPolicy"},
	{Group: "rbac.authorization.k8s.io", Kind: "Role"}, {Group: "rbac.authorization.k8s.io", Kind: "RoleBinding"},
}

// sortUnclaimed finds the Application that answers for each live object: the one that tracks it, the one that made it,
// or the first that deploys to its namespace.
func (c *Cluster) sortUnclaimed(in *Installation, entries []*Entry) {
	byNamespace := map[string]*Entry{}
	for _, entry := range slices.Backward(entries) {
		if namespace := entry.Spec.Destination.Namespace; entry.Excluded == "" && namespace != in.Settings.Namespace && namespace != "" {
			byNamespace[namespace] = entry
		}
	}
	tracking := in.Settings.Tracking
	// What another Argo CD manages would all look abandoned.
	shared := slices.ContainsFunc(c.OfKind(schema.GroupKind{Kind: "ConfigMap"}), func(object *kube.Object) bool {
		return object.Key().Name == "argocd-cm" && (object.Key().Namespace != in.Settings.Namespace || c.Server != inCluster)
	})
	for _, object := range c.withoutTwins(tracking) {
		owner := in.byInstance[tracking.MarkOf(object).Instance]
		switch {
		case owner != nil && owner.Cluster == c.index:
			c.tracked[owner] = append(c.tracked[owner], object)
		case c.Claimed(object.Key()) || object.Owned || tracking.OtherInstallation(object) != "":
		case AppliedByArgoCD(object):
			if c.placeAbandoned(in, entries, object) && !shared {
				c.Ownerless = append(c.Ownerless, object)
			}
		case byNamespace[object.Key().Namespace] != nil:
			entry := byNamespace[object.Key().Namespace]
			c.unclaimed[entry] = append(c.unclaimed[entry], unclaimed{object: object, role: Untracked})
		}
	}
}

// AppliedByArgoCD reports whether Argo CD has applied the object, without decoding it. With Replace=true the controller
// writes under its own name, as it does on its own objects.
func AppliedByArgoCD(object *kube.Object) bool {
	itsOwn := isArgoCDKind(object.Key()) || object.Key().Name == "argocd-app-controller-shard-cm"
	encoded := object.JSON()
	return bytes.Contains(encoded, []byte(`"manager":"argocd-controller"`)) ||
		(!itsOwn && bytes.Contains(encoded, []byte(`"manager":"argocd-application-controller"`)))
}

// placeAbandoned goes by a mark of a former tracking method or else by who was syncing when the object was written.
// The second is a guess, which that Application's history must confirm. It is false for what is meant to stay behind.
func (c *Cluster) placeAbandoned(in *Installation, entries []*Entry, object *kube.Object) bool {
	content := object.Content()
	mark := in.Settings.Tracking.FormerMarkOf(object)
	if object.Key().Kind == "Namespace" || mark.NamesAnother || argocd.HookOf(content).Is() {
		return false
	}
	if former := in.byInstance[mark.Instance]; former != nil && former.Cluster == c.index && !argocd.IsCRD(object.Key()) {
		c.unclaimed[former] = append(c.unclaimed[former], unclaimed{object: object, role: Abandoned})
		return true
	}
	managers := diff.Managers(content)
	for _, entry := range entries {
		if slices.ContainsFunc(managers, func(m diff.Manager) bool { return argocd.IsManager(m.Name) && entry.wasSyncing(m.Time) }) {
			c.unclaimed[entry] = append(c.unclaimed[entry], unclaimed{object: object, role: Abandoned, guessed: true})
		}
	}
	return true
}

func (e *Entry) wasSyncing(at time.Time) bool {
	return slices.ContainsFunc(e.Status.History, func(sync argocd.Deployment) bool {
		return !at.Before(sync.StartedAt.Add(-syncSlack)) && !at.After(sync.DeployedAt.Add(syncSlack))
	})
}

// hasImpliedOwner follows the owners that Argo CD infers where Kubernetes records none.
func (c *Cluster) hasImpliedOwner(object *kube.Object, content kube.Content) bool {
	key := object.Key()
	switch key.Group + "/" + key.Kind {
	case "/Endpoints":
		return true
	case "/Secret":
		return kube.String(content, "metadata", "annotations", "kubernetes.io/service-account.name") != ""
	case "operators.coreos.com/ClusterServiceVersion":
		return kube.String(content, "metadata", "annotations", "olm.operatorGroup") != ""
	case "/PersistentVolumeClaim":
		stem := strings.TrimRight(key.Name, "0123456789")
		return stem != key.Name && slices.ContainsFunc(c.OfKind(schema.GroupKind{Group: "apps", Kind: "StatefulSet"}), func(set *kube.Object) bool {
			return set.Key().Namespace == key.Namespace && strings.HasSuffix(stem, "-"+set.Key().Name+"-")
		})
	}
	return false
}

// madeByHand goes by the object's first writer. In a dump without writers it goes by kubectl's last-applied, and by
// kinds that controllers do not make without an owner.
func (r *Resource) madeByHand() bool {
	key := r.Key
	inEveryNamespace := slices.Contains([]string{"ServiceAccount/default", "ConfigMap/kube-root-ca.crt"}, key.Kind+"/"+key.Name)
	switch {
	case isArgoCDKind(key) || inEveryNamespace:
		return false
	case !r.App.Cluster.NoManagedFields:
		return r.Creator != nil && !r.Creator.Class.IsController()
	case strings.HasPrefix(key.Namespace, "kube-") || key.Name == "kubernetes":
		return false
	case r.Live.Labels().Get("app.kubernetes.io/managed-by") != "" || r.App.Settings.Tracking.FormerMarkOf(r.Live).NamesAnother:
		return false
	}
	return kube.LastApplied(r.Content) != nil || slices.Contains(sensitiveKinds, key.GroupKind())
}

// isArgoCDKind is true for an Application, an ApplicationSet and an AppProject.
func isArgoCDKind(key kube.Key) bool {
	return key.Group == "argoproj.io" && strings.HasPrefix(key.Kind, "App")
}
