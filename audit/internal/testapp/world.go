package testapp

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/snapshot"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

const (
	name      = "shop"
	namespace = "shop"
	repoURL   = "https://git.example.com/shop.git"
)

// world is Git, the cluster and Argo CD at one point of a story.
type world struct {
	now       time.Time
	version   string
	configMap kube.Content
	live      map[kube.Key]kube.Content
	// commits and syncs are oldest first.
	commits, syncs []facts.Version
	// attempted is what the latest sync tried to apply, where it failed.
	attempted *facts.Version
	operation kube.Content

	outOfSync     []kube.Key
	statusPatches []kube.Content
	others        map[string][]string
	secondRender  []string
	changes       []func(*facts.Gathered)

	liveRun, noManagedFields bool
}

func newWorld() *world {
	w := &world{
		now: time.Date(2020, time.January, 6, 9, 0, 0, 0, time.UTC), version: "3.5.1", configMap: kube.Content{},
		live: map[kube.Key]kube.Content{}, others: map[string][]string{},
	}
	w.update("kubectl-create", application(name))
	return w
}

func application(name string) kube.Content {
	return parse(fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: %s, namespace: argocd},
		spec: {project: default, source: {repoURL: %q, path: deploy}, destination: {name: in-cluster, namespace: %s}}}`, name, repoURL, namespace))
}

func stamp(at time.Time) string { return at.Format(time.RFC3339) }

func named(key kube.Key, object string) bool {
	kind, name, hasName := strings.Cut(object, "/")
	return key.Kind == kind && (!hasName || key.Name == name)
}

// find gives the one object in the cluster or in Git that has the name.
func (w *world) find(object string) kube.Key {
	keys := slices.Collect(maps.Keys(w.live))
	for _, target := range w.targets() {
		keys = append(keys, target.Key)
	}
	slices.SortFunc(keys, kube.Key.Compare)
	keys = slices.DeleteFunc(slices.Compact(keys), func(key kube.Key) bool { return !named(key, object) })
	if len(keys) != 1 {
		panic(fmt.Sprintf("%q must name one object, and names %v", object, keys))
	}
	return keys[0]
}

func (w *world) settings() *argocd.Settings {
	configMap := must(kube.NewObject(kube.Content{"apiVersion": "v1", "kind": "ConfigMap", "data": w.configMap}))
	return argocd.NewSettings("argocd", must(argocd.ParseVersion(w.version)), configMap, nil, nil)
}

func (w *world) applicationContent() kube.Content {
	return w.live[kube.Key{Group: "argoproj.io", Kind: "Application", Namespace: "argocd", Name: name}]
}

func parsed(application kube.Content) *argocd.Application {
	return must(argocd.ParseApplication(must(kube.NewObject(application))))
}

var builtInScope = facts.ScopeIn(snapshot.NewCluster(), nil)

// placed puts a manifest in the destination's namespace, unless it has its own or its kind has none.
func (w *world) placed(content kube.Content) kube.Content {
	if key := parsed(w.applicationContent()).Place(keyOf(content), builtInScope); key.Namespace != "" {
		kube.Set(content, key.Namespace, "metadata", "namespace")
	}
	return content
}

func manifestsOf(texts []string) []argocd.Manifest {
	manifests := []argocd.Manifest{}
	for i, text := range texts {
		manifests = append(manifests, argocd.Manifest{Object: must(kube.NewObject(parse(text))), File: fmt.Sprintf("deploy/%d.yaml", i+1)})
	}
	return manifests
}

func (w *world) commit(manifests []string) {
	sha := fmt.Sprintf("c%d", len(w.commits)+1)
	w.commits = append(w.commits, facts.Version{
		Commit: &result.Commit{RepoURL: repoURL, SHA: sha, Subject: "Change the manifests", Time: w.now}, Manifests: manifestsOf(manifests),
	})
}

func (w *world) head() facts.Version {
	if len(w.commits) == 0 {
		return facts.Version{Commit: &result.Commit{SHA: "c0"}}
	}
	return w.commits[len(w.commits)-1]
}

// targets are the objects in Git that Argo CD handles, with their tracking marks.
func (w *world) targets() []*argocd.Target {
	settings := w.settings()
	all := settings.Targets(parsed(w.applicationContent()), w.head().Manifests, builtInScope)
	return slices.DeleteFunc(all, func(target *argocd.Target) bool { return settings.ExcludedBy(target.Key, "") != "" })
}

func (w *world) sync(keep, patch string) {
	serverSide := parsed(w.applicationContent()).SyncOption("ServerSideApply=true")
	var results []any
	for _, target := range w.targets() {
		content := target.Content
		if named(target.Key, keep) {
			content = patched(content, parse(patch))
		}
		if serverSide {
			w.applyServerSide(content)
		} else {
			w.applyClientSide(content)
		}
		results = append(results, entryFor(target.Key, kube.Content{"status": "Synced"}))
	}
	w.startOperation("Succeeded", "successfully synced (all tasks run)", results)
	deployed := w.head()
	deployed.DeployedAt = w.now
	w.syncs = append(w.syncs, deployed)
}

func (w *world) failSync(object, message string) {
	refused := entryFor(w.find(object), kube.Content{"status": "SyncFailed", "message": message})
	w.startOperation("Failed", "one or more objects failed to apply, reason: "+message, []any{refused})
	w.attempted = &facts.Version{Manifests: w.head().Manifests}
}

func (w *world) startOperation(phase, message string, results []any) {
	w.attempted = nil
	w.operation = kube.Content{
		"phase": phase, "message": message, "startedAt": stamp(w.now),
		"syncResult": kube.Content{"revision": w.head().Commit.SHA, "resources": results},
	}
}

// entryFor is an item of one of the lists of resources in an Application's status.
func entryFor(key kube.Key, fields kube.Content) kube.Content {
	maps.Copy(fields, kube.Content{"group": key.Group, "kind": key.Kind, "namespace": key.Namespace, "name": key.Name})
	return fields
}

// status is the Application's at the end of the story.
func (w *world) status() kube.Content {
	var resources, history []any
	toPrune, verdict := slices.Clone(w.outOfSync), argocd.Synced
	if len(w.outOfSync) > 0 {
		verdict = argocd.OutOfSync
	}
	for _, target := range w.targets() {
		says := argocd.Synced
		if slices.Contains(w.outOfSync, target.Key) {
			says, toPrune = argocd.OutOfSync, slices.DeleteFunc(toPrune, func(key kube.Key) bool { return key == target.Key })
		}
		if !argocd.HookOf(target.Content).Is() {
			resources = append(resources, entryFor(target.Key, kube.Content{"version": target.Version, "status": says}))
		}
	}
	for _, key := range toPrune {
		resources = append(resources, entryFor(key, kube.Content{"status": argocd.OutOfSync, "requiresPruning": true}))
	}
	for _, sync := range w.syncs {
		history = append(history, kube.Content{"revision": sync.Commit.SHA, "deployStartedAt": stamp(sync.DeployedAt), "deployedAt": stamp(sync.DeployedAt)})
	}
	status := kube.Content{
		"sync": kube.Content{"status": verdict, "revision": w.head().Commit.SHA}, "reconciledAt": stamp(w.now),
		"resources": resources, "history": history, "operationState": w.operation,
	}
	for _, patch := range w.statusPatches {
		status = patched(status, patch)
	}
	return status
}
