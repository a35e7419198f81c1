//go:build conformance

package audit_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/driftaudit/driftaudit/audit"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/gitsource"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/testargocd"
	"github.com/driftaudit/driftaudit/internal/testgit"
)

const (
	injected = "plum4711canary"

	injectingPlugin = `apiVersion: argoproj.io/v1alpha1
kind: ConfigManagementPlugin
metadata: {name: vault}
spec:
  generate: {command: [sh, -c, "sed s/PLACEHOLDER/` + injected + `/g *.yaml"]}
`
	injectedWorkload = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web, annotations: {note: PLACEHOLDER}}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - name: web
          image: example.com/web:%s
          args: [--upstream=PLACEHOLDER]
          env: [{name: UPSTREAM, value: PLACEHOLDER}]
          ports: [{containerPort: 80}]
          resources: {limits: {cpu: "0.5"}}
          readinessProbe: {httpGet: {port: 80}}
---
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}]}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {upstream: PLACEHOLDER, mode: strict}}
`
	byPlugin = `spec:
  source: {plugin: {name: vault}}
  ignoreDifferences:
    - {group: apps, kind: Deployment, jqPathExpressions: ['.spec.template.spec.containers[] | select(.name == "web") | .image']}
    - {kind: ConfigMap, jsonPointers: [/data/upstream]}
`
	twoSources = `spec:
  source: null
  sources:
    - {repoURL: "` + testargocd.RepoURL + `", path: both, targetRevision: main, plugin: {name: vault}}
    - {repoURL: "` + testargocd.RepoURL + `", path: plain, targetRevision: main}
  ignoreDifferences: [{group: apps, kind: Deployment, jsonPointers: [/spec/template/spec/containers/0/image]}]
