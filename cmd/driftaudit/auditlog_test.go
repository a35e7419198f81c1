package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/recording"
)

func TestAnAuditLogsPeopleAndEventsOutlastIt(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	recorded, err := recording.UnpackFrom(os.DirFS("../../audit/testdata/who"), w.path("etc/recording"))
	must(t, err)
	w.write("etc/key", "the same key for each run of a test")
	w.write("etc/config.yaml", "{maskKeyFile: key, auditLog: {pseudonyms: true, clusters: {in-cluster: [recording/audit.log.gz]}}}")
	run := []string{"run", "--snapshot=" + recorded.Snapshot, "--repo-map=" + recording.Origin + "=" + recorded.Sources, "--archive=archive"}
	audit := func(flags ...string) (events int, actor result.Actor) {
		printed := w.run(0, slices.Concat(run, flags)...)
		if strings.Contains(printed+w.read("out/report.json")+w.read("out/report.html"), "oncall@") {
			t.Error("a name is shown in spite of pseudonyms")
		}
		for _, finding := range w.result("out").Findings {
			if finding.Event != nil {
				events++
			} else if finding.Application == "argocd/gateway" && len(finding.Actors) == 1 {
				actor = finding.Actors[0]
			}
		}
		equal(t, "resolved", len(w.result("out").Resolved), 0)
		return events, actor
	}

	events, first := audit("--config=etc/config.yaml")
	equal(t, "events at first", events, 3)
	contains(t, first.User, "person-")
	events, _ = audit("--config=etc/config.yaml")
	equal(t, "events from the same log", events, 0)
	_, carried := audit("--mask-key=etc/key", "--pseudonyms")
	first.Carried = true
	equal(t, "the actor, with the log gone", carried, first)

	contains(t, w.run(0, "replay", "archive/runs/1", "--out=replayed"), "The findings equal those archived in run 1")
	contains(t, w.run(2, slices.Concat(run, []string{"--audit-log=absent.log"})...), "absent.log")
	contains(t, w.run(1, slices.Concat(run, []string{"--audit-log=etc/key"})...), "holds no Kubernetes audit event")
	contains(t, w.run(2, "schedule", "--schedule=0 5 * * *", "--audit-log=-"), "a schedule needs a file")
}
