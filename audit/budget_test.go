package audit_test

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/driftaudit/driftaudit/audit"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// greedy takes a gigabyte in one step.
const greedy = `.data["x" * 1000000000]`

var (
	endless    = []string{"until(false; .).a", "until(false; .).b", "until(false; .).c"}
	editedData = edited{configMapOf("c", "b", "1"), configMapOf("c", "b", "2")}
)

// judgeAndReplay fails unless the stored inputs give the same result, as they must with no worker and no limit.
func judgeAndReplay(ctx context.Context, t *testing.T, options audit.Options) *result.Result {
	t.Helper()
	inputs, err := audit.Gather(ctx, options)
	must(t, err)
	res := judge(t, inputs)
	var stored bytes.Buffer
	must(t, inputs.Write(&stored))
	inputs, err = audit.ReadInputs(&stored)
	must(t, err)
	assertSameResult(t, res, judge(t, inputs))
	return res
}

func checksOf(res *result.Result, id result.ApplicationID) []string {
	var checks []string
	for _, finding := range findingsOf(res, id) {
		checks = append(checks, finding.Check)
	}
	return slices.Sorted(slices.Values(checks))
}

func TestAnOverrunOfJQStaysWithItsObject(t *testing.T) {
	t.Parallel()
	e, rule := newTenancy(t), []string{`(select(.data.trap) | ` + greedy + `), .data.b`}
	res := judgeAndReplay(t.Context(), t, e.only(slices.Concat(
		e.tenant("a", rule, unchanged(configMapOf("a", "trap", "set")), editedData), e.tenant("z", rule, editedData))...))

	assertCoverage(t, res, "argocd/tenant-a", result.Partial, "ConfigMap c: the ignore rule "+rule[0]+" was not tried on it")
	if own := findingsOf(res, "argocd/tenant-a"); len(own) != 1 || !strings.Contains(own[0].Summary, "ConfigMap tenant-a/a: it takes too much memory") {
		t.Errorf("findings: %s", toJSON(t, own))
	}
	assertCoverage(t, res, "argocd/tenant-z", result.Audited, "")
	if checks := checksOf(res, "argocd/tenant-z"); !slices.Contains(checks, "ignored-cluster-change") || slices.Contains(checks, "rule-invalid") {
		t.Errorf("the other Application has %q", checks)
	}
}

func slowAndSound(e *tenancy) []kube.Content {
	return slices.Concat(e.tenant("a", endless, editedData), e.tenant("z", []string{`.data[["b"] | first]`}, editedData))
}

func assertOnlyTheSlowOneFailed(t *testing.T, res *result.Result, reason string) {
	t.Helper()
	assertCoverage(t, res, "argocd/tenant-a", result.Failed, reason)
	assertCoverage(t, res, "argocd/tenant-z", result.Audited, "")
	if slow, sound := checksOf(res, "argocd/tenant-a"), checksOf(res, "argocd/tenant-z"); len(slow) > 0 || !slices.Contains(sound, "ignored-cluster-change") {
		t.Errorf("they have %q and %q", slow, sound)
	}
}

func TestAnApplicationThatPassesItsBudgetFailsAlone(t *testing.T) {
	t.Parallel()
	e := newTenancy(t)
	options := e.only(slowAndSound(e)...)
	options.JudgeTimeout = 3 * time.Second
	assertOnlyTheSlowOneFailed(t, judgeAndReplay(t.Context(), t, options), "judging it was stopped at its limit of 3s")
}

func TestStoppingTheRunEndsTheJudging(t *testing.T) {
	t.Parallel()
	e := newTenancy(t)
	options := e.only(slowAndSound(e)...)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	options.Progress = func(stage string, _, _ int) {
		if stage == "comparing" {
			stop()
		}
	}
	res := judgeAndReplay(ctx, t, options)
	assertOnlyTheSlowOneFailed(t, res, "the run stopped before it was judged")
	if res.Run.Incomplete == "" {
		t.Error("the run is not marked incomplete")
	}
}
