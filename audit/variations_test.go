package audit_test

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/recording"
)

// variation is a recording with one thing changed, for what a recording made in minutes cannot hold.
type variation struct {
	name        string
	application string
	change      func(key kube.Key, content kube.Content)
	// want is owed to the Application or, with system set, to argocd-cm.
	want     owed
	system   bool
	coverage result.Coverage
	// unselected audits every Application, for a finding that concerns none of them.
	unselected bool
	// also names the checks whose findings the change brings as well.
	also []string
}

func on(kind, name string, value any, keys ...string) func(kube.Key, kube.Content) {
	return func(key kube.Key, content kube.Content) {
		if key.Kind == kind && key.Name == name {
			kube.Set(content, value, keys...)
		}
	}
}

func both(changes ...func(kube.Key, kube.Content)) func(kube.Key, kube.Content) {
	return func(key kube.Key, content kube.Content) {
		for _, change := range changes {
			change(key, content)
		}
	}
}

func setting(key, value string) func(kube.Key, kube.Content) {
	return on("ConfigMap", "argocd-cm", value, "data", key)
}

// later moves the snapshot's time on, and with it every Application's last comparison but that of stalled.
func later(by time.Duration, stalled string) func(kube.Key, kube.Content) {
	return func(key kube.Key, content kube.Content) {
		if compared, err := time.Parse(time.RFC3339, kube.String(content, "status", "reconciledAt")); err == nil && key.Name != stalled {
			kube.Set(content, compared.Add(by).Format(time.RFC3339), "status", "reconciledAt")
		}
	}
}

func says(application, verdict string) func(kube.Key, kube.Content) {
	return func(key kube.Key, content kube.Content) {
		if key.Kind == "Application" && key.Name == application {
			kube.Set(content, verdict, "status", "sync", "status")
			for _, resource := range kube.List(content, "status", "resources") {
				kube.Map(resource)["status"] = verdict
			}
		}
	}
}

// dryRunFails words the error as Argo CD 3.5.1 does, for a Deployment that is named as its Application.
func dryRunFails(name, reason string) func(kube.Key, kube.Content) {
	message := "Failed to compare desired state to live state: failed to calculate diff: error calculating server side diff: " +
		"serverSideDiff error: error running server side apply in dryrun mode for resource Deployment/" + name + ": " + reason
	return both(says(name, "Unknown"), on("Application", name, kube.Content{}, "status", "operationState"),
		on("Application", name, []any{kube.Content{"type": "ComparisonError", "message": message}}, "status", "conditions"))
}

func due(check string, severity result.Severity, mentions ...string) owed {
	return owed{Check: []string{check}, AtLeast: severity, Mentions: mentions}
}

const day = 24 * time.Hour

