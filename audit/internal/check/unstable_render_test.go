package check_test

import (
	"testing"

	"github.com/driftaudit/driftaudit/audit/internal/testapp"
)

func TestUnstableRender(t *testing.T) {
	token := func(value string) string { return testapp.With(testapp.Config, "data: {token: "+value+"}") }
	changing := testapp.Deployed(token("a")).Commit(token("b"))
	runRows(t, []row{
		{
			name: "each render draws a value", story: changing.RendersAgainAs(token("c")).OutOfSync("ConfigMap"),
			want: want("unstable-render low ConfigMap/config data.token"), mentions: want("/data/token"),
		},
		{
			name: "the second render agrees with the first", story: changing.RendersAgainAs(token("b")).OutOfSync("ConfigMap"),
			want: want("pending-sync info ConfigMap/config data.token in c2"),
		},
		{name: "an ignore rule is there for it", story: changing.RendersAgainAs(token("c")).Rule("kind: ConfigMap, jsonPointers: [/data/token]")},
	})
}
