package audit

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/snapshot"
	"github.com/driftaudit/driftaudit/audit/internal/triage"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

func TestAPanicFailsOneApplication(t *testing.T) {
	g := &gatherer{Options: Options{Log: slog.New(slog.DiscardHandler)}}
	entries := []*facts.Entry{{Gathered: &facts.Gathered{}}, {Gathered: &facts.Gathered{}}}
	g.each("rendering", entries, func(entry *facts.Entry) {
		if entry == entries[0] {
			panic("surprise")
		}
		entry.Render = &facts.Render{}
	})
	if !strings.Contains(entries[0].Failed, "surprise") || entries[1].Failed != "" || entries[1].Render == nil {
		t.Errorf("first: %+v, second: %+v", entries[0].Gathered, entries[1].Gathered)
	}
	if !strings.Contains(entries[0].Failed, "(parallel_test.go:") {
		t.Errorf("%q does not say where the panic came from", entries[0].Failed)
	}
}

func TestAPanicInJudgingFailsOneApplication(t *testing.T) {
	cluster := snapshot.NewCluster()
	entry := &facts.Entry{Application: &argocd.Application{Object: &kube.Object{}}, Gathered: &facts.Gathered{Render: &facts.Render{}}}
	read := &snapshot.Snapshot{ControlPlane: &snapshot.ControlPlane{}, Clusters: []*snapshot.Cluster{cluster}}
	installation := facts.NewInstallation(read, argocd.NewSettings("argocd", argocd.Version{}, nil, nil, nil), triage.New(nil, nil), []*facts.Entry{entry})
	entry.Render.Manifests = []argocd.Manifest{{Object: &kube.Object{}}} // It has no JSON to decode.

	v := judgeEntry(installation, entry, Policy{})
	if v.application.Coverage != result.Failed || len(v.gaps) != 1 || !strings.Contains(v.application.Reason, "a fault in driftaudit") {
		t.Errorf("%+v with gaps %v", v.application, v.gaps)
	}
}
