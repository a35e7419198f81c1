package audit_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/recording"
)

func places(locations []result.Location) []string {
	var lines []string
	for _, at := range locations {
		lines = append(lines, strings.TrimSpace(at.Resource.Kind+"/"+at.Resource.Name+" "+at.Path))
	}
	return lines
}

// propose tries one of the recording's objects, changed, and gives the outcome.
func propose(t *testing.T, kind, object string, change func(kube.Content)) *result.WhatIf {
	t.Helper()
	r := openRecording(t, recording.ArgoCD3)
	options := r.options()
	r.editOne(t, kind, object, func(content kube.Content) {
		change(content)
		options.WhatIf = writeJSON(t, content)
	})
	res := judge(t, gather(t, options))
	assertAlarms(t, res.Findings, alarms(auditOf(t, recording.ArgoCD3).Findings)...)
	return res.WhatIf
}

func assertPlaces(t *testing.T, what string, got []result.Location, want ...string) {
	t.Helper()
	if !slices.Equal(places(got), want) {
		t.Errorf("%s: %q, want %q", what, places(got), want)
	}
}

func TestWhatIfShowsThatNarrowingARuleScalesToOne(t *testing.T) {
	outcome := propose(t, "ConfigMap", "argocd-cm", func(settings kube.Content) {
		kube.Set(settings, "managedFieldsManagers: [kube-controller-manager]", "data", "resource.customizations.ignoreDifferences.apps_StatefulSet")
	})
	assertPlaces(t, "visible", outcome.Visible, "StatefulSet/metrics-generator spec.replicas", "StatefulSet/ingester spec.replicas")
	assertPlaces(t, "deleted", outcome.Deleted, "StatefulSet/ingester spec.replicas")
	assertPlaces(t, "hidden", outcome.Hidden)
}

func TestWhatIfShowsWhatANewRuleHidesAndWhatIsWrongWithIt(t *testing.T) {
	outcome := propose(t, "Application", "newsletter", func(app kube.Content) {
		kube.Set(app, []any{kube.Content{"group": "apps", "kind": "Deployment", "jsonPointers": []any{"/spec"}}}, "spec", "ignoreDifferences")
	})
	assertPlaces(t, "hidden", outcome.Hidden, "Deployment/newsletter spec.template.spec.containers[newsletter].image")
	if len(outcome.Problems) != 1 || !strings.Contains(outcome.Problems[0], "too broad") {
		t.Errorf("problems: %q", outcome.Problems)
	}
}

func TestWhatIfRendersAProposedSource(t *testing.T) {
	outcome := propose(t, "Application", "wiki", func(app kube.Content) {
		kube.Set(app, kube.Content{"exclude": "*"}, "spec", "source", "directory")
	})
	assertPlaces(t, "deleted", outcome.Deleted, "Deployment/wiki")
}

func TestWhatIfShowsThatDroppingTheOptionOverwrites(t *testing.T) {
	outcome := propose(t, "Application", "maps", func(app kube.Content) { delete(kube.Map(app, "spec"), "syncPolicy") })
	assertPlaces(t, "overwritten", outcome.Overwritten, "Deployment/maps spec.replicas")
}

func TestTheInventorySaysWhatEachRuleHides(t *testing.T) {
	want := map[string][]string{
		"argocd-cm:apps/StatefulSet":     {"StatefulSet/metrics-generator spec.replicas", "StatefulSet/ingester spec.replicas"},
		"argocd-cm:DaemonSet":            nil,
		"argocd/maps:*/*":                {"Deployment/maps spec.replicas"},
		"argocd/reviews:/ConfigMap":      nil,
		"argocd/billing:apps/Deployment": {"Deployment/billing spec.template.spec.containers[billing].image"},
	}
	for _, rule := range auditOf(t, recording.ArgoCD3).IgnoreRules {
		if hides, listed := want[rule.ID]; listed {
			assertPlaces(t, rule.ID, rule.Hides, hides...)
			if (rule.Matches == 0) != (rule.ID == "argocd-cm:DaemonSet") {
				t.Errorf("%s matches %d resources", rule.ID, rule.Matches)
			}
			delete(want, rule.ID)
		}
	}
	if len(want) > 0 {
		t.Errorf("not in the inventory: %v", want)
	}
}
