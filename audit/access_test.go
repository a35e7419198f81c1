package audit_test

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/driftaudit/driftaudit/audit"
	"github.com/driftaudit/driftaudit/internal/testcluster"
)

func TestDiagnoseGivesRulesThatMendWhatItFound(t *testing.T) {
	w := newWorld(t, "doctor", false)
	w.deploy(`{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}`)
	account, err := w.cluster.CreateAccount(t.Context(), testcluster.Account{Name: "doctor"})
	must(t, err)
	options := w.options()
	must(t, testcluster.WriteKubeconfig(options.Access.Kubeconfig, account, nil))

	diagnoses := audit.Diagnose(t.Context(), options)
	if len(diagnoses) != 1 || diagnoses[0].Outcome != audit.OutcomeFailure || strings.Contains(diagnoses[0].Fix, "secrets") {
		t.Fatalf("with no permissions: %+v", diagnoses)
	}
	isWrong := func(d audit.Diagnosis) bool { return d.Outcome != audit.OutcomeOK }
	applied := map[string]bool{}
	// The server takes a moment to put new roles in force.
	for deadline := time.Now().Add(30 * time.Second); slices.ContainsFunc(diagnoses, isWrong); diagnoses = audit.Diagnose(t.Context(), options) {
		if time.Now().After(deadline) {
			t.Fatalf("the fixes left %+v", diagnoses)
		}
		for _, diagnosis := range diagnoses {
			if _, roles, _ := strings.Cut(diagnosis.Fix, "\n"); roles != "" && !applied[roles] {
				must(t, w.cluster.Apply(t.Context(), roles, testcluster.ApplyOptions{Manager: "kubectl"}))
				applied[roles] = true
			}
		}
		time.Sleep(200 * time.Millisecond)
	}
	var subjects []string
	for _, diagnosis := range diagnoses {
		subjects = append(subjects, diagnosis.Subject)
	}
	if diff := cmp.Diff([]string{"Argo CD", "cluster in-cluster", "repository " + origin + "fleet.git"}, subjects); diff != "" {
		t.Error(diff)
	}
}

func TestDiagnoseNamesTheClusterAndRepositoryThatFail(t *testing.T) {
	w := newWorld(t, "ailing", false)
	must(t, w.cluster.Apply(t.Context(), `{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: a, namespace: ailing-argocd},
  spec: {destination: {name: edge}, source: {repoURL: "`+origin+`absent.git"}}}`, testcluster.ApplyOptions{}))
	var failed []string
	for _, diagnosis := range audit.Diagnose(t.Context(), w.options()) {
		if diagnosis.Outcome == audit.OutcomeFailure && diagnosis.Fix != "" {
			failed = append(failed, diagnosis.Subject)
		}
	}
	if diff := cmp.Diff([]string{"cluster edge", "repository " + origin + "absent.git"}, failed); diff != "" {
		t.Error(diff)
	}
}

func TestASavedSnapshotGivesTheLiveAudit(t *testing.T) {
	w := newWorld(t, "saved", false)
	w.deploy("{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {a: canary-1, b: canary-2}}\n---\n" +
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {token: canary-3}}")
	w.edit("", "Secret", "db", "kubectl-edit", "stringData: {a: canary-4}")
	w.edit("", "ConfigMap", "settings", "kubectl-edit", "data: {debug: all}")
	options := w.options()
	options.MaskKey = []byte("a key of some length")
	var saved bytes.Buffer
	must(t, audit.Snapshot(t.Context(), options, &saved))
	if strings.Contains(saved.String(), "canary") || strings.Contains(saved.String(), "Y2FuYXJ5") {
		t.Error("the snapshot holds a secret value")
	}
	live := run(t, options)
	options.Access = audit.Access{Snapshots: []string{"-"}, Stdin: &saved}
	fromFile := run(t, options)
	if len(findingsOf(live, w.id())) < 2 {
		t.Errorf("the live audit found only %+v", live.Findings)
	}
	if diff := cmp.Diff(live.Findings, fromFile.Findings) + cmp.Diff(live.Gaps, fromFile.Gaps) + cmp.Diff(live.Warnings, fromFile.Warnings); diff != "" {
		t.Error(diff)
	}
}

func TestAMissingFileIsABadOption(t *testing.T) {
	absent := filepath.Join(t.TempDir(), "absent")
	for _, access := range []audit.Access{{Kubeconfig: absent}, {Snapshots: []string{absent}}} {
		if _, err := audit.Run(t.Context(), audit.Options{Access: access}); !errors.Is(err, audit.ErrBadOptions) || !strings.Contains(fmt.Sprint(err), absent) {
			t.Errorf("%+v gave %v", access, err)
		}
	}
}
