package main

import (
	"path/filepath"
	"testing"

	"github.com/driftaudit/driftaudit/audit/result"
)

func TestAnArchiveOfTheFirstReleaseVerifiesAndReplays(t *testing.T) {
	kept, err := filepath.Abs("../../report/archive/e2e/testdata/v1")
	must(t, err)
	w := newWorkspace(t)
	contains(t, w.run(0, "verify", kept, "--public-key", filepath.Join(kept, "key.pub")), "The archive is intact")
	contains(t, w.run(0, "replay", kept), "those archived in run 3")
}

func TestAReplayTellsOtherWordsFromOtherFindings(t *testing.T) {
	with := func(change func(*result.Finding)) *result.Result {
		finding := result.Finding{ID: "1", Severity: result.Low, Summary: "As it was.", Fields: []result.Field{{Pointer: "/a"}}}
		change(&finding)
		return &result.Result{Findings: []result.Finding{finding}}
	}
	archived, inOtherWords := with(func(*result.Finding) {}), with(func(f *result.Finding) { f.Summary = "Better." })
	equal(t, "differences", compareResults(archived, inOtherWords), nil)
	equal(t, "reworded", []int{reworded(archived, archived), reworded(archived, inOtherWords)}, []int{0, 1})

	for what, change := range map[string]func(*result.Finding){
		"severity": func(f *result.Finding) { f.Severity = result.High },
		"field":    func(f *result.Finding) { f.Fields[0].Pointer = "/b" },
		"commit":   func(f *result.Finding) { f.Commit = &result.Commit{SHA: "c1"} },
		"actor":    func(f *result.Finding) { f.Actors = []result.Actor{{User: "oncall@example.com"}} },
	} {
		equal(t, "with another "+what, compareResults(archived, with(change)), []string{"changed: finding 1"})
	}
}
