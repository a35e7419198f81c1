package facts_test

import (
	"testing"

	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/testapp"
)

func TestWhereAHiddenDifferenceArose(t *testing.T) {
	respecting := ignoringColor.SyncOptions("RespectIgnoreDifferences=true")
	keptBlue := respecting.Commit(green).SyncKeeping("ConfigMap", "data: {color: blue}")
	for _, test := range []struct {
		name  string
		story testapp.Story
		want  facts.Origin
	}{
		{"Git changed", ignoringColor.Commit(green), facts.InGit},
		{"Git changed, and a sync wrote the old value back", keptBlue, facts.InGit},
		{"the same, with no history", keptBlue.WithoutHistory(), facts.UnknownOrigin},
		{"a person changed it", paintedByHand(ignoringColor, "red"), facts.InCluster},
		{"a person changed it, and a sync copied that", paintedByHand(respecting, "red").SyncKeeping("ConfigMap", "data: {color: red}"), facts.InCluster},
		{"a person went back to an earlier value", paintedByHand(ignoringColor.Commit(green).Sync(), "blue"), facts.InCluster},
	} {
		t.Run(test.name, func(t *testing.T) {
			if got := differenceAt(t, test.story, "data.color").HiddenOrigin(); got != test.want {
				t.Errorf("the origin is %d, want %d", got, test.want)
			}
		})
	}
}

func TestWasAppliedWithEitherKindOfApply(t *testing.T) {
	for _, option := range []string{"ServerSideApply=false", "ServerSideApply=true"} {
		synced := testapp.Story{}.SyncOptions(option).Commit(testapp.Config).Sync().OutOfSync("ConfigMap")
		if !differenceAt(t, paintedByHand(synced, "red"), "data.color").WasApplied() {
			t.Errorf("%s: a value that was synced and then edited counts as never applied", option)
		}
		if differenceAt(t, synced.Commit(green), "data.color").WasApplied() {
			t.Errorf("%s: a commit that waits counts as applied", option)
		}
	}
}
