package audit_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/audit"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/recording"
	"github.com/driftaudit/driftaudit/internal/testgit"
)

// preview goes through the stored inputs, as a replay does.
func preview(t *testing.T, options audit.Options, to string) *result.Upgrade {
	t.Helper()
	options.UpgradeTo = to
	return judge(t, gather(t, options)).Upgrade
}

func changedVerdicts(upgrade *result.Upgrade) map[result.ApplicationID]string {
	changed := map[result.ApplicationID]string{}
	for _, app := range upgrade.Applications {
		if app.WillSay != app.ArgoCDSays {
			changed[app.ID] = app.WillSay
		}
	}
	return changed
}

// effectsOn lists an Application's effects as "kind Kind/name path".
func effectsOn(upgrade *result.Upgrade, id result.ApplicationID) []string {
	var lines []string
	for _, app := range upgrade.Applications {
		for i := 0; app.ID == id && i < len(app.Effects); i++ {
			effect := app.Effects[i]
			lines = append(lines, strings.Join(strings.Fields(fmt.Sprint(effect.Kind, " ", nameOf(result.Finding{Resource: effect.Resource}), " ", effect.Path)), " "))
		}
	}
	return lines
}

// recordedVerdicts reads what Argo CD said of each Application, and what a real upgrade changed.
func recordedVerdicts(t *testing.T, r *recorded) (said, changed map[result.ApplicationID]string) {
	t.Helper()
	var expected struct {
		Cases []struct {
			Application result.ApplicationID
			ArgoCDSays  string
		}
		Upgrade struct {
			Changes map[result.ApplicationID]string
		}
	}
	text, err := os.ReadFile(r.Expected)
	must(t, err)
	must(t, json.Unmarshal(text, &expected))
	said = map[result.ApplicationID]string{}
	for _, story := range expected.Cases {
		said[story.Application] = story.ArgoCDSays
	}
	return said, expected.Upgrade.Changes
}

func TestThePreviewForeseesARealUpgrade(t *testing.T) {
	t.Parallel()
	r := openRecording(t, beforeUpgrade)
	upgrade := preview(t, r.options(), "3.6")
	if _, want := recordedVerdicts(t, r); !maps.Equal(changedVerdicts(upgrade), want) || upgrade.From != "3.4.3" || upgrade.To != "3.6.7" {
		t.Errorf("from %s to %s: %v, want %v", upgrade.From, upgrade.To, changedVerdicts(upgrade), want)
	}
	for id, want := range map[result.ApplicationID][]string{
		"argocd/mirrored":        {"hidden Deployment/mirrored spec.template.spec.containers[mirrored].image"},
		"argocd/noted-settings":  {"hidden ConfigMap/noted data.mode"},
		"argocd/traffic-split":   {"cleared Split/shop spec.backends[shop].weight"},
		"argocd/generated-rates": {"unwatched ConfigMap/rates"},
		"argocd/relabelled":      {"fails Deployment/relabelled"},
		"argocd/calm":            nil,
	} {
		if got := effectsOn(upgrade, id); !slices.Equal(got, want) {
			t.Errorf("%s: %q, want %q", id, got, want)
		}
	}
}

