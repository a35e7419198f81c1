package audit_test

import (
	"testing"

	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/recording"
)

func TestDisagreementsAreListed(t *testing.T) {
	r := openRecording(t, recording.ArgoCD3)
	r.edit(t, func(key kube.Key, content kube.Content) bool { says("newsletter", "Synced")(key, content); return true })
	res := run(t, selecting(r, "newsletter"))
	listed := applicationOf(res, "argocd/newsletter").Disagreements
	if n := res.Run.Agreement.Compared - res.Run.Agreement.Agreed; n == 0 || len(listed) != n || listed[0].ArgoCDSays != "Synced" {
		t.Errorf("of %+v, these are listed: %+v", res.Run.Agreement, listed)
	}
}
