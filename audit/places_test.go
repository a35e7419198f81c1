package audit_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/audit"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/gitsource"
	"github.com/driftaudit/driftaudit/internal/testgit"
)

const ownersRecording = "testdata/owners"

func placeText(place result.Place) string {
	text := fmt.Sprintf("%s %s:%d %s", place.Kind, place.File, place.Line, place.Key)
	if place.Shared > 0 {
		text += fmt.Sprint(place.SharedWith)
	}
	return strings.TrimSpace(text)
}

func TestFindingsSayWhereTheyComeFromAndWhereTheirFixGoes(t *testing.T) {
	var got []string
	for _, f := range auditOf(t, ownersRecording).Findings {
		if f.Severity == result.Info {
			continue
		}
		first := f.Fix.Snippets[0]
		line := fmt.Sprintf("%s %s: %s", f.Application, f.Check, placeText(f.Places[0]))
		if first.Place != nil {
			line += fmt.Sprintf(", fixed in %s, tried %t +%d", first.Place.File, first.Tried, first.TriedOnOthers)
		}
		got = append(got, line)
	}
	want := []string{
		"argocd/basket controller-fight: manifest apps/basket/deployment-basket.yaml:27, fixed in apps/root/application-basket.yaml, tried true +0",
		"argocd/overlay controller-fight: manifest apps/layers/base/deployment.yaml:27 [argocd/staging]",
		"argocd/overlay dropped-field: patch apps/layers/prod/queue-patch.yaml:7, fixed in apps/layers/prod/queue-patch.yaml, tried true +0",
		"argocd/shop-eu controller-fight: values apps/shop/values.yaml:2 replicaCount[argocd/shop-us], fixed in apps/regions/applicationset-shop.yaml, tried true +1",
		"argocd/typo-in-values dropped-field: values apps/typo-in-values/values-prod.yaml:4 queue.retension, fixed in apps/typo-in-values/values-prod.yaml, tried true +0",
		"argocd/wallet parameter-override: manifest apps/root/application-wallet.yaml:6",
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func TestAParentReportsAnOverrideOnlyWhereItsChildIsLeftOut(t *testing.T) {
	assertAlarms(t, findingsOf(auditOf(t, ownersRecording), "argocd/root"))
	if found := alarms(findingsOf(run(t, selecting(openRecording(t, ownersRecording), "root")), "argocd/root")); len(found) != 1 {
		t.Errorf("findings: %v", found)
	}
}

// smallFleet is a repository and a dump with no verdicts, in which each Application deploys to a namespace of its name.
type smallFleet struct {
	files testgit.Files
	// sources and live are by Application: further keys of its source, and its objects, with NS for its namespace.
	sources, live map[string]string
}

func (f smallFleet) open(t *testing.T) (audit.Options, *testgit.Repository) {
	t.Helper()
	repository := testgit.Init(t, filepath.Join(t.TempDir(), "fleet.git"))
	repository.Commit("Add", f.files)
	var dump []string
	for name, source := range f.sources {
		dump = append(dump, strings.ReplaceAll(f.live[name], "NS", name), fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: Application,
  metadata: {name: %s, namespace: argocd}, spec: {project: default, destination: {name: in-cluster, namespace: %[1]s},
  source: {repoURL: "%sfleet.git", targetRevision: main, %s}}}`, name, origin, source))
	}
	snapshot := filepath.Join(t.TempDir(), "cluster.yaml")
	must(t, os.WriteFile(snapshot, []byte("---\n"+strings.Join(dump, "\n---\n")), 0o600))
	return audit.Options{
		Access: audit.Access{Snapshots: []string{snapshot}}, KubeVersion: "1.34.0",
		Git: gitsource.Options{RepoMap: []gitsource.Mapping{{Prefix: origin, Target: filepath.Dir(repository.Dir) + "/"}}},
	}, repository
}

const (
	smallChart  = "{apiVersion: v2, name: app, version: 1.0.0}"
	smallMap    = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: web\ndata:\n  mode: "
	smallListed = "resources:\n- web.yaml\n"
)

func liveMap(rest string) string {
	return "{apiVersion: v1, kind: ConfigMap, metadata: {namespace: NS, name: web}, " + rest + "}"
}

func TestAnEditIsNotOfferedWhereItWouldChangeAnotherApplication(t *testing.T) {
	options, _ := smallFleet{
		testgit.Files{"app/web.yaml": smallMap + "fast\n"}, map[string]string{"app": "path: app", "other": "path: app"},
		map[string]string{"app": liveMap("data: {mode: fast, extra: added}"), "other": liveMap("data: {mode: fast}")},
	}.open(t)
	findings := findingsOf(run(t, options), "argocd/app")
	offered := findings[slices.IndexFunc(findings, func(f result.Finding) bool { return f.Check == "unmanaged-field" })].Fix
	if len(offered.Snippets) != 1 || !offered.Snippets[0].Tried || !strings.Contains(offered.Text, "it would also change argocd/other") {
		t.Errorf("got %+v", offered)
	}
}

func TestAValueIsTracedToWhatSetsIt(t *testing.T) {
	base := testgit.Files{"base/kustomization.yaml": smallListed, "base/web.yaml": smallMap + "fast\n"}
	chart := testgit.Files{"app/Chart.yaml": smallChart, "app/templates/web.yaml": smallMap + "{{ .Values.tuning.level }}\n"}
	for name, c := range map[string]struct {
		shared, own  testgit.Files
		source, want string
	}{
		"the second document": {own: testgit.Files{"app/all.yaml": "# Nothing.\n---\n" + smallMap + "fast\n"}, want: "manifest app/all.yaml:8"},
		"a base":              {shared: base, own: testgit.Files{"app/kustomization.yaml": "resources: [../base]"}, want: "manifest base/web.yaml:6"},
		"a patch that repeats the base": {shared: base, want: "patch app/p.yaml:6", own: testgit.Files{
			"app/kustomization.yaml": "{resources: [../base], patches: [{path: p.yaml}]}", "app/p.yaml": smallMap + "fast\n",
		}},
		"an inline JSON patch": {shared: base, want: "patch app/kustomization.yaml:7", own: testgit.Files{
			"app/kustomization.yaml": "resources: [../base]\npatches:\n- target: {kind: ConfigMap}\n  patch: |\n    - op: add\n      path: /data/mode\n      value: safe\n",
		}},
		"the key that counts, of several with the value": {shared: chart, source: "helm: {valueFiles: [prod.yaml]}", want: "values app/prod.yaml:3 tuning.level", own: testgit.Files{
			"app/values.yaml": "tuning: {level: fast}", "app/prod.yaml": "mode: fast\ntuning:\n  level: fast\n",
		}},
		"a parameter": {shared: chart, source: "helm: {parameters: [{name: tuning.level, value: fast}]}", want: "application :0 helm.parameters[tuning.level]"},
		"a computed value": {want: "template app/templates/web.yaml:6", own: testgit.Files{
			"app/Chart.yaml": smallChart, "app/values.yaml": "mode: fast", "app/templates/web.yaml": smallMap + "{{ lower \"FAST\" }}\n",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			files := testgit.Files{}
			maps.Copy(files, c.shared)
			maps.Copy(files, c.own)
			options, _ := smallFleet{files, map[string]string{"app": "path: app, " + c.source}, map[string]string{"app": liveMap("data: {mode: other}")}}.open(t)
			var got []string
			for _, finding := range run(t, options).Findings {
				for _, place := range finding.Places {
					got = append(got, placeText(place))
				}
			}
			if !slices.Contains(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
