package audit_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/driftaudit/driftaudit/audit"
	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/gitsource"
	"github.com/driftaudit/driftaudit/gitsource/spec"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/recording"
)

// asPlugins has Argo CD's status say that a plugin renders each of the recording's plain folders, and gives those Applications.
func (r *recorded) asPlugins(t *testing.T) []kube.Content {
	t.Helper()
	applications := r.asPluginsOf(t, "Directory")
	if len(applications) < 10 {
		t.Fatalf("only %d Applications are plain folders", len(applications))
	}
	return applications
}

// asPluginsOf does so for the Applications that one tool renders with no options.
func (r *recorded) asPluginsOf(t *testing.T, tool string) (applications []kube.Content) {
	t.Helper()
	r.edit(t, func(key kube.Key, content kube.Content) bool {
		plain := kube.String(content, "status", "sourceType") == tool && kube.Get(content, "spec", "source", strings.ToLower(tool)) == nil
		if key.Kind == "Application" && key.Namespace == "argocd" && plain {
			kube.Set(content, "Plugin", "status", "sourceType")
			applications = append(applications, content)
		}
		return true
	})
	return applications
}

// serveRenders stands in for Argo CD's API. TestArgoCDsAPI asks the real one.
func serveRenders(t *testing.T, options gitsource.Options, applications []kube.Content) audit.ArgoCDAPI {
	t.Helper()
	git, err := gitsource.Open(options)
	must(t, err)
	routes := http.NewServeMux()
	for route, answer := range map[string]kube.Content{
		"/api/version": {"Version": "v3.5.1+abc"}, "/api/v1/session/userinfo": {"loggedIn": true}, "/api/v1/applications": {"items": applications},
	} {
		routes.HandleFunc(route, func(w http.ResponseWriter, _ *http.Request) { _ = json.NewEncoder(w).Encode(answer) })
	}
	for _, content := range applications {
		object, err := kube.NewObject(content)
		must(t, err)
		app, err := argocd.ParseApplication(object)
		must(t, err)
		routes.HandleFunc("/api/v1/applications/"+app.Metadata.Name+"/manifests", func(w http.ResponseWriter, r *http.Request) {
			rendering, err := git.Render(r.Context(), gitsource.Request{Sources: app.SpecSources(), Revisions: []string{r.FormValue("revision")}})
			if err != nil {
				http.Error(w, `{"message": "the plugin printed canary"}`, http.StatusInternalServerError)
				return
			}
			var manifests []string
			for _, manifest := range rendering.Manifests {
				manifests = append(manifests, hideSecretValues(manifest.JSON))
			}
			_ = json.NewEncoder(w).Encode(kube.Content{"manifests": manifests})
		})
	}
	server := httptest.NewServer(routes)
	t.Cleanup(func() { server.Close(); must(t, git.Close()) })
	return audit.ArgoCDAPI{Server: server.URL, Token: "made-up"}
}

func hideSecretValues(manifest []byte) string {
	content, _ := kube.Decode(manifest)
	if content["kind"] == "Secret" {
		for _, values := range []kube.Content{kube.Map(content, "data"), kube.Map(content, "stringData")} {
			for name := range values {
				values[name] = "++++++++"
			}
		}
		manifest, _ = json.Marshal(content)
	}
	return string(manifest)
}

func findingIDs(res *result.Result, app result.ApplicationID) (ids []string) {
	for _, finding := range findingsOf(res, app) {
		ids = append(ids, fmt.Sprint(finding.ID, " ", finding.Severity, " ", finding.Check, " ", nameOf(finding), " ", pointersOf(finding)))
	}
	return slices.Sorted(slices.Values(ids))
}

// assertSameAsPlugins audits a recording's plain folders as a plugin's, with every value masked, and wants the same findings.
func assertSameAsPlugins(t *testing.T, name string, mapped bool) {
	t.Helper()
	r := openRecording(t, name)
	applications, want := r.asPlugins(t), auditOf(t, name)
	options, renderer := r.options(), "Argo CD 3.5.1"
	if mapped {
		options.Git.Plugins, renderer = []gitsource.Plugin{{Renderer: "directory"}}, "Directory in place of a plugin"
	} else {
		options.Access.ArgoCDAPI = serveRenders(t, options.Git, applications)
	}
	res := run(t, options)
	for _, application := range applications {
		id := result.ApplicationID("argocd/" + kube.String(application, "metadata", "name"))
		if applicationOf(want, id).Coverage != result.Audited {
			continue
		}
		if !mapped && strings.Contains(applicationOf(res, id).Reason, "Argo CD's API hides a Secret's values") {
			assertNoNewAlarm(t, want, res, id)
			continue
		}
		assertCoverage(t, res, id, result.Audited, "")
		got := applicationOf(res, id).Sources[0].Renderer
		if diff := cmp.Diff(findingIDs(want, id), findingIDs(res, id)); diff != "" || got != renderer {
			t.Errorf("%s, %s, by %s:\n%s", name, id, got, diff)
		}
	}
}

func TestAPluginsApplicationHasTheSameFindings(t *testing.T) {
	t.Parallel()
	assertSameAsPlugins(t, recording.ArgoCD3, false)
}

