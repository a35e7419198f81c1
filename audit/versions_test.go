package audit_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/audit"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

const (
	plainConfigMap = "{apiVersion: v1, kind: ConfigMap, metadata: {name: web, labels: {tier: cache}}, data: {mode: safe}}"
	plainPool      = "{apiVersion: lab.example.com/v1, kind: Pool, metadata: {name: web}, spec: {size: 1}}"
	managersOfPool = "spec: {ignoreDifferences: [{group: lab.example.com, kind: Pool, managedFieldsManagers: [pool-operator]}]}"
)

func annotatedWith(rule string) string {
	return fmt.Sprintf("{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, annotations: {argocd.argoproj.io/ignore-differences: %q}}, spec: {replicas: 1}}", rule)
}

func projectWith(name, spec string) string {
	return fmt.Sprintf("---\n{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: %s, namespace: argocd, labels: {team: a}}, spec: {%s}}\n", name, spec)
}

func twinOf(name, more string) string {
	return fmt.Sprintf(`---
{apiVersion: authorization.openshift.io/v1, kind: RoleBinding, metadata: {name: %s, namespace: shop, uid: uid-of-%[1]s, %s,
  managedFields: [{manager: argocd-controller, operation: Update, fieldsType: FieldsV1, fieldsV1: {}}]}}
`, name, more)
}

func TestWhatEachReleaseMakesOfAnApplication(t *testing.T) {
	const (
		binding  = "{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: view}}"
		label    = "labels: {app.kubernetes.io/instance: shop}"
		selector = `resource.selectors: "[{kinds: [ConfigMap], selector: 'tier!=cache'}]"`
	)
	scaled, resized := writes("kube-controller-manager", 5, "spec", "replicas"), writes("pool-operator", 5, "spec", "size")
	for name, test := range map[string]struct {
		sketch
		want    []string
		mention string
	}{
		"an annotation that is too broad": {
			sketch{version: "3.6.7", applied: annotatedWith("jsonPointers: [/spec]")}, []string{"rule-too-broad Deployment/web"}, "The annotation",
		},
		"an annotation that misses its mark": {
			sketch{version: "3.6.7", applied: annotatedWith("jsonPointers: [/spec/replica]")},
			[]string{"rule-matches-nothing Deployment/web"}, `ignore-differences: |\n      jsonPointers:\n      - /spec/replicas`,
		},
		"an annotation with a malformed pointer": {
			sketch{version: "3.6.7", applied: annotatedWith("jsonPointers: [spec.replicas]")}, []string{"rule-invalid Deployment/web"}, "/spec/replicas",
		},
		"an annotation with jq beside a pointer": {
			sketch{version: "3.6.7", applied: annotatedWith("{jsonPointers: [/spec/replicas], jqPathExpressions: [.spec.paused]}")},
			[]string{"rule-invalid Deployment/web"}, "in place of the annotation",
		},
		"an annotation that syncs do not respect": {
			sketch{version: "3.6.7", applied: annotatedWith("jsonPointers: [/spec/replicas]"), edit: scaled},
			[]string{"rule-not-respected Deployment/web /spec/replicas"}, "argocd.argoproj.io/ignore-differences",
		},
		"an annotation that syncs respect": {
			sketch: sketch{
				version: "3.6.7", applied: annotatedWith("jsonPointers: [/spec/replicas]"), edit: scaled,
				application: "spec: {syncPolicy: {syncOptions: [RespectIgnoreDifferences=true]}}",
			},
		},
		"an annotation before 3.6": {
			sketch{version: "3.5.1", applied: annotatedWith("jsonPointers: [/spec/replicas]"), edit: scaled, verdict: "OutOfSync"},
			[]string{"controller-fight Deployment/web /spec/replicas", "rule-invalid Deployment/web"}, "from 3.6.0",
		},
		"a rule by manager that empties a map": {
			sketch{version: "3.6.7", applied: plainPool, edit: resized, application: managersOfPool, verdict: "OutOfSync"},
			[]string{"controller-fight Pool/web /spec/size", "rule-invalid Pool/web"}, "all that Git has under /spec",
		},
		"a rule by manager that fails for no known reason": {
			sketch{version: "3.5.1", applied: plainPool, edit: resized, application: managersOfPool, verdict: "OutOfSync"},
			[]string{"controller-fight Pool/web /spec/size", "rule-invalid Pool/web"}, "Argo CD says OutOfSync",
		},
		"a rule by manager that holds against our model": {
			sketch{version: "3.6.7", applied: plainPool, edit: resized, application: managersOfPool}, []string{"rule-not-respected Pool/web /spec/size"}, "",
		},
		"a selector that 3.6.0 applies past": {
			sketch{version: "3.6.0", applied: plainConfigMap, settings: selector, verdict: "OutOfSync"}, []string{"uncompared-resource ConfigMap/web"}, "for ever",
		},
		"a namespace that the project forbids": {
			sketch{
				version: "3.4.3", applied: "{apiVersion: v1, kind: ConfigMap, metadata: {name: web, namespace: other}}", verdict: "OutOfSync",
				others: projectWith("default", "destinations: [{server: '*', namespace: shop}]"),
			},
			[]string{"sync-failed ConfigMap/web"}, "Add the namespace other to destinations of the AppProject default",
		},
		"a project that Argo CD's verdict contradicts": {
			sketch: sketch{version: "3.4.3", applied: plainConfigMap, others: projectWith("default", "namespaceResourceBlacklist: [{kind: ConfigMap}]")},
		},
		"a global project's sync window": {
			sketch{
				version: "3.4.3", applied: plainConfigMap, verdict: "OutOfSync", edit: writes("kubectl-edit", "fast", "data", "mode"),
				application: "spec: {syncPolicy: {automated: {selfHeal: true}}}",
				settings:    `globalProjects: "[{projectName: all, labelSelector: {matchLabels: {team: a}}}]"`,
				others: projectWith("default", "destinations: [{server: '*', namespace: '*'}]") +
					projectWith("all", "syncWindows: [{kind: deny, schedule: '* * * * *', duration: 1h, applications: ['*']}]"),
			},
			[]string{"pending-sync ConfigMap/web /data/mode"}, "sync window",
		},
		"an unknown type in knownTypeFields": {
			sketch{version: "3.4.3", applied: plainConfigMap, settings: `resource.customizations.knownTypeFields.a.io_Pool: "[{field: spec.pod, type: core/PodSpec}]"`},
			[]string{"rule-invalid"}, "core/PodSpec",
		},
		"a malformed ignoreResourceUpdates": {
			sketch{version: "3.4.3", applied: plainConfigMap, settings: `resource.customizations.ignoreResourceUpdates.all: "jsonPointers: /status"`},
			[]string{"rule-invalid"}, "all Applications",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			res := run(t, test.options(t))
			assertAlarms(t, res.Findings, test.want...)
			if test.mention != "" {
				owed{Check: []string{strings.Fields(test.want[len(test.want)-1])[0]}, AtLeast: result.Low, Mentions: []string{test.mention}}.assertPaid(t, res.Findings)
			}
		})
	}
	for version, mark := range map[string]string{
		"2.14.21": label, "3.4.3": "annotations: {argocd.argoproj.io/tracking-id: 'shop:rbac.authorization.k8s.io/RoleBinding:shop/view'}",
	} {
		t.Run("the twin of an object in Git, on "+version, func(t *testing.T) {
			res := run(t, sketch{version: version, applied: binding, others: twinOf("view", mark)}.options(t))
			if len(res.Findings) > 0 {
				t.Errorf("%s: %s", res.Findings[0].Check, res.Findings[0].Summary)
			}
		})
	}
	t.Run("twins that Git has dropped", func(t *testing.T) {
		twin := twinOf("edit", label)
		twins := twin + strings.Replace(twin, "authorization.openshift.io", "rbac.authorization.k8s.io", 1)
		findings := run(t, sketch{version: "2.14.21", applied: binding, others: twins}.options(t)).Findings
		if len(findings) != 1 || findings[0].Resource.Group != "rbac.authorization.k8s.io" {
			t.Errorf("want one finding, about Kubernetes' own kind: %+v", findings)
		}
	})
}

