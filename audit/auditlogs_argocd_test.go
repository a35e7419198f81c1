//go:build conformance

package audit_test

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/recording"
	"github.com/driftaudit/driftaudit/internal/testargocd"
	"github.com/driftaudit/driftaudit/internal/testaudit"
	"github.com/driftaudit/driftaudit/internal/testcluster"
	"github.com/driftaudit/driftaudit/internal/testgit"
	"github.com/driftaudit/driftaudit/internal/textfile"
)

const (
	loggedDeployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 2, selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "web:1", resources: {limits: {cpu: 1}}}]}}}}`
	loggedRest = `{apiVersion: v1, kind: Secret, metadata: {name: web}, data: {a: b25l}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: web}, rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]}`

	selfHealing = "spec: {syncPolicy: {automated: {selfHeal: true}}}"
	scaler      = "system:serviceaccount:keda:keda-operator"
)

// deed is one step of a story, in the namespace of an Application.
type deed func(t *testing.T, as func(user string) *testcluster.Cluster, app string)

func webOf(kind, app string) kube.Key {
	group := map[string]string{"Deployment": "apps", "Role": "rbac.authorization.k8s.io"}[kind]
	return kube.Key{Group: group, Kind: kind, Namespace: app, Name: "web"}
}

func patches(user, manager, kind, patch string, subresources ...string) deed {
	return func(t *testing.T, as func(string) *testcluster.Cluster, app string) {
		must(t, as(user).Patch(t.Context(), webOf(kind, app), manager, patch, subresources...))
	}
}

func patchesPod(user, spec string) deed {
	return patches(user, "kubectl-edit", "Deployment", "spec: {template: {spec: "+spec+"}}")
}

func patchesContainer(user, fields string) deed {
	return patchesPod(user, "{containers: [{name: web, "+fields+"}]}")
}

func restarts(user, at string) deed {
	return patches(user, "kubectl-rollout", "Deployment", "spec: {template: {metadata: {annotations: {kubectl.kubernetes.io/restartedAt: "+at+"}}}}")
}

func applies(user, manifest string) deed {
	return func(t *testing.T, as func(string) *testcluster.Cluster, app string) {
		must(t, as(user).Apply(t.Context(), manifest, testcluster.ApplyOptions{Manager: "kubectl-client-side-apply", Namespace: app}))
	}
}

func deletesSecret(user string, dryRun ...string) deed {
	return func(t *testing.T, as func(string) *testcluster.Cluster, app string) {
		secrets := as(user).Dynamic.Resource(schema.GroupVersionResource{Version: "v1", Resource: "secrets"})
		must(t, secrets.Namespace(app).Delete(t.Context(), "web", metav1.DeleteOptions{DryRun: dryRun}))
	}
}

// loggedStories are told in three rounds of deeds, and then a release that some Applications get and some are synced after.
var loggedStories = map[string]struct {
	spec           string
	deeds          []deed
	release, syncs bool
	want           string
}{
	"two-variables": {deeds: []deed{patchesContainer("ann", "env: [{name: A, value: a}]"), patchesContainer("bob", "env: [{name: B, value: b}]")},
		want: "ann certain, bob certain"},
	"set-again": {deeds: []deed{patchesPod("ann", "{hostPID: true}"), patchesPod("ann", "{hostPID: null}"), patchesPod("bob", "{hostPID: true}")},
		want: "bob certain"},
	"repeated":       {deeds: []deed{patchesPod("ann", "{hostPID: true}"), patchesPod("bob", "{hostPID: true}")}, want: "ann certain"},
	"limit-removed":  {deeds: []deed{patchesContainer("bob", "resources: null"), restarts("ann", "first")}, want: "bob certain"},
	"scaled-to-zero": {deeds: []deed{patches("ann", "kubectl", "Deployment", "spec: {replicas: 0}", "scale")}, want: "ann certain"},
	"made-by-hand":   {deeds: []deed{applies("ann", "{apiVersion: v1, kind: ConfigMap, metadata: {name: extra}}")}, want: "ann certain"},
	"deleted":        {deeds: []deed{deletesSecret("bob", metav1.DryRunAll), deletesSecret("ann")}, want: "ann likely"},
	"same-key": {deeds: []deed{patches("ann", "kubectl-edit", "Secret", "data: {b: b25l}"), patches("bob", "kubectl-edit", "Secret", "data: {b: dHdv}")},
		want: "bob likely"},
	"two-tools": {deeds: []deed{patches("ann", "kubectl-edit", "Secret", "data: {b: b25l}"), patches("bob", "k9s", "Secret", "data: {c: dHdv}")},
		want: "ann likely; bob likely"},

	"undone-by-another": {deeds: []deed{patchesPod("ann", "{hostNetwork: true}"), restarts("bob", "first"), patchesPod("bob", "{hostNetwork: null}")},
		want: "ann certain, undone by hand"},
	"twice": {deeds: []deed{patchesContainer("ann", `image: "web:ann"`), patchesContainer("bob", `image: "web:bob"`)}, syncs: true,
		want: "ann certain, undone by sync; bob certain, undone by sync"},
	"overtaken": {deeds: []deed{patchesContainer("bob", `image: "web:hotfix"`)}, release: true, syncs: true, want: "bob certain, undone by sync"},
	"applied-by-hand": {deeds: []deed{applies("ann", strings.Replace(loggedDeployment, "containers:", "hostPID: true, containers:", 1))}, syncs: true,
		want: "ann certain, undone by sync"},
	"scale-healed":  {spec: selfHealing, deeds: []deed{patches("ann", "kubectl", "Deployment", "spec: {replicas: 0}", "scale")}, want: "ann certain, undone by self-heal"},
	"secret-healed": {spec: selfHealing, deeds: []deed{patches("ann", "kubectl-edit", "Secret", "data: {a: dHdv}")}, want: "ann likely, undone by self-heal"},
	"secret-remade": {spec: selfHealing, deeds: []deed{deletesSecret("bob")}, want: "bob certain, undone by self-heal"},
	"role-healed": {spec: selfHealing, deeds: []deed{patches("bob", "kubectl-edit", "Role", `[{op: add, path: /rules/0/verbs/-, value: "*"}]`)},
		want: "bob certain, undone by self-heal"},
	"server-side": {spec: "spec: {syncPolicy: {automated: {selfHeal: true}, syncOptions: [ServerSideApply=true]}}",
		deeds: []deed{patchesPod("ann", "{hostname: a}"), patchesContainer("bob", `image: "web:hotfix"`)}, want: "ann certain; bob certain, undone by self-heal"},

	"dry-run":          {deeds: []deed{deletesSecret("bob", metav1.DryRunAll)}},
	"restarted":        {spec: "spec: {syncPolicy: {syncOptions: [Replace=true]}}", deeds: []deed{restarts("ann", "first"), restarts("bob", "second")}, release: true, syncs: true},
	"put-into-git":     {deeds: []deed{patchesContainer("bob", `image: "web:2"`)}, release: true, syncs: true},
	"waiting":          {deeds: []deed{restarts("ann", "first")}, release: true},
	"controller-fight": {spec: selfHealing, deeds: []deed{patches(scaler, "keda", "Deployment", "spec: {replicas: 5}", "scale")}},
}

// TestARealArgoCDsStoriesNameTheRightUsers logs under the policy that the manual gives.
func TestARealArgoCDsStoriesNameTheRightUsers(t *testing.T) {
	manual, err := os.ReadFile("../docs/audit-log.md")
	must(t, err)
	policy := regexp.MustCompile("apiVersion: audit.k8s.io/v1\n[^`]*").Find(manual)
	testargocd.Run(t, testargocd.Options{ControllerManager: true, AuditPolicy: string(policy)}, func(t *testing.T, argo *testargocd.ArgoCD) {
		tellLoggedStories(t, argo)
		dir := t.TempDir()
		argo.Record(dir)
		checkLoggedStories(t, dir)
	})
}

