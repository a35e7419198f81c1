package audit_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/audit"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/recording"
	"github.com/driftaudit/driftaudit/internal/testgit"
)

// gitAm applies patches to main of a bare repository with the real git, and gives the clone in which it did.
func gitAm(t *testing.T, bare string, patches ...audit.Patch) (git func(...string) string) {
	t.Helper()
	tool, clone := testgit.Init(t, t.TempDir()), t.TempDir()
	tool.Git("clone", "--quiet", bare, clone)
	git = func(args ...string) string { return tool.Git(append([]string{"-C", clone}, args...)...) }
	for _, patch := range patches {
		file := filepath.Join(t.TempDir(), "fix.patch")
		must(t, os.WriteFile(file, patch.Mbox(), 0o600))
		git("am", "--3way", file)
	}
	git("push", "--quiet", "origin", "HEAD:main")
	return git
}

func TestAdoptingEndsEveryFindingThatGitCanSettle(t *testing.T) {
	r, wanted := openRecording(t, recording.ArgoCD3), audit.PatchOptions{Adopt: true}
	var applications []string
	for _, f := range auditOf(t, recording.ArgoCD3).Findings {
		settled := slices.Contains([]string{"unmanaged-field", "server-default", "equivalent-value", "dropped-field"}, f.Check)
		if settled && f.Severity != result.Info && f.Resource.Kind != "Secret" {
			wanted.Findings, applications = append(wanted.Findings, f.ID), append(applications, string(f.Application))
		}
	}
	patches, unpatched, err := audit.MakePatches(t.Context(), selecting(r, applications...), wanted)
	must(t, err)
	for _, left := range unpatched {
		t.Errorf("%s has no patch: %s", left.Finding.Application, left.Reason)
	}
	head := gitAm(t, r.Sources+"fleet.git", patches...)("rev-parse", "HEAD")
	r.edit(t, func(key kube.Key, content kube.Content) bool {
		if key.Kind == "Application" {
			kube.Set(content, head, "status", "sync", "revision")
			delete(kube.Map(content, "status"), "resources")
		}
		return true
	})
	for _, f := range run(t, selecting(r, applications...)).Findings {
		if f.Resource != nil && slices.ContainsFunc(patches, func(p audit.Patch) bool { return *p.Finding.Resource == *f.Resource }) && f.Severity != result.Info {
			t.Errorf("%s still has %s: %s", f.Application, f.Check, f.Summary)
		}
	}
	t.Logf("%d of %d findings were patched", len(patches), len(wanted.Findings))
}

func changedLines(git func(...string) string, commits int) string {
	var lines []string
	for line := range strings.Lines(git("diff", "--unified=0", fmt.Sprint("HEAD~", commits)) + "\n") {
		if (line[0] == '+' || line[0] == '-') && !strings.HasPrefix(line, "--- ") {
			lines = append(lines, strings.TrimPrefix(line, "+++ b/"))
		}
	}
	return strings.Join(lines, "")
}

func TestWithNoIDOnlyWhatChangesNoClusterIsPatched(t *testing.T) {
	r := openRecording(t, ownersRecording)
	patches, unpatched, err := audit.MakePatches(t.Context(), r.options(), audit.PatchOptions{Adopt: true})
	must(t, err)
	const harmless = "apps/layers/prod/queue-patch.yaml\n-  retension: 30d\napps/typo-in-values/values-prod.yaml\n-  retension: 7d  # a week\n"
	if got := changedLines(gitAm(t, r.Sources+"fleet.git", patches...), len(patches)); got != harmless {
		t.Errorf("got\n%s", got)
	}

	fight := unpatched[slices.IndexFunc(unpatched, func(u audit.Unpatched) bool { return u.Finding.Application == "argocd/shop-eu" })]
	if !strings.Contains(fight.Reason, "--finding "+fight.Finding.ID) {
		t.Errorf("the reason is %q", fight.Reason)
	}
	patches, _, err = audit.MakePatches(t.Context(), r.options(), audit.PatchOptions{Findings: []string{fight.Finding.ID}})
	must(t, err)
	const rule = `apps/regions/applicationset-shop.yaml
+        syncOptions:
+        - RespectIgnoreDifferences=true
+      ignoreDifferences:
+      - group: apps
+        kind: Deployment
+        name: shop-eu
+        jsonPointers:
+        - /spec/replicas
`
	if got := changedLines(gitAm(t, r.Sources+"fleet.git", patches...), 1); got != rule {
		t.Errorf("got\n%s", got)
	}

	if _, _, err = audit.MakePatches(t.Context(), r.options(), audit.PatchOptions{Findings: []string{"0000"}}); !errors.Is(err, audit.ErrBadOptions) {
		t.Errorf("an unknown ID gives %v", err)
	}
}

