// Package secrecy masks all values of the Applications that a plugin renders, since a plugin can put a secret anywhere.
// Their renders and their live objects are masked alike, so that they still compare.
package secrecy

import (
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/snapshot"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
)

// Keeper knows whose values are masked. It is safe for concurrent use.
type Keeper struct {
	masker   *mask.Masker
	settings *argocd.Settings
	// inRules are the texts that ignore rules select by.
	inRules map[string]bool

	mu sync.Mutex
	// ids holds the Applications' IDs by the names under which they track objects.
	ids      map[string]string
	clusters map[*snapshot.Cluster]*cluster
}

type cluster struct {
	objects map[kube.Key]bool
	// public holds, for a kind, the texts that stay unmasked.
	public map[schema.GroupKind]map[string]bool
}

// New makes a Keeper of no Application. The rules are those that will have to match masked objects.
func New(masker *mask.Masker, settings *argocd.Settings, rules []*argocd.Rule) *Keeper {
	return &Keeper{masker: masker, settings: settings, inRules: textsIn(rules), ids: map[string]string{}, clusters: map[*snapshot.Cluster]*cluster{}}
}

// Add has an Application's values masked from now on.
func (k *Keeper) Add(app *argocd.Application, in *snapshot.Cluster) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.ids[k.settings.InstanceName(app)] = app.ID()
	if k.clusters[in] == nil {
		k.clusters[in] = &cluster{objects: map[kube.Key]bool{}, public: map[schema.GroupKind]map[string]bool{}}
	}
	for resource := range app.Status.Resources.All() {
		k.clusters[in].objects[resource.Key] = true
	}
}

// Has reports whether an Application was added.
func (k *Keeper) Has(app *argocd.Application) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.ids[k.settings.InstanceName(app)] != ""
}

// MaskRendered masks an object of an Application that was added, and one that another shares with such an Application.
func (k *Keeper) MaskRendered(app *argocd.Application, in *snapshot.Cluster, content kube.Content) {
	k.mu.Lock()
	defer k.mu.Unlock()
	c := k.clusters[in]
	if c == nil {
		return
	}
	key, _ := kube.KeyOf(content)
	key = app.Place(key, func(key kube.Key) bool {
		kind := in.Kind(key.GroupKind())
		return kind != nil && !kind.Namespaced
	})
	if k.ids[k.settings.InstanceName(app)] != "" || c.objects[key] {
		c.objects[key] = true
		k.masker.Values(content, k.publicFor(in, key.GroupKind()))
	}
}

// MaskClusters masks the live objects that the Applications list, render or track, and gives the Applications' IDs.
func (k *Keeper) MaskClusters() []string {
	k.mu.Lock()
	defer k.mu.Unlock()
	for in, c := range k.clusters {
		in.Rewrite(func(object *kube.Object) *kube.Object {
			tracking := k.settings.Tracking
			tracked := k.ids[tracking.MarkOf(object).Instance] != "" || k.ids[tracking.FormerMarkOf(object).Instance] != ""
			if !c.objects[object.Key()] && (!tracked || k.isAnothers(object)) {
				return object
			}
			c.objects[object.Key()] = true
			content := object.Content()
			k.masker.Values(content, k.publicFor(in, object.Key().GroupKind()))
			masked, _ := kube.NewObject(content) // It keeps its kind and version.
			return masked
		})
	}
	return slices.Sorted(maps.Values(k.ids))
}

// isAnothers reports whether an Application that was not added tracks the object now, and so compares it unmasked.
func (k *Keeper) isAnothers(object *kube.Object) bool {
	instance := k.settings.Tracking.MarkOf(object).Instance
	return instance != "" && k.ids[instance] == ""
}

// Covers reports whether a live object's values are masked. It is complete after MaskClusters.
func (k *Keeper) Covers(in *snapshot.Cluster, key kube.Key) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.clusters[in] != nil && k.clusters[in].objects[key]
}