var variations = []variation{
	{name: "a change waits for two days", application: "newsletter", change: later(2*day, ""), want: due("pending-sync", result.Low, `"severity":"low"`, "Auto-sync is off")},
	{name: "a change waits for eight days", application: "newsletter", change: later(8*day, ""), want: due("pending-sync", result.Medium)},
	{
		name: "a sync window holds auto-sync back", application: "newsletter", want: due("pending-sync", result.Info, "sync window"),
		change: both(on("Application", "newsletter", kube.Content{}, "spec", "syncPolicy", "automated"),
			on("AppProject", "default", []any{kube.Content{"kind": "deny", "schedule": "* * * * *", "duration": "1h", "applications": []any{"news*"}}}, "spec", "syncWindows")),
	},
	{
		name: "a sync in progress is not drift", application: "newsletter", want: due("pending-sync", result.Info, "in progress"),
		change: both(says("newsletter", "Synced"), on("Application", "newsletter", "Running", "status", "operationState", "phase")),
	},
	{
		name: "the controller has stalled", application: "pricing", want: due("stale-status", result.High, "last compared"),
		change: both(later(day, "pricing"), on("Application", "pricing", kube.Content{}, "metadata", "annotations")),
	},
	{name: "a cached render", application: "newsletter", change: says("newsletter", "Synced"), want: due("stale-status", result.High, "cached", "release 1.1.0")},
	{
		name: "manifest-generate-paths misses an input", application: "newsletter", want: due("stale-status", result.High, "manifest-generate-paths: ../other"),
		change: both(says("newsletter", "Synced"), on("Application", "newsletter", "../other", "metadata", "annotations", "argocd.argoproj.io/manifest-generate-paths")),
	},
	{
		name: "an autoscaler's replicas that a respectful sync took over", application: "storefront", want: due("ignored-cluster-change", result.Info, `"severity":"info"`),
		change: both(on("Application", "storefront", []any{"ServerSideApply=true", "RespectIgnoreDifferences=true"}, "spec", "syncPolicy", "syncOptions"),
			on("Deployment", "storefront", []any{kube.Content{
				"manager": "argocd-controller", "operation": "Apply", "fieldsV1": kube.Content{"f:spec": kube.Content{"f:replicas": kube.Content{}}},
			}}, "metadata", "managedFields")),
	},
	{
		name: "admission changes a default", application: "inventory", want: due("unmanaged-field", result.Medium, "imagePullPolicy"),
		change: func(key kube.Key, content kube.Content) {
			if key.Kind == "Deployment" && key.Name == "inventory" {
				kube.Set(content, 5, "metadata", "generation")
				kube.Map(kube.List(content, "spec", "template", "spec", "containers")[0])["imagePullPolicy"] = "Always"
			}
		},
	},
	{
		name: "server-side diff misses a change", application: "newsletter", want: due("stale-status", result.High, "ServerSideDiff=false"),
		change: both(says("newsletter", "Synced"), on("ConfigMap", "argocd-cmd-params-cm", "true", "data", "controller.diff.server.side")),
	},
	{
		name: "our render has another value", application: "coupons", want: due("render-mismatch", result.Info, "maxDiscount"), coverage: result.Partial,
		change: both(on("Application", "coupons", []any{}, "status", "history"),
			on("Application", "coupons", kube.Content{"parameters": []any{kube.Content{"name": "maxDiscount", "value": "7"}}}, "status", "sync", "comparedTo", "source", "helm")),
	},
	{
		name: "our render has other objects", application: "wiki", want: due("render-mismatch", result.Info, "Deployment wiki", "Service absent"), coverage: result.Partial,
		change: on("Application", "wiki", []any{kube.Content{"kind": "Service", "namespace": "wiki", "name": "absent", "status": "Synced"}}, "status", "resources"),
	},
	{
		name: "a server-side diff meets an immutable field", application: "profiles", want: due("immutable-field", result.Medium, "field is immutable"),
		change: dryRunFails("profiles", `Deployment.apps "profiles" is invalid: spec.selector: Invalid value: {}: field is immutable`), also: []string{"comparison-error"},
	},
	{
		name: "a server-side diff is denied", application: "batch-worker", want: due("sync-failed", result.Medium, "tags.example.com"),
		change: dryRunFails("batch-worker", `admission webhook "tags.example.com" denied the request`), also: []string{"comparison-error"},
	},
	{name: "OutOfSync with no difference", application: "child", change: says("child", "OutOfSync"), want: due("unexplained", result.Low)},
	{name: "Synced despite a difference", application: "reviews", change: says("reviews", "Synced"), want: due("unexplained", result.Low, "config-operator")},
	{
		name: "another installation has the object", application: "wiki", want: due("shared-resource", result.Low, "installation west"),
		change: on("Deployment", "wiki", "west", "metadata", "annotations", "argocd.argoproj.io/installation-id"),
	},
	{
		name: "a kind outside resource.inclusions", application: "feature-flags", want: due("uncompared-resource", result.Medium, "resource.inclusions"),
		change: setting("resource.inclusions", "- apiGroups: [apps]"),
	},
	{
		name: "a rule in the old form, under a glob", application: "search-api", want: due("rule-not-respected", result.Low, "resource.customizations (app*/Deployment)"),
		change: both(says("search-api", "Synced"), setting("resource.customizations", "app*/Deployment:\n  ignoreDifferences: |\n    jsonPointers: [/spec/replicas]\n")),
	},
	{
		name: "a misspelt key in a rule", application: "search-api", system: true, want: due("rule-matches-nothing", result.Low, "did you mean jsonPointers"),
		change: setting("resource.customizations.ignoreDifferences.apps_Deployment", "jsonPointer: [/spec/replicas]"),
	},
	{
		name: "managers under a core key", application: "admin-api", system: true, want: due("rule-matches-nothing", result.Low, "ignoreDifferences._Service"),
		change: setting("resource.customizations.ignoreDifferences.Service", "managedFieldsManagers: [kubectl-patch]"),
	},
	{
		name: "a key with two underscores", application: "wiki", system: true, want: due("rule-invalid", result.High, "all Applications", "one underscore"),
		change: setting("resource.customizations.ignoreDifferences.apps_v1_Deployment", "jsonPointers: [/spec/replicas]"),
	},
	{
		name: "an unknown type of customization", application: "wiki", system: true, want: due("rule-invalid", result.High, "ignoreDiffs"),
		change: setting("resource.customizations.ignoreDiffs.apps_Deployment", "jsonPointers: [/spec/replicas]"),
	},
	{
		name: "jq that does not parse, in argocd-cm", application: "wiki", system: true, want: due("rule-invalid", result.High, "all Applications", `select(.name == \"a\")`),
		change: setting("resource.customizations.ignoreDifferences.all", `jqPathExpressions: [".spec.containers[?(@.name=='a')].image"]`),
	},
	{
		name: "a pointer with no slash", application: "wiki", system: true, want: due("rule-invalid", result.Low, "/spec/replicas"),
		change: setting("resource.customizations.ignoreDifferences.apps_Deployment", "jsonPointers: [spec.replicas]"),
	},
	{
		name: "a rule that trusts Argo CD itself", application: "wiki", system: true, want: due("rule-too-broad", result.Medium, "argocd-controller"),
		change: setting("resource.customizations.ignoreDifferences.all", "managedFieldsManagers: [argocd-controller]"),
	},
	{
		name: "a rule for another project's kind of the same name", application: "admin-api", system: true, unselected: true, want: due("rule-matches-nothing", result.Info, "unused"),
		change: setting("resource.customizations.ignoreDifferences.serving.knative.dev_Service", "jsonPointers: [/spec/traffic]"),
	},
	{
		name: "annotation+label tracking wants the label too", application: "child", want: due("pending-sync", result.Info, "app.kubernetes.io/instance"),
		change: both(says("child", "OutOfSync"), setting("application.resourceTrackingMethod", "annotation+label")),
	},
}

