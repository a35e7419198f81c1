package check_test

import (
	"testing"

	"github.com/driftaudit/driftaudit/audit/internal/testapp"
)

func TestSyncKeepsLiveValue(t *testing.T) {
	twoParts := testapp.With(testapp.Widget, "spec: {parts: [{name: a, weight: 5}, {name: b, weight: 5}]}")
	renamed := testapp.With(testapp.Widget, "spec: {parts: [{name: a, weight: 5}, {name: c, weight: 5}]}")
	ignoring := widgets.Commit(twoParts).Sync().Rule("group: example.com, kind: Widget, jsonPointers: [/spec/parts/0/weight]")
	runRows(t, []row{
		{
			name: "a rule inside a list freezes the whole list", story: ignoring.SyncOptions(respect).Commit(renamed).OutOfSync("Widget"),
			want: want("sync-keeps-live-value medium Widget/widget spec.parts[1].name in c2"), mentions: want("the whole of spec.parts"),
		},
		{
			name:  "a field outside the list is delivered",
			story: ignoring.SyncOptions(respect).Commit(testapp.With(twoParts, "spec: {size: 2}")).OutOfSync("Widget"),
			want:  want("pending-sync info Widget/widget spec.size in c2"),
		},
		{name: "syncs do not respect the rule", story: ignoring.Commit(renamed).Sync()},
	})
}
