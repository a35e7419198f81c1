package jq

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/sandbox"
)

func TestWhatIsPlain(t *testing.T) {
	for text, want := range map[string]bool{
		`.spec.containers[]? | select(.name == "a" or (.image | startswith("b") | not)) | .env[0]`: true,
		`.metadata.annotations."a/b", .data["c"]) | del(.d`:                                        true,

		`.[("x" * 9)]`: false, `.["\(.a)"]`: false, `.a[[range(9)] | length]`: false, `def f: f; f`: false, `..`: false, `.a[1:]`: false,
		`. as $x | .a`: false, `select([., .] == 1)`: false, `select(until(false; .))`: false, `.a + .a`: false, `.a | tojson`: false,
		`select(test(.a))`: false, strings.Repeat("(", 100_000): false,
	} {
		if e := Compile(text); e.Err != nil || e.Plain != want {
			t.Errorf("%s: plain is %t, with %v", text, e.Plain, e.Err)
		}
	}
}

func TestAPlainExpressionThatTakesManyStepsGoesToTheRunner(t *testing.T) {
	var answers Answers
	answers.RunWith(func(*Expression, any) (Answer, error) { return Answer{}, sandbox.ErrTime })
	doubling := Compile(strings.Repeat("(., .) | ", 40) + "empty")
	if got := answers.Of(doubling, kube.Content{}); !doubling.Plain || got.Failure != sandbox.ErrTime.Error() {
		t.Errorf("plain is %t, and the answer %v", doubling.Plain, got)
	}
}

func TestStoredAnswersAreGivenAgainInAnyOrder(t *testing.T) {
	e, objects := Compile(".a[0:1]"), []kube.Content{{"a": []any{1}}, {"a": []any{2}}, {"a": []any{3}}}
	want := []Answer{{Paths: [][]string{{"a", "0"}}}, {Failure: sandbox.ErrTime.Error()}, {Failure: sandbox.ErrTime.Error(), Untried: true}}
	var first, again Answers
	runs := 0
	first.RunWith(func(e *Expression, object any) (Answer, error) {
		if runs++; runs > 1 {
			return Answer{}, sandbox.ErrTime
		}
		return runHere(e, object)
	})
	for i, object := range objects {
		if diff := cmp.Diff(want[i], first.Of(e, object)); diff != "" || runs > 2 {
			t.Errorf("after %d runs: %s", runs, diff)
		}
	}
	stored, _ := json.Marshal(&first)
	if err := json.Unmarshal(stored, &again); err != nil {
		t.Fatal(err)
	}
	for _, i := range []int{2, 0, 1} {
		if diff := cmp.Diff(want[i], again.Of(e, objects[i])); diff != "" {
			t.Error(diff)
		}
	}
	if got := new(Answers).Of(e, objects[1]); got.Failure != "" {
		t.Errorf("another Application gets %v", got)
	}
}

func TestWithNoWorkerAGreedyExpressionIsStoppedBetweenSteps(t *testing.T) {
	if got := new(Answers).Of(Compile(`.[[range(1000) | "x" * 4000000] | length]`), kube.Content{}); got.Failure != sandbox.ErrMemory.Error() {
		t.Errorf("got %v", got)
	}
}