func TestVariations(t *testing.T) {
	unchanged := auditOf(t, recording.ArgoCD3)
	for _, v := range variations {
		t.Run(v.name, func(t *testing.T) {
			t.Parallel()
			r, id := openRecording(t, recording.ArgoCD3), result.ApplicationID("argocd/"+v.application)
			r.edit(t, func(key kube.Key, content kube.Content) bool { v.change(key, content); return true })
			options := selecting(r, v.application)
			if v.unselected {
				options = r.options()
			}
			res := run(t, options)
			assertCoverage(t, res, id, cmp.Or(v.coverage, result.Audited), "")
			if v.system {
				id = ""
			}
			v.want.assertPaid(t, findingsOf(res, id))
			v.assertNothingElse(t, res.Findings, unchanged)
		})
	}
}

// assertNothingElse allows the findings that the recording has without the change, as other tests vouch for those.
func (v variation) assertNothingElse(t *testing.T, findings []result.Finding, unchanged *result.Result) {
	t.Helper()
	for _, finding := range findings {
		wasThere := slices.ContainsFunc(unchanged.Findings, func(before result.Finding) bool {
			return before.ID == finding.ID && before.Severity.AtLeast(finding.Severity)
		})
		if !wasThere && !v.want.isAbout(finding) && !slices.Contains(v.also, finding.Check) {
			t.Errorf("unexpected %s finding of %s: %s", finding.Severity, finding.Check, finding.Summary)
		}
	}
}
