package audit_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/testgit"
)

const settingsManifest = `{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {mode: %s}}`

func (w *world) application() kube.Key {
	return kube.Key{Group: "argoproj.io", Kind: "Application", Namespace: w.name + "-argocd", Name: w.name}
}

func (w *world) setStatus(status string) {
	w.t.Helper()
	must(w.t, w.cluster.Patch(w.t.Context(), w.application(), "argocd-application-controller", "{status: "+status+"}"))
}

func (w *world) head() string { return strings.TrimSpace(w.repository.Git("rev-parse", "main")) }

func TestAFreshPushInventsNothingAndALongMissedOneIsStale(t *testing.T) {
	w := newWorld(t, "heads", false)
	w.deploy(fmt.Sprintf(settingsManifest, "a"))
	compared := func(age time.Duration) {
		w.setStatus(fmt.Sprintf(`{reconciledAt: %q, resources: [{version: v1, kind: ConfigMap, namespace: heads, name: settings, status: Synced}]}`,
			time.Now().Add(-age).UTC().Format(time.RFC3339)))
	}
	w.setStatus(fmt.Sprintf(`{sync: {status: Synced, revision: %q}}`, w.head()))
	w.repository.Commit("Change the mode", testgit.Files{"app/all.yaml": fmt.Sprintf(settingsManifest, "b")})

	compared(time.Minute)
	assertAlarms(t, w.audit())
	compared(day)
	due("stale-status", result.Medium, "Change the mode").assertPaid(t, w.audit())
}

func TestASyncDuringTheAuditIsAGapAndNotDrift(t *testing.T) {
	w := newWorld(t, "racing", false)
	w.deploy(fmt.Sprintf(settingsManifest, "a"))
	w.setStatus(fmt.Sprintf(`{sync: {status: Synced, revision: %q}}`, w.head()))
	options := w.options()
	options.Progress = func(stage string, _, _ int) {
		if stage == "rendering" {
			w.deploy(fmt.Sprintf(settingsManifest, "b"))
			w.setStatus(fmt.Sprintf(`{sync: {revision: %q}, operationState: {phase: Succeeded, startedAt: %q}}`, w.head(), time.Now().UTC().Format(time.RFC3339)))
		}
	}
	res := run(t, options)
	assertCoverage(t, res, w.id(), result.Partial, "while the cluster was being read")
	assertAlarms(t, findingsOf(res, w.id()))
}

func TestAFileThatIncludeMissesIsFoundAndTheFixRendersIt(t *testing.T) {
	w := newWorld(t, "missed", false)
	w.deploy(fmt.Sprintf(settingsManifest, "a"))
	w.repository.Commit("Add a role", testgit.Files{"app/roles/reader.yaml": `{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: reader}}`})
	setSource := func(source string) {
		must(t, w.cluster.Patch(t.Context(), w.application(), "kubectl-edit", "spec:\n  source:\n    "+strings.ReplaceAll(source, "\n", "\n    ")))
	}

	setSource(`directory: {recurse: true, include: "{all.yaml, read*.yaml}"}`)
	findings := w.audit()
	assertAlarms(t, findings, "uncompared-resource Role/reader")
	due("uncompared-resource", result.Medium, "app/roles/reader.yaml", "A blank", "whole path", `"group":"rbac.authorization.k8s.io"`).assertPaid(t, findings)

	must(t, w.cluster.Patch(t.Context(), w.application(), "kubectl-edit", findings[0].Fix.Snippets[0].Text))
	findings = w.audit()
	assertAlarms(t, findings)
	due("pending-sync", result.Info, "Role reader").assertPaid(t, findings)
}

func TestASwallowedChangeIsTracedThroughManyLaterReleases(t *testing.T) {
	const manifest = `{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {mode: %s, release: "%d"}}`
	eachKindOfApply(t, "swallowed", func(t *testing.T, w *world) {
		// A sync that respects the rule applies the newest release with the old mode.
		w.deploy(fmt.Sprintf(manifest, "old", 30))
		must(t, w.cluster.Patch(t.Context(), w.application(), "kubectl-edit", fmt.Sprintf(`spec:
  ignoreDifferences: [{kind: ConfigMap, jsonPointers: [/data/mode]}]
  syncPolicy: {syncOptions: [RespectIgnoreDifferences=true, ServerSideApply=%t]}`, w.serverSide)))
		w.repository.Commit("Change the mode", testgit.Files{"app/all.yaml": fmt.Sprintf(manifest, "new", 0)})
		for release := 1; release <= 30; release++ {
			w.repository.Commit("Release", testgit.Files{"app/all.yaml": fmt.Sprintf(manifest, "new", release)})
		}
		findings := w.audit()
		assertAlarms(t, findings, "ignored-git-change ConfigMap/settings /data/mode")
		due("ignored-git-change", result.High, "Change the mode").assertPaid(t, findings)
	})
}

func TestThePatchRemovesAServiceAccountAndItsAlias(t *testing.T) {
	eachKindOfApply(t, "account", func(t *testing.T, w *world) {
		w.deploy(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "web:1"}]}}}}`)
		w.edit("apps", "Deployment", "web", "kubectl-edit", `{spec: {template: {spec: {serviceAccountName: admin}}}}`)
		findings := w.audit()
		assertAlarms(t, findings, "unmanaged-field Deployment/web /spec/template/spec/serviceAccountName")
		w.paste(findings[0].Fix.Snippets[0].Text)
		assertAlarms(t, w.audit())
	})
}