// The same stories were played on several releases and in several diff modes, so one recording tells what an upgrade
// makes of another.
func TestThePreviewGivesTheVerdictsOfAnotherRecording(t *testing.T) {
	t.Parallel()
	same := func(id result.ApplicationID) result.ApplicationID { return id }
	withDryRun := func(id result.ApplicationID) result.ApplicationID {
		if stem, serverSide := strings.CutSuffix(string(id), "-ssa"); serverSide {
			return result.ApplicationID(stem + "-ssd")
		}
		return ""
	}
	for _, test := range []struct {
		from, to, like string
		twin           func(result.ApplicationID) result.ApplicationID
		// played names the stories that went otherwise in the two recordings, so that no upgrade leads from one to the other.
		played string
	}{
		// Objects that only a label tracks are forgotten, and a sync that 2.14 spoilt is not made again.
		{recording.ArgoCD2, "3.5.1", recording.ArgoCD3, same, "old-tenant promotions cluster-dns"},
		{recording.ArgoCD3, "3.6.7", argoCD36, same, ""},
		// This one sets the tracking method, and on 2.14 some of its syncs failed or were spoilt.
		{shapes2, "3.5.1", shapes3, same, "copied copied-rep copied-ssa copied-ssd kept-selector kept-selector-ssa kept-selector-ssd hid-helm-ssd hid-image-ssd"},
		{shapes3, "3.6.7", shapes3, withDryRun, ""},
		{fieldReports, "3.6.7", fieldReports, withDryRun, ""},
	} {
		r := openRecording(t, test.from)
		options := r.options()
		options.UpgradeTo = test.to
		if test.like == test.from {
			options.Policy.Select.Applications = []string{"*-ssa"}
		}
		foreseen, _ := recordedVerdicts(t, r)
		today := maps.Clone(foreseen)
		maps.Copy(foreseen, changedVerdicts(run(t, options).Upgrade))
		said, _ := recordedVerdicts(t, openRecording(t, test.like))
		compared, changed := 0, 0
		for _, id := range slices.Sorted(maps.Keys(foreseen)) {
			want, name := said[test.twin(id)], strings.TrimPrefix(string(id), "argocd/")
			if want == "" || slices.Contains(strings.Fields(test.played), name) {
				continue
			}
			if compared++; want != today[id] {
				changed++
			}
			if foreseen[id] != want {
				t.Errorf("%s to %s: %s is %s and will be %s, want %s", test.from, test.to, id, today[id], foreseen[id], want)
			}
		}
		t.Logf("%s to %s: %d Applications, of which %d change", test.from, test.to, compared, changed)
	}
}

func chartOf(templates string) testgit.Files {
	return testgit.Files{"app/Chart.yaml": "{apiVersion: v2, name: shop, version: 1.0.0}", "app/templates/all.yaml": templates}
}

func TestWhatAnUpgradeDoesToAnApplication(t *testing.T) {
	const (
		heals  = "spec: {syncPolicy: {automated: {selfHeal: true, prune: true}}}"
		marked = "# +argocd:skip-file-rendering\n{apiVersion: v1, kind: ConfigMap, metadata: {name: old}}"
		byHelm = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\ndata:\n  helm: '{{ .Capabilities.HelmVersion.Version | trunc 2 }}'\n"
	)
	helm3 := "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {helm: v3}}"
	skipped := sketch{version: "3.0.6", applied: plainConfigMap + "\n---\n" + marked, files: testgit.Files{"app/web.yaml": plainConfigMap, "app/old.yaml": marked}}
	with := func(s sketch, application string) sketch { s.application = application; return s }
	for name, test := range map[string]struct {
		sketch
		to, willSay, mention string
		effects              []string
	}{
		"a file is skipped, and its object pruned": {
			with(skipped, heals), "3.1.9", "OutOfSync", "skip-file-rendering", []string{"rendered ConfigMap/old", "shown ConfigMap/old", "pruned ConfigMap/old"},
		},
		"without selfHeal it waits": {
			with(skipped, "spec: {syncPolicy: {automated: {prune: true}}}"), "3.1.9", "OutOfSync", "next commit", []string{"rendered ConfigMap/old", "shown ConfigMap/old"},
		},
		"a chart renders otherwise": {
			sketch{version: "3.1.9", applied: helm3, files: chartOf(byHelm), application: heals}, "3.6.7", "OutOfSync", "changes with Argo CD 3.5.0, where",
			[]string{"rendered ConfigMap/web data.helm", "shown ConfigMap/web data.helm", "synced ConfigMap/web data.helm"},
		},
		"the sync that starts also undoes a hidden edit": {
			sketch{
				version: "3.4.3", applied: strings.Replace(helm3, "v3", "v3, mode: safe", 1), files: chartOf(byHelm + "  mode: safe\n"), edit: writes("kubectl-edit", "fast", "data", "mode"),
				application: "spec: {syncPolicy: {automated: {selfHeal: true}}, ignoreDifferences: [{kind: ConfigMap, jsonPointers: [/data/mode]}]}",
			},
			"3.5.1", "OutOfSync", "sets it back",
			[]string{"rendered ConfigMap/web data.helm", "shown ConfigMap/web data.helm", "synced ConfigMap/web data.helm", "synced ConfigMap/web data.mode"},
		},
		"a random value is not the upgrade's doing": {
			sketch: sketch{version: "3.4.3", applied: helm3, verdict: "OutOfSync", files: chartOf(strings.Replace(byHelm, ".Capabilities.HelmVersion.Version | trunc 2", "randAlpha 20", 1))},
			to:     "3.6.7",
		},
		"a chart no longer renders": {
			sketch{version: "3.4.3", applied: helm3, files: chartOf(byHelm), application: `spec: {source: {helm: {releaseName: '{{ "shop" }}'}}}`},
			"3.4.19", "Unknown", "It will not render", []string{"fails"},
		},
		"a chart renders again": {
			sketch{
				version: "3.3.6", applied: helm3, files: chartOf(byHelm), verdict: "Unknown",
				application: "spec: {source: {helm: {valueFiles: ['Char*.yaml']}}}\nstatus: {conditions: [{type: ComparisonError, message: 'Failed to load target state: no such file'}]}",
			},
			"3.4.3", "Synced", "globs", []string{"cleared"},
		},
		"a setting that was never read is invalid": {
			sketch{version: "3.5.1", applied: plainConfigMap, settings: `resource.selectors: "[{selector: '=='}]"`}, "3.6.7", "Unknown", "resource.selectors", []string{"fails"},
		},
		"an annotation will hide future drift": {
			sketch{version: "3.5.1", applied: annotatedWith("jsonPointers: [/spec/replicas]")}, "3.6.7", "", "ignore-differences", []string{"unwatched Deployment/web /spec/replicas"},
		},
		"a rule by manager starts to backfire": {
			sketch{version: "3.5.1", applied: plainPool, edit: writes("pool-operator", 5, "spec", "size"), application: managersOfPool},
			"3.6.7", "OutOfSync", "turns into null", []string{"shown Pool/web spec.size"},
		},
		"the default tracking method forgets an object": {
			withStray(sketch{version: "2.14.21", applied: plainConfigMap}), "3.0.6", "Synced", "tracked by annotation", []string{"hidden ConfigMap/old"},
		},
		"a tracking method that is set stays": {
			sketch: withStray(sketch{version: "2.14.21", applied: plainConfigMap, settings: "application.resourceTrackingMethod: label"}), to: "3.0.6",
		},
		"a frozen Application": {
			with(skipped, "metadata: {annotations: {argocd.argoproj.io/skip-reconcile: 'true'}}"), "3.1.9", "", "will not change", []string{"rendered ConfigMap/old"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			upgrade := preview(t, test.options(t), test.to)
			text, err := json.Marshal(upgrade.Applications)
			must(t, err)
			effects := effectsOn(upgrade, sketched)
			if changedVerdicts(upgrade)[sketched] != test.willSay || !slices.Equal(effects, test.effects) || !strings.Contains(string(text), test.mention) {
				t.Errorf("want %q, %q and the words %q; got %q in %s", test.willSay, test.effects, test.mention, effects, text)
			}
		})
	}
}