// assertNoNewAlarm allows an audit that sees less to miss findings and fields, and not to invent any.
func assertNoNewAlarm(t *testing.T, truth, res *result.Result, id result.ApplicationID) {
	t.Helper()
	for _, finding := range findingsOf(res, id) {
		isReal := func(other result.Finding) bool {
			invented := func(pointer string) bool { return !slices.Contains(pointersOf(other), pointer) }
			return other.ID == finding.ID && !slices.ContainsFunc(pointersOf(finding), invented)
		}
		// These rest on Argo CD's status, or on who made an object, and hold whatever is rendered.
		holdsAnyway := slices.Contains([]string{"sync-failed", "comparison-error", "stale-status", "untracked-resource"}, finding.Check)
		if finding.Severity != result.Info && !holdsAnyway && !slices.ContainsFunc(findingsOf(truth, id), isReal) {
			t.Errorf("%s: %q is invented; there is only %q", id, alarms([]result.Finding{finding}), alarms(findingsOf(truth, id)))
		}
	}
}

// assertWrongMapping has the mapping render something else than the recording's Argo CD did, for each Application of a tool.
func assertWrongMapping(t *testing.T, name, tool string, mapping gitsource.Plugin) (mismatches int) {
	t.Helper()
	r := openRecording(t, name)
	var names []string
	for _, application := range r.asPluginsOf(t, tool) {
		names = append(names, kube.String(application, "metadata", "name"))
	}
	options := selecting(r, append(names, "none")...)
	options.Git.Plugins = []gitsource.Plugin{mapping}
	res := run(t, options)
	for _, application := range names {
		id := result.ApplicationID("argocd/" + application)
		assertNoNewAlarm(t, auditOf(t, name), res, id)
		if slices.ContainsFunc(findingsOf(res, id), func(f result.Finding) bool { return strings.Contains(f.Why, "in place of a plugin") }) {
			assertCoverage(t, res, id, result.Partial, "")
			mismatches++
		}
	}
	return mismatches
}

var (
	wrongKustomize = gitsource.Plugin{
		Renderer: "kustomize", BuildOptions: "--enable-helm", Kustomize: &spec.Kustomize{CommonAnnotations: map[string]string{"mapping": "wrong"}},
	}
	wrongDirectory = gitsource.Plugin{Renderer: "directory", Directory: &spec.Directory{Exclude: "*"}}
)

func TestAWrongMappingIsNoDrift(t *testing.T) {
	t.Parallel()
	if assertWrongMapping(t, recording.ArgoCD3, "Kustomize", wrongKustomize) == 0 || assertWrongMapping(t, recording.ArgoCD3, "Directory", wrongDirectory) == 0 {
		t.Error("nothing is a render-mismatch")
	}
}

func TestAPluginThatOnlyRunsKustomizeWithHelmIsAudited(t *testing.T) {
	t.Parallel()
	r := openRecording(t, recording.ArgoCD3)
	r.asPluginsOf(t, "Kustomize")
	options := selecting(r, "kustomize-helm")
	assertCoverage(t, run(t, options), "argocd/kustomize-helm", result.Partial, "plugin")
	options.Git.Plugins = []gitsource.Plugin{{Renderer: "kustomize", BuildOptions: "--enable-helm"}}
	assertCoverage(t, run(t, options), "argocd/kustomize-helm", result.Audited, "")
}

func TestWhatArgoCDCannotRenderEitherIsPartial(t *testing.T) {
	r := openRecording(t, recording.ArgoCD3)
	r.asPlugins(t)
	for want, change := range map[string]func(kube.Content){
		"is that another Argo CD?":                  func(app kube.Content) { kube.Set(app, "another", "metadata", "uid") },
		"no such Application":                       func(app kube.Content) { kube.Set(app, "other", "metadata", "name") },
		"only the sources that the Application has": func(app kube.Content) { kube.Set(app, "moved", "spec", "source", "path") },
		"may hold what the plugin printed":          nil,
	} {
		options := selecting(r, "ledger")
		r.editOne(t, "Application", "ledger", func(app kube.Content) {
			object, err := kube.NewObject(app)
			must(t, err)
			inAPI, git := object.Content(), options.Git
			if change != nil {
				change(inAPI)
			} else {
				git.RepoMap = []gitsource.Mapping{{Prefix: r.Origin, Target: t.TempDir()}}
			}
			options.Access.ArgoCDAPI = serveRenders(t, git, []kube.Content{inAPI})
		})
		res := run(t, options)
		if assertCoverage(t, res, "argocd/ledger", result.Partial, want); strings.Contains(fmt.Sprint(res.Gaps), "canary") {
			t.Errorf("the plugin's output is in %v", res.Gaps)
		}
	}
}

func TestASnapshotKeepsAPluginsValuesMasked(t *testing.T) {
	r := openRecording(t, recording.ArgoCD3)
	r.asPlugins(t)
	options, saved := selecting(r, "ledger"), strings.Builder{}
	must(t, audit.Snapshot(t.Context(), options, &saved))
	options.Git.Plugins, options.ShowPluginValues = []gitsource.Plugin{{Renderer: "directory"}}, []string{""}
	audited := func() *result.Result {
		options.Access = audit.Access{Snapshots: []string{"-"}, Stdin: strings.NewReader(saved.String())}
		return run(t, options)
	}
	if diff := cmp.Diff(findingIDs(auditOf(t, recording.ArgoCD3), "argocd/ledger"), findingIDs(audited(), "argocd/ledger")); diff != "" {
		t.Error(diff)
	}
	options.MaskKey = nil
	assertCoverage(t, audited(), "argocd/ledger", result.Partial, "give that key with --mask-key")
}
