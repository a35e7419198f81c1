//go:build unix

package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/recording"
	"github.com/driftaudit/driftaudit/internal/testsmtp"
)

// hangingGit stands in for the recording's Git server, and never answers.
func hangingGit(t *testing.T) (repoMap string, asked func() bool) {
	t.Helper()
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		<-r.Context().Done()
	}))
	t.Cleanup(server.Close)
	return "--repo-map=" + recording.Origin + "fleet.git=" + server.URL + "/fleet.git", func() bool { return requests.Load() > 0 }
}

func TestStoppedRunDeliversWhatItHasAndResolvesNothing(t *testing.T) {
	t.Parallel()
	for name, stop := range map[string]struct {
		timeout, reason string
		signal          bool
	}{
		"timeout": {timeout: "3s", reason: "timeout of 3s"},
		"SIGTERM": {timeout: "0", reason: "terminated", signal: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t)
			inbox := w.mailTo(testsmtp.Options{}, "")
			w.run(0, onRecording("run", fewApplications, "--archive=archive")...)
			repoMap, asked := hangingGit(t)
			p := w.start(onRecording("run", fewApplications, "--archive=archive", "--config=config.yaml", repoMap, "--timeout="+stop.timeout)...)
			if stop.signal {
				p.await("a fetch", asked)
				must(t, p.cmd.Process.Signal(syscall.SIGTERM))
			}
			contains(t, p.wait(0), "incomplete")

			res := w.result("out")
			contains(t, res.Run.Incomplete, stop.reason)
			equal(t, "resolved", res.Totals.Resolved, result.Counts{})
			equal(t, "audited", res.Totals.Applications.Audited, 0)
			contains(t, strings.ToLower(onlyMail(t, inbox).Subject), "incomplete")
			contains(t, w.run(0, "replay", "archive"), "archived in run 2")
		})
	}
}

// serving gives a function that fetches a path from a scheduler.
func serving(p *process) func(path string) string {
	p.t.Helper()
	address := regexp.MustCompile(`address=(127\.0\.0\.1:\d+)\n`)
	p.await("the address", func() bool { return address.MatchString(p.String()) })
	return func(path string) string {
		response, err := http.Get("http://" + address.FindStringSubmatch(p.String())[1] + path)
		must(p.t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		must(p.t, err)
		return response.Status + "\n" + string(body)
	}
}

func TestScheduleRunsAgainAndOutlivesAFailure(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.write("waivers.yaml", "[]")
	p := w.start(onRecording("schedule", fewApplications, "--schedule=@every 1s", "--listen=127.0.0.1:0", "--waivers=waivers.yaml")...)
	get := serving(p)
	counted := func(pattern string) func() bool {
		return func() bool { return regexp.MustCompile(pattern).MatchString(get("/metrics")) }
	}
	p.await("two runs", counted(`runs_total\{outcome="done"\} [2-9]`))
	contains(t, get("/metrics"), "driftaudit_last_run_complete 1", `driftaudit_applications{coverage="audited"} 3`, "next_run_timestamp_seconds")

	w.write("waivers.yaml", "- reason: [")
	p.await("a failure", counted(`runs_total\{outcome="failed"\} [1-9]`))
	contains(t, get("/metrics"), "driftaudit_last_run_complete 0", "driftaudit_last_success_timestamp_seconds")
	equal(t, "/healthz", get("/healthz"), "200 OK\nok\n")

	must(t, p.cmd.Process.Signal(syscall.SIGTERM))
	contains(t, p.wait(0), "waivers.yaml")
	equal(t, "status against the last report", w.result("out").Findings[0].Status, result.Ongoing)
}

func TestScheduleNeverOverlapsAndStopsCleanly(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	repoMap, asked := hangingGit(t)
	p := w.start(onRecording("schedule", fewApplications, "--schedule=@every 1s", "--listen=off", "--run-on-start", "--archive=archive", repoMap)...)
	p.await("a skipped run", func() bool { return asked() && strings.Contains(p.String(), "skipped a run") })
	must(t, p.cmd.Process.Signal(syscall.SIGTERM))
	p.wait(0)
	contains(t, w.result("out").Run.Incomplete, "terminated")
	equal(t, "archived runs", len(w.archivedReports()), 1)
}
