package check_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/driftaudit/driftaudit/audit/internal/auditlog"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/testapp"
)

// request is an audit event that leaves Web with a patch over what Git has.
type request struct{ user, manager, patch string }

var (
	byArgoCD   = request{"system:serviceaccount:argocd:argocd-application-controller", "argocd-controller", "{}"}
	privileged = testapp.Container("securityContext: {privileged: true}")
)

// logged gives a story an audit log in which Argo CD makes Web, and then a request comes each minute.
func logged(t *testing.T, story testapp.Story, requests ...request) testapp.Story {
	t.Helper()
	synced := web.Evidence(t).Resources[0]
	state, err := json.Marshal(synced.Content)
	if err != nil {
		t.Fatal(err)
	}
	timeline := facts.Timeline{Key: synced.Key, Timeline: auditlog.Timeline{From: synced.Created}}
	for i, r := range append([]request{byArgoCD}, requests...) {
		at := synced.Created.Add(time.Duration(i) * time.Minute)
		timeline.Events = append(timeline.Events, &auditlog.Event{
			Action: auditlog.Write, Received: at, Completed: at, Identity: auditlog.Identity{User: r.user}, Manager: r.manager,
			State: json.RawMessage(testapp.With(string(state), r.patch)),
		})
	}
	timeline.Events[0].Action = auditlog.Create
	return story.Wait(time.Hour).Gathered(func(g *facts.Gathered) { g.Timelines = []facts.Timeline{timeline} })
}

func TestRevertedChange(t *testing.T) {
	const operator = "system:serviceaccount:tools:operator"
	image := testapp.Container("image: 'web:hotfix'")
	restart := "spec: {template: {metadata: {annotations: {kubectl.kubernetes.io/restartedAt: now}}}}"
	runRows(t, []row{
		{
			name: "a sync undoes a person's change", story: logged(t, web, request{"ann", "kubectl-set", image}, byArgoCD),
			want: want("reverted-change high Deployment/web containers[web].image by kubectl-set"), mentions: []string{"ann set", "web:hotfix", "A sync undid it after 60 s"},
		},
		{
			name: "another person takes it out", story: logged(t, web, request{"ann", "k9s", privileged}, request{"bob", "kubectl-edit", "{}"}),
			want: want("reverted-change critical Deployment/web containers[web].securityContext.privileged by k9s"), mentions: []string{"bob undid it"},
		},
		{
			name: "the log ends before the undoing", story: logged(t, web, request{"ann", "kubectl-set", image}),
			want: want("reverted-change high Deployment/web containers[web].image by kubectl-set"), mentions: []string{"does not show by what"},
		},
		{
			name: "a person's own script", story: logged(t, web, request{"ann", "script", "spec: {replicas: 9}"}, byArgoCD),
			want: want("reverted-change medium Deployment/web spec.replicas by script"),
		},
		{
			name:  "a controller oversteps again and again",
			story: logged(t, web, request{operator, "manager", privileged}, byArgoCD, request{operator, "manager", privileged}, byArgoCD),
			want:  want("reverted-change critical Deployment/web containers[web].securityContext.privileged by manager"),
		},
		{
			name:  "it was made once more, and stands",
			story: logged(t, web.Edit("k9s", "Deployment", privileged), request{"ann", "k9s", privileged}, byArgoCD, request{"bob", "k9s", privileged}),
			want:  want("unmanaged-field critical Deployment/web containers[web].securityContext.privileged by k9s"),
		},
		{name: "a controller changes what matters little", story: logged(t, web, request{operator, "manager", "spec: {replicas: 9}"}, byArgoCD)},
		{name: "a controller is at its job", story: logged(t, web, request{operator, "keel", image}, byArgoCD)},
		{name: "a sync takes out a restart's mark", story: logged(t, web, request{"ann", "kubectl-rollout", restart}, byArgoCD)},
		{name: "a release is rolled back", story: logged(t, web, request{byArgoCD.user, byArgoCD.manager, image}, byArgoCD)},
	})
}
