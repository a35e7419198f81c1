package main

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/testsmtp"
)

func TestThreeShardsEqualOneRun(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	inbox := w.mailTo(testsmtp.Options{}, "")
	w.write("mask.key", "one key for both runs")
	w.run(0, onRecording("run", "--mask-key=mask.key", "--out=whole")...)

	var shards []*process
	common := w.env
	for index := range 3 {
		w.env = slices.Concat(common, []string{fmt.Sprint("JOB_COMPLETION_INDEX=", index)})
		shards = append(shards, w.start(onRecording("run", "--mask-key=mask.key", "--config=config.yaml",
			"--archive=archive", "--shard-count=3", "--run-id=job-1")...))
	}
	for _, shard := range shards {
		shard.wait(0)
	}

	whole, merged := w.result("whole"), w.result("out")
	contains(t, fmt.Sprint(fieldsOf(whole.Findings)), "shared-resource", "untracked-resource", "rule-matches-nothing")
	// What a chart draws at random differs between any two runs.
	for _, finding := range slices.Concat(whole.Findings, merged.Findings) {
		for i := range finding.Fields {
			if finding.Check == "unstable-render" {
				finding.Fields[i].Desired = nil
			}
		}
	}
	equal(t, "findings", merged.Findings, whole.Findings)
	equal(t, "Applications", merged.Applications, whole.Applications)
	equal(t, "ignore rules", merged.IgnoreRules, whole.IgnoreRules)
	equal(t, "gaps", merged.Gaps, whole.Gaps)
	equal(t, "mails", len(inbox.Take(t)), 1)
	equal(t, "archived runs", len(w.archivedReports()), 1)
	w.run(0, "verify", "archive")
	contains(t, w.run(0, "replay", "archive"), "The findings equal")
}

func TestMissingShardIsAGapUntilItHasRun(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	shard := func(more ...string) []string {
		return onRecording("run", append(more, "--no-git", "--parts=parts", "--run-id=job-1")...)
	}
	merge := []string{"merge", "--parts=parts", "--run-id=job-1", "--baseline=out"}
	contains(t, w.run(1, merge...), "no shard of the run")

	w.run(3, shard("--shard=0/2", "--shard-wait=10ms", "--fail-on-gaps")...)
	alone := w.result("out")
	if counts := alone.Totals.Applications; counts.Failed == 0 || counts.Partial == 0 {
		t.Fatalf("with one of two shards: %+v", counts)
	}
	for _, app := range alone.Applications {
		if app.Coverage == result.Failed {
			contains(t, app.Reason, "shard")
		}
	}

	// A part that is damaged counts as missing.
	before := w.files("parts")
	w.run(0, shard("--shard=1/2")...)
	for _, path := range w.files("parts") {
		if !slices.Contains(before, path) {
			must(t, os.Truncate(path, 1000))
		}
	}
	contains(t, w.run(0, merge...), "part cannot be read")
	equal(t, "coverage", w.result("out").Totals.Applications, alone.Totals.Applications)

	w.run(0, shard("--shard=1/2")...)
	w.run(0, merge...)
	counts := w.result("out").Totals.Applications
	equal(t, "coverage", counts, result.CoverageCounts{Discovered: alone.Totals.Applications.Discovered, Partial: counts.Discovered})
	equal(t, "parts left", len(w.files("parts")), 0)
}
