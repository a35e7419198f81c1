package audit_test

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/audit"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/recording"
)

func TestSelectorsExcludeWithAReason(t *testing.T) {
	r := openRecording(t, recording.ArgoCD3)
	for reason, selector := range map[string]audit.Selector{
		"name":      {Applications: []string{"argocd/wi*"}},
		"project":   {Projects: []string{"other"}},
		"namespace": {Namespaces: []string{"wiki"}},
		"cluster":   {Clusters: []string{"prod-*"}},
		"labels":    {Labels: "team=nobody"},
	} {
		options := r.options()
		options.Policy.Select = selector
		res := run(t, options)
		assertCoverage(t, res, "argocd/ledger", result.Excluded, reason)
		if len(res.Applications) != len(r.Cases) || len(findingsOf(res, "argocd/ledger")) > 0 {
			t.Errorf("by %s: %d Applications, and findings %q", reason, len(res.Applications), alarms(findingsOf(res, "argocd/ledger")))
		}
	}
}

func TestAnExcludedApplicationStillClaimsItsObjects(t *testing.T) {
	res := run(t, selecting(openRecording(t, recording.ArgoCD3), "shared-config", "app-of-apps"))
	owed{Check: []string{"shared-resource"}, AtLeast: result.Low, Mentions: []string{"shared-config-b"}}.assertPaid(t, findingsOf(res, "argocd/shared-config"))
	assertAlarms(t, findingsOf(res, "argocd/app-of-apps"))
}

func TestPolicyChangesSeveritiesAndTeams(t *testing.T) {
	options := selecting(openRecording(t, recording.ArgoCD3), "wiki", "video", "mesh-base", "nightly-backup")
	options.Policy.TeamLabel = "absent"
	options.Policy.Checks = map[string]audit.CheckPolicy{"leftover-field": {Disabled: true}, "rule-not-respected": {Severity: result.High}}
	options.Policy.Managers = []audit.ManagerPolicy{{Name: "istio*", Class: "operator", Paths: []string{"metadata.labels.istio.io/*"}}}
	options.Policy.SensitivePaths = []audit.SensitivePath{{Kind: "batch/CronJob", Path: "spec.suspend", Severity: result.Critical}}
	res := run(t, options)

	if len(findingsOf(res, "argocd/wiki")) > 0 || !slices.Equal(res.Run.DisabledChecks, []string{"leftover-field"}) {
		t.Errorf("a disabled check gave %q; disabled: %q", alarms(findingsOf(res, "argocd/wiki")), res.Run.DisabledChecks)
	}
	assertAlarms(t, findingsOf(res, "argocd/mesh-base"))
	for id, want := range map[result.ApplicationID]result.Severity{"argocd/video": result.High, "argocd/nightly-backup": result.Critical} {
		if finding := findingsOf(res, id)[0]; finding.Severity != want || finding.Team != "default" {
			t.Errorf("%s: %s for the team %s, want %s for default", id, finding.Severity, finding.Team, want)
		}
	}
}

func TestBadOptionsAreNamedBeforeAnythingIsRead(t *testing.T) {
	for want, options := range map[string]audit.Options{
		`no check "unmanaged"`:   {Policy: audit.Policy{Checks: map[string]audit.CheckPolicy{"unmanaged": {}}}},
		"managers[0]":            {Policy: audit.Policy{Managers: []audit.ManagerPolicy{{Name: "x", Class: "robot"}}}},
		"sensitivePaths[0]":      {Policy: audit.Policy{SensitivePaths: []audit.SensitivePath{{Path: "spec"}}}},
		"select.labels":          {Policy: audit.Policy{Select: audit.Selector{Labels: "a in ("}}},
		`"[a" is malformed`:      {Policy: audit.Policy{Select: audit.Selector{Projects: []string{"[a"}}}},
		"not an Argo CD version": {ArgoCDVersion: "latest"},
		"Kubernetes version":     {KubeVersion: "new"},
		"no shard 3 of 3":        {Shard: audit.Shard{Index: 3, Count: 3}},
		"not Secret s":           {WhatIf: writeJSON(t, kube.Content{"apiVersion": "v1", "kind": "Secret", "metadata": kube.Content{"name": "s"}})},
	} {
		options.Access.Snapshots = []string{filepath.Join(t.TempDir(), "absent")}
		if _, err := audit.Run(t.Context(), options); !errors.Is(err, audit.ErrBadOptions) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
