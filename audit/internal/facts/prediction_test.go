package facts_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/testapp"
)

func deploymentWithVariables(count int) string {
	variables := make([]string, count)
	for i := range variables {
		variables[i] = fmt.Sprintf("{name: V%d, value: a}", i)
	}
	return "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {containers: [{name: web, image: web, env: [" +
		strings.Join(variables, ", ") + "]}]}}}}"
}

// A long list is merged by ownership, as the client-side merge would take too long.
func TestAListOfAnyLengthIsPredictedAlike(t *testing.T) {
	for _, length := range []int{3, 320} {
		edited := testapp.Deployed(deploymentWithVariables(length)).
			Edit("kubectl-set", "Deployment", "spec: {template: {spec: {containers: [{name: web, env: [{name: ADDED, value: b}]}]}}}")
		for name, test := range map[string]struct {
			story     testapp.Story
			outOfSync bool
			deleted   int
		}{
			"added by hand":         {edited, false, 0},
			"also dropped from Git": {edited.Commit(deploymentWithVariables(length - 1)), true, 1},
		} {
			r := test.story.Evidence(t).Resources[0]
			deleted := slices.DeleteFunc(slices.Clone(r.Differences), func(d *facts.Difference) bool {
				return d.Nature != diff.RealChange || r.View.Effect(d.Difference, d.Covers) != argocd.Deletes
			})
			if r.Shown() != test.outOfSync || len(deleted) != test.deleted {
				t.Errorf("%d items, one %s: OutOfSync is %t, and a sync deletes %d", length, name, r.Shown(), len(deleted))
			}
		}
	}
}
