package check_test

import (
	"testing"

	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/testapp"
	"github.com/driftaudit/driftaudit/internal/kube"
)

func TestUncomparedResource(t *testing.T) {
	hook := testapp.Annotated("hook", "PreSync")
	lasting := testapp.Deployed(testapp.Web, testapp.With(testapp.Config, hook))
	labelled := web.SyncOptions("CreateNamespace=true").App("spec: {syncPolicy: {managedNamespaceMetadata: {labels: {team: a}}}}").
		Create("argocd-controller", "{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {team: a}}}")
	missed := func(g *facts.Gathered) {
		g.Render.Missed = []facts.MissedObject{{Key: kube.Key{Kind: "Service", Name: "web"}, File: "service.yaml", Reason: "a blank follows a comma", Include: "*.yaml"}}
	}
	runRows(t, []row{
		{
			name: "Git changes a hook that lasts", story: lasting.Commit(testapp.Web, testapp.With(green, hook)),
			want: want("uncompared-resource medium ConfigMap/config data.color in c2"),
		},
		{
			name:  "its kind is excluded",
			story: web.Setting("resource.exclusions", "- kinds: [ConfigMap]").Commit(testapp.Web, testapp.Config).Sync(),
			want:  want("uncompared-resource medium ConfigMap/config"), mentions: want("resource.exclusions"),
		},
		{
			name: "a person changes the managed namespace", story: labelled.Edit("kubectl-label", "Namespace", "metadata: {labels: {team: b}}"),
			want: want("uncompared-resource low Namespace/shop metadata.labels.team by kubectl-label"),
		},
		{name: "directory.include misses a file", story: web.Gathered(missed), want: want("uncompared-resource medium Service/web")},
		{name: "a hook that equals Git", story: lasting},
		{name: "a Job that was deleted after it ran", story: testapp.Deployed(testapp.Web, testapp.With(testapp.Job, hook)).Delete("Job")},
		{name: "the namespace has further labels", story: labelled.Edit("kubectl-label", "Namespace", "metadata: {labels: {tier: b}}")},
	})
}
