package facts

import (
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// withoutTwins gives each of the cluster's objects once. A server can serve one under two kinds, as OpenShift does a
// RoleBinding, or a Namespace as a Project, and deleting either deletes both.
func (c *Cluster) withoutTwins(tracking argocd.Tracking) []*kube.Object {
	all := slices.Collect(c.All())
	objects, places := all[:0], make(map[digest]int, len(all))
	for _, object := range all {
		key := object.Key()
		id := digestOf(object.UID(), key.Namespace, key.Name)
		place, isTwin := places[id]
		switch {
		case !isTwin || object.UID() == "":
			places[id], objects = len(objects), append(objects, object)
		case c.standing(object, tracking) < c.standing(objects[place], tracking):
			objects[place] = object
		}
	}
	return objects
}

// standing is lowest for the twin that Git has, then for the one that the tracking ID names, then for Kubernetes' own.
func (c *Cluster) standing(twin *kube.Object, tracking argocd.Tracking) int {
	mark := tracking.MarkOf(twin)
	return slices.Index([]bool{
		c.Claimed(twin.Key()),
		tracking.Method != argocd.ByLabel && mark.Instance != "" && !mark.NamesAnother,
		diff.InClientGo(twin.Key().GroupKind().WithVersion(twin.Version())),
		true,
	}, true)
}