func checkLoggedStories(t *testing.T, dir string) {
	unpacked, err := recording.UnpackFrom(os.DirFS(dir), t.TempDir())
	must(t, err)
	log, err := textfile.ReadFile(filepath.Join(dir, "audit.log.gz"))
	must(t, err)
	r := &recorded{Unpacked: unpacked, Origin: recording.Origin}
	for _, export := range testaudit.Exports() {
		got, want := whoIn(run(t, r.withLog(export.Wrap(log)))), map[string]string{}
		for app, story := range loggedStories {
			got[app], want[app] = strings.Join(slices.Sorted(strings.SplitSeq(got[app], "; ")), "; "), story.want
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", export.Name, diff)
		}
	}
}

func tellLoggedStories(t *testing.T, argo *testargocd.ArgoCD) {
	users := map[string]*testcluster.Cluster{}
	for _, name := range []string{"ann", "bob", scaler} {
		var err error
		users[name], err = argo.Cluster.As(name)
		must(t, err)
	}
	apps, first, second := slices.Sorted(maps.Keys(loggedStories)), testgit.Files{}, testgit.Files{}
	var healing, manual, synced []string
	for app, story := range loggedStories {
		first[app+"/web.yaml"], first[app+"/rest.yaml"] = loggedDeployment, loggedRest
		if story.release {
			second[app+"/web.yaml"] = strings.Replace(loggedDeployment, "web:1", "web:2", 1)
		}
		if story.syncs {
			synced = append(synced, app)
		}
		if strings.Contains(story.spec, "selfHeal") {
			healing = append(healing, app)
		} else {
			manual = append(manual, app)
		}
	}
	argo.Commit("Add the Applications", first)
	for _, app := range apps {
		argo.CreateApplication(app, loggedStories[app].spec)
	}
	argo.Sync(manual...)
	argo.Await("auto-sync", testargocd.Idle, healing...)
	for round := range 3 {
		// managedFields tells seconds apart, and nothing less.
		time.Sleep(2 * time.Second)
		for _, app := range apps {
			if deeds := loggedStories[app].deeds; round < len(deeds) {
				deeds[round](t, func(user string) *testcluster.Cluster { return users[user] }, app)
			}
		}
	}
	argo.Await("self-heal", func(app kube.Content) bool {
		healed := kube.Get(app, "status", "operationState", "operation", "sync", "autoHealAttemptsCount") != nil
		return healed && testargocd.Idle(app)
	}, healing...)
	argo.Commit("Release web:2", second)
	argo.Refresh(synced...)
	argo.Sync(synced...)
	argo.Refresh(apps...)
}
