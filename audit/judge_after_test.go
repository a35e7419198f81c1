package audit_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/audit"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/testcluster"
)

func runAfter(t *testing.T, baseline *result.Result, options audit.Options) *result.Result {
	t.Helper()
	inputs, err := audit.Gather(t.Context(), options)
	must(t, err)
	res, err := audit.JudgeAfter(baseline, func(yield func(*audit.Inputs, error) bool) { yield(inputs, nil) })
	must(t, err)
	return res
}

func TestEndingsOnARealCluster(t *testing.T) {
	deployment := func(name, container string) string {
		return fmt.Sprintf(`---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: %[1]s}, spec: {selector: {matchLabels: {app: %[1]s}}, template: {
  metadata: {labels: {app: %[1]s}}, spec: {containers: [{name: app, image: "app:1", %[2]s}]}}}}
`, name, container)
	}
	const plain, debug = `args: [serve], env: [{name: A, value: b}]`, `args: [serve], env: [{name: LOG.LEVEL, value: debug}, {name: A, value: b}]`
	set := func(path, value string) string {
		return fmt.Sprintf(`[{"op": "add", "path": "/spec/template/spec/%s", "value": %s}]`, path, value)
	}
	addVariable, addArgument := set("containers/0/env/0", `{"name": "LOG.LEVEL", "value": "debug"}`), set("containers/0/args/0", `"--insecure"`)
	cases := []struct {
		// edit makes the finding. Then Git gets inGit, with a sync, and the cluster undo.
		name, edit, inGit, undo string
		want                    result.EndedBy
	}{
		{"undone", addVariable, plain, `[{"op": "remove", "path": "/spec/template/spec/containers/0/env/0"}]`, result.EndedUndone},
		{"declared", addVariable, debug, "", result.EndedDeclared},
		{"third-value", addVariable, strings.Replace(debug, "debug", "info", 1), "", result.EndedGitChanged},
		{"back-to-default", set("terminationGracePeriodSeconds", "5"), plain, set("terminationGracePeriodSeconds", "30"), result.EndedUndone},
		{"argument-undone", addArgument, plain, "", result.EndedUndone},
		{"argument-declared", addArgument, strings.Replace(plain, "serve", "--insecure, serve", 1), "", result.EndedDeclared},
		{"deleted", addVariable, "", "", result.EndedObjectGone},
	}
	w := newWorld(t, "endings", false)
	var before, after string
	for _, c := range cases {
		if before += deployment(c.name, plain); c.inGit != "" {
			after += deployment(c.name, c.inGit)
		}
	}
	w.deploy(before)
	for _, c := range cases {
		w.edit("apps", "Deployment", c.name, "kubectl-edit", c.edit)
	}
	const byHand = "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: adopted}, data: {a: b}}\n"
	must(t, w.cluster.Apply(t.Context(), byHand, testcluster.ApplyOptions{Manager: "kubectl-create", Namespace: w.name}))
	baseline := run(t, w.options())

	w.deploy(after + byHand)
	must(t, w.cluster.Delete(t.Context(), kube.Key{Group: "apps", Kind: "Deployment", Namespace: w.name, Name: "deleted"}))
	want := map[string]result.EndedBy{"adopted": result.EndedDeclared}
	for _, c := range cases {
		if want[c.name] = c.want; c.undo != "" {
			w.edit("apps", "Deployment", c.name, "kubectl-edit", c.undo)
		}
	}
	res := runAfter(t, baseline, w.options())
	assertAlarms(t, findingsOf(res, w.id()))
	for _, finding := range findingsOf(baseline, w.id()) {
		if got := res.Rechecks[finding.ID]; got.How != want[finding.Resource.Name] {
			t.Errorf("%s ended as %+v, want %s", finding.Resource.Name, got, want[finding.Resource.Name])
		}
		delete(want, finding.Resource.Name)
	}
	if len(want) > 0 {
		t.Errorf("the first audit had no finding for %v", want)
	}
}
