package audit

import (
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftaudit/driftaudit/audit/internal/snapshot"
)

func TestApplicationsAreReadAgainAfterAnyFurtherListing(t *testing.T) {
	job, secret := schema.GroupKind{Group: "batch", Kind: "Job"}, schema.GroupKind{Kind: "Secret"}
	plan := func(cluster int, kind schema.GroupKind, versions ...string) map[int]snapshot.Plan {
		return map[int]snapshot.Plan{cluster: {Full: map[schema.GroupKind][]string{kind: versions}}}
	}
	for name, c := range map[string]struct {
		done, needed map[int]snapshot.Plan
		want         bool
	}{
		"the same":              {plan(0, job, "v1"), plan(0, job, "v1"), true},
		"fewer versions":        {plan(0, job, "v1", "v2"), plan(0, job, "v2"), true},
		"another kind":          {plan(0, secret, "v1"), plan(0, job, "v1"), false},
		"another version":       {plan(0, job, "v1"), plan(0, job, "v2"), false},
		"another cluster":       {plan(0, job, "v1"), plan(1, job, "v1"), false},
		"the preferred version": {plan(0, job, "v2"), plan(0, job), false},
	} {
		if got := covers(c.done, c.needed); got != c.want {
			t.Errorf("%s: covered is %t", name, got)
		}
	}
}