`
	excludedKinds = `[{apiGroups: [""], kinds: [LimitRange]}]`
)

// estate is a real Argo CD in which a plugin's release was swallowed, and people have edited what it deployed.
type estate struct {
	*testargocd.ArgoCD
	release string
}

func newEstate(argo *testargocd.ArgoCD) estate {
	first := fmt.Sprintf(injectedWorkload, "1.0")
	argo.Commit("Start", testgit.Files{
		"shop/all.yaml": first, "both/all.yaml": first, "stuck/all.yaml": first,
		"base/all.yaml": first, "based/all.yaml": testgit.Link("../base/all.yaml"),
		"keys/all.yaml":  `{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: PLACEHOLDER, spare: ""}}`,
		"plain/all.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: plain}, data: {colour: red}}",
		"limits/all.yaml": "{apiVersion: v1, kind: LimitRange, metadata: {name: limits}, spec: {limits: []}}\n---\n" +
			"{apiVersion: v1, kind: ConfigMap, metadata: {name: limits}}",
	})
	changes := map[string]string{
		"shop": byPlugin, "stuck": byPlugin, "based": byPlugin, "keys": "spec: {source: {plugin: {name: vault}}}", "both": twoSources, "plain": "", "limits": "",
	}
	var names []string
	for name, change := range changes {
		argo.CreateApplication(name, change)
		names = append(names, name)
	}
	argo.Sync(names...)
	second := fmt.Sprintf(injectedWorkload, "2.0")
	e := estate{argo, argo.Commit("Release 2.0", testgit.Files{"shop/all.yaml": second, "both/all.yaml": second, "base/all.yaml": second})}
	argo.Commit("Add notes", testgit.Files{"notes.md": "Nothing that is rendered."})

	edit := func(kind, namespace, name, patch string) {
		argo.Edit(kube.Key{Group: map[string]string{"Deployment": "apps"}[kind], Kind: kind, Namespace: namespace, Name: name}, "kubectl-edit", patch)
	}
	edit("Deployment", "shop", "web", "spec: {template: {spec: {hostPID: true}}}")
	edit("ConfigMap", "shop", "web", "data: {upstream: edited-"+injected+"}")
	edit("ConfigMap", "stuck", "web", "data: {mode: lax}")
	edit("ConfigMap", "plain", "plain", "data: {colour: blue}")
	argo.Refresh(names...)
	return e
}

func (e estate) direct() audit.Options {
	return audit.Options{
		Access:  audit.Access{Kubeconfig: e.Kubeconfig, ArgoCDAPI: audit.ArgoCDAPI{Server: testargocd.ServerURL, Token: e.Token}},
		MaskKey: []byte("the same key for each run of a test"),
	}
}

func (e estate) hosted() audit.Options {
	options := e.direct()
	options.Access.ArgoCDAPI.Hosted, options.Access.ClusterContexts = true, map[string]string{"in-cluster": "in-cluster"}
	return options
}

func TestArgoCDsAPI(t *testing.T) {
	options := testargocd.Options{Server: true, Plugin: injectingPlugin, AuditPolicy: testargocd.AuditWrites, Settings: map[string]string{
		"resource.customizations.ignoreDifferences.ConfigMap": "jsonPointers: [/data/colour]", "resource.exclusions": excludedKinds,
	}}
	testargocd.Run(t, options, func(t *testing.T, argo *testargocd.ArgoCD) {
		e := newEstate(argo)
		before := e.settledWrites(t)
		t.Run("renders by Argo CD", e.testRenders)
		t.Run("no access to Git", e.testWithoutGit)
		t.Run("no injected value is kept", e.testSecrecy)
		t.Run("hosted", e.testHosted)
		t.Run("a wrong mapping", e.testWrongMapping)
		t.Run("a wrong token", e.testWrongToken)
		if during := e.settledWrites(t)[len(before):]; len(during) > 0 || len(before) == 0 {
			t.Errorf("%d writes came before the audits, and these during them:\n%s", len(before), strings.Join(during, "\n"))
		}
	})
}

// settledWrites waits for the controller to fall silent, as it answers a change some time after it was made.
func (e estate) settledWrites(t *testing.T) []string {
	t.Helper()
	for {
		writes := e.writes(t)
		if time.Sleep(2 * time.Second); len(e.writes(t)) == len(writes) {
			return writes
		}
	}
}

// writes lists the audit log, but for the API server's own writes.
func (e estate) writes(t *testing.T) []string {
	t.Helper()
	text, err := os.ReadFile(e.AuditLog)
	must(t, err)
	var writes []string
	for line := range bytes.Lines(text) {
		event, err := kube.Decode(line)
		must(t, err)
		if user := kube.String(event, "user", "username"); user != "system:apiserver" {
			writes = append(writes, fmt.Sprintf("%s %s %s %s %.500s",
				event["requestReceivedTimestamp"], user, event["verb"], event["requestURI"], fmt.Sprint(event["requestObject"])))
		}
	}
	return writes
}

const swallowedImage = "ignored-git-change Deployment/web /spec/template/spec/containers/0/image"

func assertShopIsExplained(t *testing.T, res *result.Result) {
	t.Helper()
	assertCoverage(t, res, "argocd/shop", result.Audited, "")
	assertAlarms(t, findingsOf(res, "argocd/shop"),
		swallowedImage, "unmanaged-field Deployment/web /spec/template/spec/hostPID", "ignored-cluster-change ConfigMap/web /data/upstream")
	assertCoverage(t, res, "argocd/both", result.Audited, "")
	assertAlarms(t, findingsOf(res, "argocd/both"), swallowedImage)
	assertAlarms(t, findingsOf(res, "argocd/based"), swallowedImage)
}

func (e estate) testRenders(t *testing.T) {
	res := run(t, e.direct())
	assertShopIsExplained(t, res)
	if source := applicationOf(res, "argocd/shop").Sources[0]; source.Renderer != "Argo CD "+e.Version || source.Revision != strings.TrimSpace(e.Git.Git("rev-parse", "main")) {
		t.Errorf("the source is %+v", source)
	}
	for _, finding := range res.Findings {
		// The release of "based" was made outside its folder, so any of several commits may be the one.
		blamesRightly := finding.Commit == nil
		if finding.Application != "argocd/based" {
			blamesRightly = finding.Commit != nil && finding.Commit.SHA == e.release
		}
		if finding.Check == "ignored-git-change" && !blamesRightly {
			t.Errorf("%s blames %+v", finding.Application, finding.Commit)
		}
	}
	assertCoverage(t, res, "argocd/keys", result.Partial, "Argo CD's API hides")
	assertAlarms(t, findingsOf(res, "argocd/keys"))
}

func (e estate) testWithoutGit(t *testing.T) {
	options := e.direct()
	options.Git.RepoMap = []gitsource.Mapping{{Prefix: testargocd.RepoURL, Target: filepath.Join(t.TempDir(), "absent")}}
	res := run(t, options)
	assertShopIsExplained(t, res)
	assertCoverage(t, res, "argocd/plain", result.Audited, "")
	assertAlarms(t, findingsOf(res, "argocd/plain"), "ignored-cluster-change ConfigMap/plain /data/colour")
}

func (e estate) testSecrecy(t *testing.T) {
	kept := func(options audit.Options) string {
		var inputsFile, all bytes.Buffer
		inputs, err := audit.Gather(t.Context(), options)
		must(t, err)
		res, err := inputs.Judge()
		must(t, err)
		must(t, inputs.Write(&inputsFile))
		unpacked, err := gzip.NewReader(&inputsFile)
		must(t, err)
		_, err = io.Copy(&all, unpacked)
		must(t, err)
		must(t, json.NewEncoder(&all).Encode(res))
		must(t, audit.Snapshot(t.Context(), options, &all))
		return all.String()
	}
	withoutAPI, shown := e.direct(), e.direct()
	withoutAPI.Access.ArgoCDAPI, shown.ShowPluginValues = audit.ArgoCDAPI{}, []string{"vault"}
	for name, options := range map[string]audit.Options{"direct": e.direct(), "hosted": e.hosted(), "with no API": withoutAPI} {
		if text := kept(options); strings.Contains(text, injected) || strings.Contains(text, e.Token) {
			t.Errorf("%s: the injected value or the token is in the result, the inputs or the snapshot", name)
		}
	}
	if !strings.Contains(kept(shown), injected) {
		t.Error("showValues shows nothing")
	}
}

func (e estate) testHosted(t *testing.T) {
	describe := func(res *result.Result, but result.ApplicationID) (lines []string) {
		for _, finding := range res.Findings {
			if finding.Application != but {
				lines = append(lines, fmt.Sprint(finding.ID, finding.Application, finding.Severity, finding.Summary, finding.Why))
			}
		}
		for _, app := range res.Applications {
			if app.ID != but {
				lines = append(lines, fmt.Sprint(app))
			}
		}
		return append(lines, res.Run.ArgoCD.Version, res.Run.ArgoCD.TrackingMethod)
	}
	namesExclusions := func(warning string) bool { return strings.Contains(warning, "resource.exclusions") }
	direct, options := run(t, e.direct()), e.hosted()
	res := run(t, options)
	if diff := cmp.Diff(describe(direct, "argocd/limits"), describe(res, "argocd/limits")); diff != "" || len(res.Warnings) != 1 || !namesExclusions(res.Warnings[0]) {
		t.Errorf("warnings %q, and beside the excluded kind:\n%s", res.Warnings, diff)
	}
	assertAlarms(t, findingsOf(res, "argocd/limits"))

	options.Access.ArgoCDAPI.Settings = map[string]string{"resource.exclusions": excludedKinds}
	res = run(t, options)
	if diff := cmp.Diff(describe(direct, "none"), describe(res, "none")); diff != "" || slices.ContainsFunc(res.Warnings, namesExclusions) {
		t.Errorf("with the setting given, warnings %q, and:\n%s", res.Warnings, diff)
	}

	options.Access.ClusterContexts = nil
	assertCoverage(t, run(t, options), "argocd/shop", result.Failed, "no entry in clusterContexts")
}

func (e estate) testWrongMapping(t *testing.T) {
	options := e.direct()
	options.Git.Plugins = []gitsource.Plugin{{Name: "vault", Renderer: "directory"}}
	res, truth := run(t, options), run(t, e.direct())
	for _, id := range []result.ApplicationID{"argocd/shop", "argocd/stuck", "argocd/keys"} {
		assertCoverage(t, res, id, result.Partial, "")
		if !slices.ContainsFunc(findingsOf(res, id), func(f result.Finding) bool { return f.Check == "render-mismatch" }) {
			t.Errorf("%s has no render-mismatch", id)
		}
		assertNoNewAlarm(t, truth, res, id)
	}
}

func (e estate) testWrongToken(t *testing.T) {
	for _, options := range []audit.Options{e.direct(), e.hosted()} {
		options.Access.ArgoCDAPI.Token += "x"
		if _, err := audit.Run(t.Context(), options); err == nil || !strings.Contains(err.Error(), "does not accept the token") {
			t.Error(err)
		}
	}
}

func TestEveryRecordingHasTheSameFindingsAsAPlugins(t *testing.T) {
	for _, name := range recordings {
		assertSameAsPlugins(t, name, false)
		assertSameAsPlugins(t, name, true)
		assertWrongMapping(t, name, "Kustomize", wrongKustomize)
		assertWrongMapping(t, name, "Directory", wrongDirectory)
	}
}
