package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/testcluster"
	"github.com/driftaudit/driftaudit/internal/testsmtp"
)

func TestLiveClusterIsAuditedWithOnlyGetAndList(t *testing.T) {
	t.Parallel()
	s, cart, till := newShop(t, "live"), app{name: "cart"}, app{name: "till", helm: marked + "-parameter"}
	s.deploy(cart, till)
	w := s.workspace(readEverything)
	w.run(0, "run", "--fail-on=info", "--fail-on-gaps")
	equal(t, "coverage", coverageOf(w.result("out")), map[string]result.Coverage{"cart": result.Audited, "till": result.Audited})

	s.edit(cart, "Deployment", addLabel)
	s.edit(till, "Deployment", addEnv)
	contains(t, w.run(3, "run", "--fail-on=low"), "report.html", "report.xlsx")
	live := w.result("out")
	equal(t, "findings", fieldsOf(live.Findings), []string{"cart" + labelFinding, "till" + envFinding})
	for _, finding := range live.Findings {
		equal(t, "writer and verdict", finding.Writer+" "+finding.ArgoCDSays, "kubectl-edit Synced")
	}
	contains(t, live.Run.Clusters[0].ReadBy, "system:serviceaccount:default:live")

	w.run(0, "run", "--no-git")
	equal(t, "findings with no Git", fieldsOf(w.result("out").Findings), fieldsOf(live.Findings))

	// A snapshot holds no credentials, so they come from the config.
	w.write("mask.key", "the same key for both commands")
	w.write("token", gitPassword+"\n")
	w.write("config.yaml", fmt.Sprintf("{maskKeyFile: mask.key, repositories: [{url: %q, username: argocd, password: {file: token}}]}", s.repo.URL))
	w.run(0, "snapshot", "--config=config.yaml", "--out=cluster.json.gz")
	w.run(0, "run", "--config=config.yaml", "--snapshot=cluster.json.gz")
	saved := w.result("out")
	equal(t, "findings from a snapshot", fieldsOf(saved.Findings), fieldsOf(live.Findings))
	equal(t, "coverage from a snapshot", coverageOf(saved)["cart"], result.Audited)
}

func TestSuccessiveRunsFollowEachFinding(t *testing.T) {
	t.Parallel()
	s, cart, till := newShop(t, "weeks"), app{name: "cart"}, app{name: "till"}
	s.deploy(cart, till)
	w := s.workspace(readEverything)
	run := func(waivers string) (*result.Result, map[string]string) {
		w.write("waivers.yaml", waivers)
		w.run(0, "run", "--archive=archive", "--waivers=waivers.yaml")
		res, states := w.result("out"), map[string]string{}
		for _, finding := range slices.Concat(res.Findings, res.Resolved, res.Unverified) {
			states[fieldsOf([]result.Finding{finding})[0]] = string(finding.Status) + map[bool]string{true: ", waived"}[finding.Waived()]
		}
		return res, states
	}

	s.edit(cart, "Deployment", addLabel)
	first, states := run("")
	equal(t, "first run", states, map[string]string{"cart" + labelFinding: "new"})

	s.edit(till, "Deployment", addEnv)
	_, states = run(waiver("*/cart", "2099-01-01"))
	equal(t, "second run", states, map[string]string{"cart" + labelFinding: "ongoing, waived", "till" + envFinding: "new"})

	s.edit(till, "Deployment", `[{op: remove, path: /spec/template/spec/containers/0/env}]`)
	s.gitDown.Store(true)
	_, states = run("")
	equal(t, "with Git down", states, map[string]string{"cart" + labelFinding: "ongoing", "till" + envFinding: "unverified"})

	s.gitDown.Store(false)
	last, states := run(waiver("*/cart", "2020-01-01"))
	equal(t, "last run", states, map[string]string{"cart" + labelFinding: "ongoing", "till" + envFinding: "resolved"})
	equal(t, "the waiver", last.Waivers[0].State, result.WaiverExpired)
	equal(t, "first seen", last.Findings[0].FirstSeen, first.Run.Time)
	w.run(0, "verify", "archive")
	w.run(0, "replay", "archive/runs/3")
}

// addCluster registers another API server with Argo CD, by a token that can only read.
func (s *shop) addCluster(name string, cluster *testcluster.Cluster) (token string) {
	s.t.Helper()
	account, err := cluster.CreateAccount(s.t.Context(), testcluster.Account{Name: "argocd-manager", Rules: []rbacv1.PolicyRule{readEverything}})
	must(s.t, err)
	ca, err := json.Marshal(account.CAData)
	must(s.t, err)
	s.addSecret("cluster", fmt.Sprintf(`{name: %s, server: %q, config: '{"bearerToken": %q, "tlsClientConfig": {"caData": %s}}'}`,
		name, account.Host, account.BearerToken, ca))
	return account.BearerToken
}

func TestTwoClustersAndThenOneOfThemStopped(t *testing.T) {
	t.Parallel()
	s := newShop(t, "fleet")
	edge, err := testcluster.Start()
	must(t, err)
	stop := sync.OnceValue(edge.Stop)
	t.Cleanup(func() { must(t, stop()) })
	token := s.addCluster("edge", edge)
	home := app{name: "home"}
	byName := app{name: "by-name", on: edge, destination: "name: edge"}
	byServer := app{name: "by-server", on: edge, destination: fmt.Sprintf("server: %q", edge.Config.Host)}
	s.deploy(home, byName, byServer)
	s.edit(home, "Deployment", addLabel)
	s.edit(byName, "Deployment", addEnv)

	w := s.workspace(readEverything)
	w.write("console.txt", w.run(0, "run", "--fail-on-gaps", "--archive=archive", "--log-level=debug"))
	both := w.result("out")
	equal(t, "findings", fieldsOf(both.Findings), []string{"by-name" + envFinding, "home" + labelFinding})
	equal(t, "clusters", len(both.Run.Clusters), 2)

	must(t, stop())
	w.write("console-stopped.txt", w.run(3, "run", "--fail-on-gaps", "--archive=archive", "--log-level=debug"))
	one := w.result("out")
	equal(t, "coverage", coverageOf(one), map[string]result.Coverage{"home": result.Audited, "by-name": result.Failed, "by-server": result.Failed})
	equal(t, "findings", fieldsOf(one.Findings), []string{"home" + labelFinding})
	equal(t, "unverified", fieldsOf(one.Unverified), []string{"by-name" + envFinding})
	equal(t, "resolved", len(one.Resolved), 0)
	w.holdsNone([]string{token, marked}, w.files("")...)
}

func TestDoctorSaysWhatToFix(t *testing.T) {
	t.Parallel()
	s := newShop(t, "doctor")
	s.deploy(app{name: "cart"})
	w := s.workspace(readEverything)
	inbox := w.mailTo(testsmtp.Options{}, "archive: {location: archive}\n")
	contains(t, w.run(0, "doctor", "--config=config.yaml"), "repository "+s.repo.URL, "ok       archive", "ok       mail", " 0 failed")
	equal(t, "mails and reports", len(inbox.Take(t))+len(w.files("out")), 0)

	w = s.workspace(testcluster.Read("argoproj.io", "*"), testcluster.Read("", "configmaps"))
	w.mailTo(testsmtp.Options{}, "archive: {location: file/archive}\n")
	w.write("file", "")
	w.env = append(w.env, "DRIFTAUDIT_SMTP_PASSWORD=wrong")
	contains(t, w.run(1, "doctor", "--config=config.yaml"), "deployments", "verbs:", "repository "+s.repo.URL, "failure  archive", "failure  mail")
}
