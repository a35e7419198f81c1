package check_test

import (
	"testing"

	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/testapp"
	"github.com/driftaudit/driftaudit/audit/result"
)

func TestStaleStatus(t *testing.T) {
	const edit = "data: {color: red}"
	frozen := config.App(testapp.Annotated("skip-reconcile", "true"))
	movedOn := func(g *facts.Gathered) { g.Heads = []result.Commit{{SHA: "c9"}} }
	runRows(t, []row{
		{
			name: "skip-reconcile hides an edit", story: frozen.Edit("kubectl-edit", "ConfigMap", edit),
			want: want("stale-status medium ConfigMap/config data.color by kubectl-edit"), mentions: want("skip-reconcile"),
		},
		{
			name: "the controller has stalled", story: config.LastCompared().Edit("kubectl-edit", "ConfigMap", edit).Wait(day),
			want: want("stale-status medium ConfigMap/config data.color by kubectl-edit"), mentions: want("last compared"),
		},
		{
			name: "Argo CD compares a cached render", story: config.Commit(green),
			want: want("stale-status high ConfigMap/config data.color in c2"), mentions: want("cached"),
		},
		{
			name:  "manifest-generate-paths misses an input",
			story: config.App(testapp.Annotated("manifest-generate-paths", "../other")).Commit(green),
			want:  want("stale-status high ConfigMap/config data.color in c2"), mentions: want("../other"),
		},
		{name: "a live run sees a commit that was missed", story: frozen.Live().Gathered(movedOn), want: want("stale-status medium in c9")},
		{name: "Git has moved on since an old snapshot", story: frozen.Gathered(movedOn)},
	})
}