func TestAHandEditIsAdoptedWhereItHarmsNobody(t *testing.T) {
	const (
		edited   = "data: {mode: fast, extra: added}"
		login    = "---\napiVersion: v1\nkind: Secret\nstringData: {key: made-up-for-this-test}\nmetadata: {name: login}\n"
		template = smallMap + "fast\n  {{- range $key, $value := .Values.extraData }}\n  {{ $key }}: {{ $value }}\n  {{- end }}\n"
	)
	plain := testgit.Files{"app/web.yaml": smallMap + "fast\n"}
	for name, c := range map[string]struct {
		files             testgit.Files
		source, other     string
		live              string
		selected          []string
		want, wantRefusal string
	}{
		"a file from Windows": {
			files: testgit.Files{"app/web.yaml": strings.ReplaceAll(smallMap+"fast\n", "\n", "\r\n")}, want: "app/web.yaml\n+  extra: added\n",
		},
		"next to a Secret": {files: testgit.Files{"app/web.yaml": smallMap + "fast\n" + strings.Replace(login, "apiVersion: v1\n", "", 1) + "apiVersion: v1\n"}, want: "app/web.yaml\n+  extra: added\n"},
		"an overlay, not its base": {
			files: testgit.Files{"base/kustomization.yaml": smallListed, "base/web.yaml": smallMap + "fast\n", "app/kustomization.yaml": "resources:\n- ../base\n"},
			other: "path: base",
			want:  "app/kustomization.yaml\n+patches:\n+- patch: |-\n+    apiVersion: v1\n+    kind: ConfigMap\n+    metadata:\n+      name: web\n+    data:\n+      extra: added\n",
		},
		"the values that a chart leaves empty": {
			files:  testgit.Files{"app/Chart.yaml": smallChart, "app/values.yaml": "extraData: {}\n", "app/prod.yaml": "# Production.\nsize: 1\n", "app/templates/web.yaml": template},
			source: "helm: {valueFiles: [prod.yaml]}", other: "path: app", want: "app/prod.yaml\n+extraData:\n+  extra: added\n",
		},
		"a template with no key for it": {
			files: testgit.Files{"app/Chart.yaml": smallChart, "app/templates/web.yaml": smallMap + "{{ \"fast\" }}\n"}, want: "app/templates/web.yaml\n+  extra: added\n",
		},
		"a shared file":                   {files: plain, other: "path: app", wantRefusal: "argocd/other also reads app/web.yaml, and there the next sync would change"},
		"a file shared with one left out": {files: plain, other: "path: app", selected: []string{"app"}, wantRefusal: "was not audited"},
		"a credential":                    {files: plain, live: "data: {mode: fast, password: made-up-for-this-test}", wantRefusal: "masked"},
	} {
		t.Run(name, func(t *testing.T) {
			fleet := smallFleet{c.files, map[string]string{"app": "path: app, " + c.source}, map[string]string{"app": liveMap(edited)}}
			if c.live != "" {
				fleet.live["app"] = liveMap(c.live)
			}
			if c.other != "" {
				fleet.sources["other"], fleet.live["other"] = c.other, liveMap("data: {mode: fast}")
			}
			options, repository := fleet.open(t)
			options.Policy.Select.Applications = c.selected
			findings := run(t, options).Findings
			finding := findings[slices.IndexFunc(findings, func(f result.Finding) bool { return f.Check == "unmanaged-field" })]
			patches, unpatched, err := audit.MakePatches(t.Context(), options, audit.PatchOptions{Findings: []string{finding.ID}, Adopt: true})
			must(t, err)
			switch {
			case len(unpatched) > 0 && (c.wantRefusal == "" || !strings.Contains(unpatched[0].Reason, c.wantRefusal)):
				t.Fatalf("no patch: %s", unpatched[0].Reason)
			case len(unpatched) > 0:
				return
			case strings.Contains(string(patches[0].Mbox()), "made-up"):
				t.Errorf("a secret shows:\n%s", patches[0].Mbox())
			}
			git := gitAm(t, repository.Dir, patches...)
			if got := changedLines(git, 1); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
			if file := patches[0].Files[0]; git("show", "HEAD:"+file.Path) != strings.TrimSpace(string(file.After)) {
				t.Errorf("git am gave another file than %q", file.After)
			}
		})
	}
}
