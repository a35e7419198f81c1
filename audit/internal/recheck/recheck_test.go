package recheck_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/driftaudit/driftaudit/audit/internal/check"
	"github.com/driftaudit/driftaudit/audit/internal/recheck"
	"github.com/driftaudit/driftaudit/audit/internal/testapp"
	"github.com/driftaudit/driftaudit/audit/result"
)

// audit gives the findings at the end of a story, after these earlier ones.
func audit(t *testing.T, story testapp.Story, earlier []result.Finding) recheck.Outcome {
	t.Helper()
	told := story.Tell(t)
	app := told.Installation.Examine(told.Entry)
	findings := check.PrintAll(check.Explain(app))
	for i := range findings {
		findings[i].ID = check.ID(findings[i])
	}
	return recheck.Application(app, told.Installation.Clusters[0].Cluster, earlier, findings)
}

// selfHeals ends a story with a self-heal of one object.
func selfHeals(story testapp.Story, object string) testapp.Story {
	return story.Status("operationState: {operation: {initiatedBy: {automated: true}, sync: {autoHealAttemptsCount: 1, resources: [" + object + "]}}}").Sync()
}

func TestWhatBecomesOfAFinding(t *testing.T) {
	const hpa, theDeployment = "kube-controller-manager", "{group: apps, kind: Deployment, name: web}"
	var (
		with     = func(patch string) string { return testapp.With(testapp.Web, patch) }
		web      = testapp.Deployed(testapp.Web)
		labelled = web.Edit("kubectl-edit", "Deployment", "metadata: {labels: {example.com/debug: 'yes'}}")
		scaled   = web.Scale(hpa, 5)
		fight    = scaled.OutOfSync("Deployment")
		released = web.Commit(with(testapp.Container("image: 'web:2'")))
		byHand   = web.Create("kubectl-create", testapp.Config)
		refused  = released.SyncFails("Deployment", "exceeded quota").OutOfSync("Deployment")
	)
	for name, c := range map[string]struct {
		before, after testapp.Story
		want          string
	}{
		"a label is removed":      {labelled, labelled.Edit("kubectl-edit", "Deployment", "metadata: {labels: null}"), "resolved undone-in-cluster"},
		"a label is declared":     {labelled, labelled.Commit(with("metadata: {labels: {example.com/debug: 'yes'}}")).Sync(), "resolved declared-in-git"},
		"Git overrules a label":   {labelled, labelled.Commit(with("metadata: {labels: {example.com/debug: 'no'}}")).Sync(), "resolved changed-in-git"},
		"a release is synced":     {released.OutOfSync("Deployment"), released.Sync(), "resolved synced"},
		"a release is taken back": {released.OutOfSync("Deployment"), released.Commit(testapp.Web), "resolved declared-in-git"},
		"an object is deleted":    {byHand, byHand.Delete("ConfigMap"), "resolved object-gone"},
		"an object is adopted":    {byHand, byHand.Commit(testapp.Web, testapp.Config).Sync(), "resolved declared-in-git"},
		"a sync is tried again":   {refused, released.SyncRuns("waiting").OutOfSync("Deployment"), "unverified"},

		"self-heal has just set a fight back":       {fight, selfHeals(scaled, theDeployment), "ongoing"},
		"Argo CD has yet to see the controller":     {fight, scaled, "ongoing"},
		"self-heal has set another object back":     {fight, selfHeals(scaled, "{kind: ConfigMap, name: web}"), "unverified"},
		"a fight was just synced by hand":           {fight, scaled.Sync(), "unverified"},
		"Git has just got a third value":            {fight, scaled.Commit(with("spec: {replicas: 3}")).Sync(), "unverified"},
		"the controller is silent for a while":      {fight, selfHeals(scaled, theDeployment).Wait(20 * time.Minute), "unverified"},
		"the controller is silent for over an hour": {fight, selfHeals(scaled, theDeployment).Wait(time.Hour), "resolved undone-in-cluster"},
		"Git takes the controller's value":          {fight, scaled.Commit(with("spec: {replicas: 5}")).Sync(), "resolved declared-in-git"},
		"Git drops the field":                       {fight, scaled.Commit(with("spec: {replicas: null}")).Sync(), "resolved changed-in-git"},
		"a rule ignores the field":                  {fight, scaled.Ignore("jsonPointers: [/spec/replicas]"), "resolved hidden-by-rule"},
	} {
		t.Run(name, func(t *testing.T) {
			earlier := audit(t, c.before, nil).Findings
			if len(earlier) != 1 {
				t.Fatalf("the first audit has %d findings", len(earlier))
			}
			outcome := audit(t, c.after, earlier)
			got := outcome.Rechecks[earlier[0].ID]
			if said := strings.TrimSpace(fmt.Sprint(got.Status, " ", got.How)); said != c.want {
				t.Errorf("the %s is %q, want %q: %s", earlier[0].Check, said, c.want, got.Reason)
			}
			if got.Status == result.Ongoing && (len(outcome.Findings) != 1 || outcome.Findings[0].ID != earlier[0].ID) {
				t.Errorf("the fight is not the one finding: %+v", outcome.Findings)
			}
		})
	}
}
