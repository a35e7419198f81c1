package audit_test

import (
	"testing"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

func TestWithoutManagedFieldsControllersAndPendingRemovalsRaiseNoAlarm(t *testing.T) {
	r := openRecording(t, shapes3)
	r.edit(t, func(_ kube.Key, content kube.Content) bool {
		delete(kube.Map(content, "metadata"), "managedFields")
		return true
	})
	res := run(t, selecting(r, "everyday*", "rule-as-meant*", "rule-whole-data*", "unsynced-ssa", "unsynced-ssd", "hid-rollback"))
	assertAlarms(t, res.Findings, "ignored-cluster-change Deployment/app /spec/template/spec/containers/0/image")
	due("pending-sync", result.Info, "env[A]").assertPaid(t, findingsOf(res, "argocd/unsynced-ssa"))
}

func TestWithoutGitAFieldTakenFromAServerSideApplyIsNotCalledAdded(t *testing.T) {
	options := selecting(openRecording(t, shapes3), "image-hand-ssa", "paused-ssa", "unrespected-ssa", "headless")
	options.NoGit = true
	res := run(t, options)

	changed := findingsOf(res, "argocd/image-hand-ssa")
	due("unmanaged-field", result.High, "Look at Git").assertPaid(t, changed)
	if snippets := changed[0].Fix.Snippets; len(snippets) > 0 {
		t.Errorf("the fix would remove an image that Git sets: %v", snippets)
	}
	due("unmanaged-field", result.Medium, "kubectl patch").assertPaid(t, findingsOf(res, "argocd/paused-ssa"))
	assertAlarms(t, findingsOf(res, "argocd/unrespected-ssa"))
	due("sync-failed", result.Medium, "cannot be changed").assertPaid(t, findingsOf(res, "argocd/headless"))
}
