package facts

import (
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/snapshot"
	"github.com/driftaudit/driftaudit/internal/kube"
)

var crdKind = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}

// Cluster is one destination, indexed by who claims each object.
type Cluster struct {
	*snapshot.Cluster
	index int
	// claims holds the Applications that have each object in Git.
	claims listIndex[*Entry]
	// tracked holds the objects that carry each Application's mark.
	tracked map[*Entry][]*kube.Object
	// unclaimed holds the objects that no Application claims or tracks, by the Application that answers for them.
	unclaimed map[*Entry][]unclaimed
	// Ownerless are objects that Argo CD made for an Application that cannot be told.
	Ownerless []*kube.Object

	autoscalers map[kube.Key]kube.Key
	mutators    []mutator
	// custom and volumeClaims hold the custom resources and the PersistentVolumeClaims by namespace.
	custom, volumeClaims map[string][]*kube.Object
	customByManager      sync.Map
	schemas              sync.Map
}

func (in *Installation) newCluster(index int, read *snapshot.Cluster) *Cluster {
	c := &Cluster{
		Cluster: read, index: index, tracked: map[*Entry][]*kube.Object{}, unclaimed: map[*Entry][]unclaimed{},
		autoscalers: autoscalersIn(read), mutators: mutatorsIn(read),
	}
	c.indexByNamespace()
	var entries []*Entry
	for _, entry := range in.Entries {
		if entry.Cluster == index {
			entries = append(entries, entry)
			c.addClaims(entry)
		}
	}
	c.sortUnclaimed(in, entries)
	return c
}

// addClaims uses Argo CD's status as well as our render, so that Applications which are not audited still count.
func (c *Cluster) addClaims(entry *Entry) {
	claim := c.claims.adder(entry)
	for resource := range entry.Status.Resources.All() {
		if resource.InGit() && (resource.Status != argocd.Unknown || entry.Render == nil) {
			claim(digestOfKey(resource.Key))
		}
	}
	if entry.Render != nil {
		for _, manifest := range entry.Render.Manifests {
			claim(digestOfKey(entry.Place(manifest.Object.Key(), ScopeIn(c.Cluster, entry.Render))))
		}
	}
}

// Claimed reports whether an Application has the object in Git.
func (c *Cluster) Claimed(key kube.Key) bool { return len(c.claimants(key)) > 0 }

func (c *Cluster) claimants(key kube.Key) []*Entry { return c.claims.get(digestOfKey(key)) }

func digestOfKey(key kube.Key) digest { return digestOf(key.Group, key.Kind, key.Namespace, key.Name) }

// ScopeIn tells the cluster-scoped kinds: by the cluster or, for a kind that it lacks, by a CRD in the same render.
func ScopeIn(cluster *snapshot.Cluster, render *Render) func(kube.Key) bool {
	return func(key kube.Key) bool {
		if kind := cluster.Kind(key.GroupKind()); kind != nil {
			return !kind.Namespaced
		}
		return kube.String(render.definitionOf(key), "spec", "scope") == "Cluster"
	}
}

func (r *Render) definitionOf(key kube.Key) kube.Content {
	if r == nil {
		return nil
	}
	for _, manifest := range r.Manifests {
		if object := manifest.Object; argocd.IsCRD(object.Key()) && strings.HasSuffix(object.Key().Name, "."+key.Group) {
			if content := object.Content(); kube.String(content, "spec", "names", "kind") == key.Kind {
				return content
			}
		}
	}
	return nil
}

// kindSchema is what a kind's definition says of one version.
type kindSchema struct {
	schema *diff.Schema
	// versionsAlike says that its versions differ in name alone.
	versionsAlike bool
}

func (c *Cluster) schemaOf(key kube.Key, version string) kindSchema {
	kind := key.GroupKind().WithVersion(version)
	cached, found := c.schemas.Load(kind)
	if !found {
		cached, _ = c.schemas.LoadOrStore(kind, sync.OnceValue(func() kindSchema { return c.loadSchema(kind) }))
	}
	load, _ := cached.(func() kindSchema)
	return load()
}

func (c *Cluster) loadSchema(kind schema.GroupVersionKind) kindSchema {
	if builtIn := diff.BuiltInSchema(kind); builtIn != nil {
		return kindSchema{schema: builtIn}
	}
	known := c.Kind(kind.GroupKind())
	if known == nil {
		return kindSchema{}
	}
	definition := c.Get(kube.Key{Group: crdKind.Group, Kind: crdKind.Kind, Name: known.Resource + "." + kind.Group}, "v1").Content()
	return kindSchema{
		schema:        diff.CustomSchema(definition, kind.Version),
		versionsAlike: definition != nil && kube.String(definition, "spec", "conversion", "strategy") != "Webhook",
	}
}

var autoscalerKinds = []schema.GroupKind{{Group: "keda.sh", Kind: "ScaledObject"}, {Group: "autoscaling", Kind: "HorizontalPodAutoscaler"}}

// autoscalersIn maps each workload, without its group, to what scales it.
func autoscalersIn(cluster *snapshot.Cluster) map[kube.Key]kube.Key {
	scalers := map[kube.Key]kube.Key{}
	for _, kind := range autoscalerKinds {
		for _, scaler := range cluster.OfKind(kind) {
			target := kube.Map(scaler.Content(), "spec", "scaleTargetRef")
			key := kube.Key{Kind: kube.String(target, "kind"), Namespace: scaler.Key().Namespace, Name: kube.String(target, "name")}
			if key.Kind == "" {
				key.Kind = "Deployment"
			}
			if _, scaled := scalers[key]; !scaled {
				scalers[key] = scaler.Key()
			}
		}
	}
	return scalers
}

func (c *Cluster) autoscalerOf(workload kube.Key) *kube.Key {
	workload.Group = ""
	if scaler, scaled := c.autoscalers[workload]; scaled {
		return &scaler
	}
	return nil
}

// KindsToReadWhole are those that judging needs in full even where no Application renders them.
func KindsToReadWhole() []schema.GroupKind {
	return slices.Concat(autoscalerKinds, mutatorKinds, sensitiveKinds, []schema.GroupKind{crdKind, claimKind, {Kind: "Namespace"}})
}
