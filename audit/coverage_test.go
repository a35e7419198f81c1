package audit_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/audit"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/recording"
)

func assertCoverage(t *testing.T, res *result.Result, id result.ApplicationID, coverage result.Coverage, reason string) {
	t.Helper()
	app := applicationOf(res, id)
	hasGap := slices.ContainsFunc(res.Gaps, func(gap result.Gap) bool { return gap.Application == id })
	if app.Coverage != coverage || !strings.Contains(app.Reason, reason) || hasGap != (coverage == result.Partial || coverage == result.Failed) {
		t.Errorf("%s is %s (%s), with a gap: %t; want %s (%s)", id, app.Coverage, app.Reason, hasGap, coverage, reason)
	}
}

func TestWithoutGitHandEditsAreStillFound(t *testing.T) {
	r := openRecording(t, recording.ArgoCD3)
	options := r.options()
	options.NoGit = true
	res := run(t, options)
	for _, story := range r.Cases {
		assertCoverage(t, res, story.Application, result.Partial, "--no-git")
		for _, due := range story.Owed {
			if due.Check[0] == "unmanaged-field" || due.Check[0] == "ignored-cluster-change" {
				due.assertPaid(t, findingsOf(res, story.Application))
			}
		}
		if len(story.Owed)+len(story.Allowed) == 0 {
			assertAlarms(t, findingsOf(res, story.Application))
		}
	}
}

func TestARepositoryThatIsDownAndAPluginArePartial(t *testing.T) {
	r := openRecording(t, recording.ArgoCD3)
	r.editOne(t, "Application", "ledger", func(app kube.Content) { kube.Set(app, "Plugin", "status", "sourceType") })
	res := run(t, selecting(r, "ledger"))
	assertCoverage(t, res, "argocd/ledger", result.Partial, "plugin")
	assertAlarms(t, findingsOf(res, "argocd/ledger"), alarms(findingsOf(auditOf(t, recording.ArgoCD3), "argocd/ledger"))...)

	must(t, os.RemoveAll(filepath.Join(r.Sources, "fleet.git")))
	res = run(t, selecting(r, "orders"))
	assertCoverage(t, res, "argocd/orders", result.Partial, "last applied")
	assertAlarms(t, findingsOf(res, "argocd/orders"), "unmanaged-field Deployment/orders /spec/template/spec/containers/0")
}

func TestAKindThatTheDumpLacksIsAGapAndNotMissing(t *testing.T) {
	r := openRecording(t, recording.ArgoCD3)
	r.edit(t, func(key kube.Key, _ kube.Content) bool { return key.Kind != "Secret" })
	res := run(t, selecting(r, "mailer", "wiki"))
	assertCoverage(t, res, "argocd/mailer", result.Partial, "no secrets")
	assertCoverage(t, res, "argocd/wiki", result.Audited, "")
	assertAlarms(t, findingsOf(res, "argocd/mailer"))
}

func TestAnotherClusterIsNeverComparedWithTheDump(t *testing.T) {
	r := openRecording(t, recording.ArgoCD3)
	r.editOne(t, "Application", "ledger", func(app kube.Content) { kube.Set(app, "https://prod.example.com", "spec", "destination", "server") })
	res := run(t, selecting(r, "ledger"))
	assertCoverage(t, res, "argocd/ledger", result.Failed, "prod.example.com")
	assertAlarms(t, findingsOf(res, "argocd/ledger"))
}

func TestAnotherAPIVersionInTheDumpIsComparedInPart(t *testing.T) {
	r := openRecording(t, recording.ArgoCD3)
	r.editOne(t, "HorizontalPodAutoscaler", "web", func(scaler kube.Content) {
		scaler["apiVersion"] = "autoscaling/v1"
		delete(kube.Map(scaler, "spec"), "metrics")
		kube.Set(scaler, int64(55), "spec", "targetCPUUtilizationPercentage")
		kube.Set(scaler, "yes", "metadata", "labels", "debug")
	})
	res := run(t, selecting(r, "all-kinds-client"))
	assertCoverage(t, res, "argocd/all-kinds-client", result.Partial, "read at v1")
	assertAlarms(t, findingsOf(res, "argocd/all-kinds-client"), "unmanaged-field HorizontalPodAutoscaler/web /metadata/labels/debug")
}

func TestAMaskedSnapshotNeedsItsKeyForValuesAndNotForNames(t *testing.T) {
	options := selecting(openRecording(t, recording.ArgoCD3), "ledger")
	var saved bytes.Buffer
	must(t, audit.Snapshot(t.Context(), options, &saved))
	for key, coverage := range map[string]result.Coverage{string(options.MaskKey): result.Audited, "another key, as long as the first": result.Partial} {
		options.MaskKey, options.Access = []byte(key), audit.Access{Snapshots: []string{"-"}, Stdin: bytes.NewReader(saved.Bytes())}
		res := run(t, options)
		assertCoverage(t, res, "argocd/ledger", coverage, "")
		assertAlarms(t, findingsOf(res, "argocd/ledger"), alarms(findingsOf(auditOf(t, recording.ArgoCD3), "argocd/ledger"))...)
	}
}

func TestAnApplicationThatDoesNotParseFailsAlone(t *testing.T) {
	r := openRecording(t, recording.ArgoCD3)
	r.editOne(t, "Application", "ledger", func(app kube.Content) { kube.Set(app, "yes", "spec", "syncPolicy", "automated") })
	res := run(t, selecting(r, "ledger", "wiki"))
	assertCoverage(t, res, "argocd/ledger", result.Failed, "automated")
	assertCoverage(t, res, "argocd/wiki", result.Audited, "")
}

func TestARunThatIsStoppedCallsNothingAudited(t *testing.T) {
	ctx, stop := context.WithCancelCause(t.Context())
	defer stop(nil)
	options := openRecording(t, recording.ArgoCD3).options()
	options.Progress = func(stage string, done, _ int) {
		if stage == "rendering" && done == 1 {
			stop(errors.New("out of time"))
		}
	}
	res, err := audit.Run(ctx, options)
	must(t, err)
	if res.Run.Incomplete != "out of time" {
		t.Errorf("incomplete: %q", res.Run.Incomplete)
	}
	assertCoverage(t, res, "team-blue/storefront", result.Failed, "stopped")
	for _, finding := range res.Findings {
		if finding.Application != "" && !slices.ContainsFunc(auditOf(t, recording.ArgoCD3).Findings, func(f result.Finding) bool { return f.ID == finding.ID }) {
			t.Errorf("stopping invented %s", finding.Summary)
		}
	}
}

func TestWithoutCRDsTheirDefaultsRaiseNoAlarm(t *testing.T) {
	r := openRecording(t, recording.ArgoCD3)
	r.edit(t, func(key kube.Key, _ kube.Content) bool { return key.Kind != "CustomResourceDefinition" })
	res := run(t, selecting(r, "all-kinds-*", "events-bus"))
	assertAlarms(t, slices.Concat(findingsOf(res, "argocd/all-kinds-client"), findingsOf(res, "argocd/all-kinds-server")))
	assertAlarms(t, findingsOf(res, "argocd/events-bus"), "unmanaged-field Queue/events /spec/retention")
}
