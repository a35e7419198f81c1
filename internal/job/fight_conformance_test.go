//go:build conformance

package job_test

import (
	"context"
	"io"
	"log/slog"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/driftaudit/driftaudit/audit"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/job"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/testargocd"
	"github.com/driftaudit/driftaudit/internal/testgit"
	"github.com/driftaudit/driftaudit/report/archive"
)

const (
	settings = "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {mode: ours, stays: a}}"
	workload = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 2, selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "web:1"}]}}}}`
)

type silent struct{}

func (silent) StartProgress() func(string, int, int)    { return nil }
func (silent) EndProgress()                             {}
func (silent) Summarize(*result.Result, []string) error { return nil }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestTwentyAuditsOfAFightResolveNothing(t *testing.T) {
	// Self-heal would otherwise back off to five minutes, and most audits would see the same moment.
	options := testargocd.Options{Env: []string{"ARGOCD_APPLICATION_CONTROLLER_SELF_HEAL_BACKOFF_CAP_SECONDS=2"}}
	testargocd.Run(t, options, func(t *testing.T, argo *testargocd.ArgoCD) {
		argo.Commit("Add two", testgit.Files{"rewritten/web.yaml": settings, "scaled/web.yaml": workload})
		for _, name := range []string{"rewritten", "scaled"} {
			argo.CreateApplication(name, "spec: {syncPolicy: {automated: {selfHeal: true}}}")
		}
		argo.Await("the first sync", testargocd.Idle, "rewritten", "scaled")

		ctx, stop := context.WithCancel(t.Context())
		var controllers sync.WaitGroup
		defer controllers.Wait()
		defer stop()
		control := func(seed uint64, key kube.Key, manager, patch string, subresources ...string) {
			for random := rand.New(rand.NewPCG(seed, 0)); ctx.Err() == nil; time.Sleep(time.Duration(random.IntN(5000)) * time.Millisecond) {
				if err := argo.Cluster.Patch(ctx, key, manager, patch, subresources...); err != nil && ctx.Err() == nil {
					t.Error(err)
				}
			}
		}
		controllers.Go(func() {
			control(1, kube.Key{Kind: "ConfigMap", Namespace: "rewritten", Name: "web"}, "settings-operator", "data: {mode: theirs}")
		})
		controllers.Go(func() {
			control(2, kube.Key{Group: "apps", Kind: "Deployment", Namespace: "scaled", Name: "web"}, "kube-controller-manager", "spec: {replicas: 5}", "scale")
		})
		argo.Await("three rounds", func(app kube.Content) bool {
			rounds, _ := kube.Get(app, "status", "operationState", "operation", "sync", "autoHealAttemptsCount").(int64)
			return rounds >= 3
		}, "rewritten", "scaled")

		evidence, err := archive.Open(t.Context(), archive.Config{Location: t.TempDir()}, nil)
		must(t, err)
		log, random := slog.New(slog.DiscardHandler), rand.New(rand.NewPCG(3, 0))
		ids, betweenRounds := map[string]bool{}, 0
		for n := range 20 {
			time.Sleep(time.Duration(random.IntN(1500)) * time.Millisecond)
			res, err := job.New(job.Options{
				Out: t.TempDir(), Archive: evidence, Log: log, Console: silent{}, Record: job.Record{WriteConfig: func(io.Writer) error { return nil }},
			}).Run(t.Context(), audit.Options{Access: audit.Access{Kubeconfig: argo.Kubeconfig}})
			must(t, err)
			for _, finding := range append(res.Resolved, res.Unverified...) {
				t.Errorf("audit %d: %s is %s: %s %s", n+1, finding.Check, finding.Status, finding.Summary, finding.StatusReason)
			}
			for _, finding := range res.Findings {
				t.Logf("audit %d: %s is %s, with a %s %s %q", n+1, finding.Application, finding.ArgoCDSays, finding.Status, finding.Check, finding.StatusReason)
				if ids[finding.ID] = true; finding.StatusReason != "" || len(finding.Fields) == 0 {
					betweenRounds++
				}
				if finding.Check != "controller-fight" {
					t.Errorf("audit %d: %s: %s", n+1, finding.Check, finding.Summary)
				}
			}
		}
		t.Logf("%d of 40 sightings fell between two rounds", betweenRounds)
		if len(ids) != 2 || betweenRounds == 0 || betweenRounds == 40 {
			t.Errorf("there were %d findings; want the two fights, each seen at different moments", len(ids))
		}
	})
}
