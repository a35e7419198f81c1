package audit_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// fight is a ConfigMap that an operator rewrites, with Argo CD's status as it is at some moment of a round.
type fight struct {
	*world
	revision string
}

func fightOver(value string) string {
	return "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {stays: a" + value + "}}"
}

func (f *fight) deploy(value string) {
	f.world.deploy(fightOver(value))
	f.revision = f.repository.Git("rev-parse", "main")
}

func (f *fight) patch(patch string) {
	key := kube.Key{Group: "argoproj.io", Kind: "Application", Namespace: f.name + "-argocd", Name: f.name}
	must(f.t, f.cluster.Patch(f.t.Context(), key, "argocd-application-controller", patch))
}

func (f *fight) says(verdict string, selfHeals int) {
	now := time.Now().UTC()
	stamp := func(ago time.Duration) string { return now.Add(-ago).Format(time.RFC3339) }
	web := `{kind: ConfigMap, name: web`
	request := "{initiatedBy: {automated: false}, sync: {autoHealAttemptsCount: null, resources: null}}"
	if selfHeals > 0 {
		request = fmt.Sprintf("{initiatedBy: {automated: true}, sync: {autoHealAttemptsCount: %d, resources: [%s}]}}", selfHeals, web)
	}
	f.patch(fmt.Sprintf(`status: {reconciledAt: %q, sync: {status: %s, revision: %q}, resources: [%s, version: v1, namespace: %s, status: %[2]s}],
  history: [{id: 0, revision: %[3]q, deployedAt: %[6]q}],
  operationState: {phase: Succeeded, startedAt: %[7]q, finishedAt: %[7]q, operation: %[8]s, syncResult: {revision: %[3]q}}}`,
		stamp(-time.Second), verdict, f.revision, web, f.name, stamp(time.Minute), stamp(time.Second), request))
}

func TestAFightAtEachMomentOfARound(t *testing.T) {
	f := &fight{world: newWorld(t, "rounds", false)}
	rewrite := func() { f.edit("", "ConfigMap", "web", "settings-operator", "data: {mode: theirs}") }
	heal := func() { f.edit("", "ConfigMap", "web", "argocd-controller", "data: {mode: ours}") }
	found := func(baseline *result.Result, what string, want ...string) *result.Result {
		t.Helper()
		res := runAfter(t, baseline, f.options())
		findings := findingsOf(res, f.id())
		if got := alarms(findings); !slices.Equal(got, want) {
			t.Fatalf("%s: the findings are %q, want %q", what, got, want)
		}
		if baseline != nil && len(want) > 0 && findings[0].ID != findingsOf(baseline, f.id())[0].ID {
			t.Errorf("%s: the fight has another ID", what)
		}
		return res
	}
	const seen, inferred = "controller-fight ConfigMap/web /data/mode", "controller-fight ConfigMap/web"

	f.deploy(", mode: ours")
	f.says("Synced", 1)
	found(nil, "one edit was healed")
	f.says("Synced", 5)
	between := found(nil, "a first audit between two rounds", inferred)

	rewrite()
	first := found(nil, "Argo CD has yet to notice", seen)
	f.says("OutOfSync", 5)
	found(first, "Argo CD shows it", seen)
	named := found(between, "the field shows at last", seen)

	heal()
	found(first, "Argo CD has yet to see its own write", seen)
	f.says("Synced", 6)
	found(named, "between two rounds again", seen)
	f.says("Synced", 1)
	found(first, "between two rounds, with the count reset", seen)

	// Asking for the next sync clears the state of the last.
	f.patch(`{spec: {syncPolicy: {automated: {selfHeal: true}}},
  operation: {initiatedBy: {automated: true}, sync: {resources: [{kind: ConfigMap, name: web}]}}, status: {operationState: null}}`)
	found(first, "the next self-heal is about to start", seen)
	f.patch("operation: null")

	id := findingsOf(first, f.id())[0].ID
	f.says("Synced", 0)
	if got := found(first, "just after a sync by hand").Rechecks[id]; got.Status != result.Unverified {
		t.Errorf("just after a sync by hand, the fight is %+v", got)
	}
	f.deploy("")
	f.says("Synced", 0)
	if got := found(first, "Git has dropped the field").Rechecks[id]; got.Status != result.Resolved {
		t.Errorf("with the field dropped from Git, the fight is %+v", got)
	}
}
