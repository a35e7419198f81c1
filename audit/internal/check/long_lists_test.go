package check_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/audit/internal/check"
	"github.com/driftaudit/driftaudit/audit/internal/testapp"
)

// longListStories have so many differences in one object. They are by the check that should explain those.
func longListStories(size int) map[string]testapp.Story {
	variables := func(value string) string {
		items := make([]string, size)
		for i := range items {
			items[i] = fmt.Sprintf("{name: V%d, value: %s}", i, value)
		}
		return testapp.Container("env: [" + strings.Join(items, ", ") + "]")
	}
	before := testapp.Deployed(testapp.With(testapp.Web, variables("a")))
	released := before.Commit(testapp.With(testapp.Web, variables("b")))
	return map[string]testapp.Story{
		"pending-sync":       released.OutOfSync("Deployment"),
		"sync-failed":        released.SyncFails("Deployment", "exceeded quota").OutOfSync("Deployment"),
		"immutable-field":    released.SyncFails("Deployment", "field is immutable").OutOfSync("Deployment"),
		"controller-fight":   before.Edit("some-controller", "Deployment", variables("b")).OutOfSync("Deployment"),
		"ignored-git-change": released.Ignore("jsonPointers: [/spec/template]"),
	}
}

func TestALongListIsOneFinding(t *testing.T) {
	const size = 400
	for want, story := range longListStories(size) {
		findings := check.Explain(story.Evidence(t))
		if len(findings) == 0 || findings[0].Check.ID != want || len(findings[0].Differences) != size {
			t.Errorf("want %s with %d fields, got %.500s", want, size, fmt.Sprint(check.PrintAll(findings)))
		}
	}
}

// Past 300 items, kubectl's own merge is too slow to simulate a sync with.
func TestALongListIsJudgedAsAShortOne(t *testing.T) {
	judged := func(size int) map[string]string {
		variables := func(from, to int) string {
			var items []string
			for i := from; i < to; i++ {
				items = append(items, fmt.Sprintf("{name: V%d, value: a}", i))
			}
			return testapp.Container("env: [" + strings.Join(items, ", ") + "]")
		}
		before, outcomes := testapp.Deployed(testapp.With(testapp.Web, variables(0, size))), map[string]string{}
		for name, story := range map[string]testapp.Story{
			"Git drops half":   before.Commit(testapp.With(testapp.Web, variables(0, size/2))).OutOfSync("Deployment"),
			"Git replaces all": before.Commit(testapp.With(testapp.Web, variables(size, 2*size))).OutOfSync("Deployment"),
			"Git adds":         before.Commit(testapp.With(testapp.Web, variables(0, 2*size))).OutOfSync("Deployment"),
			"Git drops what a hand has edited": before.Edit("kubectl-edit", "Deployment", strings.ReplaceAll(variables(size/2, size), "value: a", "value: b")).
				Commit(testapp.With(testapp.Web, variables(0, size/2))).OutOfSync("Deployment"),
			"no managedFields": before.Commit(testapp.With(testapp.Web, variables(0, size/2))).OutOfSync("Deployment").WithoutManagedFields(),
			"a hand adds":      before.Edit("kubectl-edit", "Deployment", variables(size, 2*size)),
		} {
			for _, finding := range check.Explain(story.Evidence(t)) {
				first := finding.Differences[0]
				outcomes[name] += fmt.Sprintln(finding.Check.ID, 2*len(finding.Differences)/size, "halves", first.Shown, first.NextSync())
			}
		}
		return outcomes
	}
	if short, long := judged(20), judged(400); len(short) != 6 || !maps.Equal(short, long) {
		t.Errorf("a short list gives %q\nand a long one %q", short, long)
	}
}

// BenchmarkLongLists should take three times as long for three times the items.
func BenchmarkLongLists(b *testing.B) {
	for _, size := range []int{1000, 3000} {
		for name, story := range longListStories(size) {
			told := story.Tell(b)
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				for b.Loop() {
					check.Explain(told.Installation.Examine(told.Entry))
				}
			})
		}
	}
}