// withStray leaves the Application OutOfSync for an object that Git has dropped.
func withStray(s sketch) sketch {
	s.others = `{apiVersion: v1, kind: ConfigMap, metadata: {name: old, namespace: shop, labels: {app.kubernetes.io/instance: shop},
  managedFields: [{manager: argocd-controller, operation: Update, fieldsType: FieldsV1, fieldsV1: {}}]}}`
	s.application = `status: {sync: {status: OutOfSync}, resources: [{kind: ConfigMap, namespace: shop, name: web, version: v1, status: Synced},
  {kind: ConfigMap, namespace: shop, name: old, version: v1, status: OutOfSync, requiresPruning: true}]}`
	return s
}

func TestAnUpgradeToTheSameReleaseChangesNothing(t *testing.T) {
	t.Parallel()
	for _, app := range preview(t, openRecording(t, beforeUpgrade).options(), "3.4.3").Applications {
		if app.WillSay != app.ArgoCDSays || len(app.Effects) > 0 {
			t.Errorf("%+v", app)
		}
	}
}

func TestAnUpgradeThatCannotBePreviewedIsABadOption(t *testing.T) {
	options := sketch{applied: plainConfigMap}.options(t)
	for _, test := range []struct{ installed, to, want string }{
		{"3.5.1", "3.4.3", "older than the installed"}, {"3.5.1", "9.0", "does not know Argo CD 9.0"},
		{"3.5.1", "latest", "not an Argo CD version"}, {"", "3.6.7", "--argocd-version"},
	} {
		options.ArgoCDVersion, options.UpgradeTo = test.installed, test.to
		if _, err := audit.Run(t.Context(), options); !errors.Is(err, audit.ErrBadOptions) || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s to %s: %v", test.installed, test.to, err)
		}
	}
}