func TestAnIgnoreAnnotationIsInTheInventory(t *testing.T) {
	rules := auditOf(t, argoCD36).IgnoreRules
	at := slices.IndexFunc(rules, func(rule result.IgnoreRule) bool { return rule.Application == "argocd/noted-settings" })
	if at < 0 || !strings.Contains(rules[at].DefinedIn, "argocd.argoproj.io/ignore-differences") || rules[at].Matches != 1 {
		t.Fatalf("rule %d of %+v", at, rules)
	}
	assertPlaces(t, "it hides", rules[at].Hides, "ConfigMap/noted data.mode")
}

func TestWhatIfCountsIgnoreAnnotations(t *testing.T) {
	options := sketch{version: "3.6.7", applied: annotatedWith("jsonPointers: [/spec/replicas]"), edit: writes("kube-controller-manager", 5, "spec", "replicas")}.options(t)
	proposal := objectsIn(t, "{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm}}")[0]
	kube.Set(proposal, "jsonPointers: [/spec/replicas]", "data", "resource.customizations.ignoreDifferences.apps_Deployment")
	options.WhatIf = writeJSON(t, proposal)
	assertPlaces(t, "newly hidden", run(t, options).WhatIf.Hidden)

	options.ArgoCDVersion = "3.5.1"
	assertPlaces(t, "newly hidden before 3.6", run(t, options).WhatIf.Hidden, "Deployment/web spec.replicas")
}

func TestAnApplicationOutsideApplicationNamespacesIsNamedAndNotRendered(t *testing.T) {
	options := sketch{version: "3.4.3", applied: plainConfigMap, others: fmt.Sprintf(`
{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: stray, namespace: team},
  spec: {project: default, destination: {name: in-cluster, namespace: team}, source: {repoURL: '%sfleet.git', path: app}}}`, origin)}.options(t)
	res := run(t, options)
	assertCoverage(t, res, sketched, result.Audited, "")
	assertCoverage(t, res, "team/stray", result.Excluded, "application.namespaces")
	if source := applicationOf(res, "team/stray").Sources[0]; source.Renderer != "" || len(res.Findings) > 0 {
		t.Errorf("it was rendered by %q, and there are %d findings", source.Renderer, len(res.Findings))
	}
	if _, err := audit.Render(t.Context(), options, "team/stray"); err == nil || !strings.Contains(err.Error(), "application.namespaces") {
		t.Errorf("render: %v", err)
	}
}

func TestANewerReleaseIsAWarningInTheReportAndInDoctor(t *testing.T) {
	options := sketch{version: "3.99.0", applied: plainConfigMap}.options(t)
	const warning = "Argo CD 3.99.0 is newer than"
	if warnings := run(t, options).Warnings; !strings.Contains(strings.Join(warnings, " "), warning) {
		t.Errorf("report: %q", warnings)
	}
	diagnoses := audit.Diagnose(t.Context(), options)
	if !slices.ContainsFunc(diagnoses, func(d audit.Diagnosis) bool {
		return d.Outcome == audit.OutcomeWarning && strings.Contains(d.Message, warning)
	}) {
		t.Errorf("doctor: %+v", diagnoses)
	}
}
