//go:build conformance

package pullrequest_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/driftaudit/driftaudit/internal/pullrequest"
	"github.com/driftaudit/driftaudit/internal/testforge"
	"github.com/driftaudit/driftaudit/internal/testprogram"
)

// A page of one request has the list read over several.
const giteaSettings = `WORK_PATH = %s
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %d
ROOT_URL = http://127.0.0.1:%[2]d/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[api]
MAX_RESPONSE_ITEMS = 1
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
`

type gitea struct {
	t               *testing.T
	dir, url, token string
}

// command runs as nobody where the tests run as root, as Gitea wants an ordinary user.
func (g *gitea) command(args ...string) *exec.Cmd {
	command := testprogram.Command(g.t, filepath.Join(g.dir, "gitea"), append([]string{"--work-path", g.dir, "--config", filepath.Join(g.dir, "app.ini")}, args...)...)
	command.Dir, command.Env = g.dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + g.dir, "USER=git"}
	if os.Geteuid() == 0 {
		const nobody = 65534
		must(g.t, os.Chown(g.dir, nobody, nobody))
		must(g.t, os.Chown(filepath.Join(g.dir, "app.ini"), nobody, nobody))
		command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return command
}

func (g *gitea) newToken(scopes string) string {
	said := strings.Fields(testprogram.Output(g.t, g.command("admin", "user", "generate-access-token", "--username=team", "--raw", "--token-name="+scopes, "--scopes="+scopes)))
	return said[len(said)-1]
}

func startGitea(t *testing.T) *gitea {
	t.Helper()
	dir, err := os.MkdirTemp("", "gitea") //nolint:usetesting // Another user has to reach it, and the program in it.
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	program, err := os.ReadFile(testprogram.Command(t, "gitea").Path)
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "gitea"), program, 0o755))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, listener.Close())
	g := &gitea{t: t, dir: dir, url: "http://" + listener.Addr().String()}
	must(t, os.WriteFile(filepath.Join(dir, "app.ini"), fmt.Appendf(nil, giteaSettings, dir, listener.Addr().(*net.TCPAddr).Port), 0o600))
	testprogram.Output(t, g.command("migrate"))
	testprogram.Output(t, g.command("admin", "user", "create", "--username=team", "--random-password", "--email=team@example.com", "--must-change-password=false"))
	g.token = g.newToken("all")
	server := g.command("web", "--quiet")
	server.Stdout, server.Stderr = t.Output(), t.Output()
	must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	g.call(http.MethodPost, "/user/repos", `{"name": "fleet", "private": true, "default_branch": "main"}`)
	return g
}

// call tries until it works: Gitea takes a while to start, and to find that a request can be merged.
func (g *gitea) call(method, route, body string) (answer []byte) {
	g.t.Helper()
	err := wait.PollUntilContextTimeout(g.t.Context(), 200*time.Millisecond, 30*time.Second, true, func(ctx context.Context) (bool, error) {
		request, err := http.NewRequestWithContext(ctx, method, g.url+"/api/v1"+route, strings.NewReader(body))
		must(g.t, err)
		request.Header = http.Header{"Authorization": {"token " + g.token}, "Content-Type": {"application/json"}}
		response, failed := http.DefaultClient.Do(request)
		if failed == nil {
			defer response.Body.Close()
			answer, err = io.ReadAll(response.Body)
		}
		return failed == nil && response.StatusCode/100 == 2, err
	})
	if err != nil {
		g.t.Fatalf("%s %s: %v: %s", method, route, err, answer)
	}
	return answer
}

const giteaPulls = "/repos/" + testforge.Path + "/pulls"

func (g *gitea) requests() (requests []testforge.Request) {
	for {
		var page []struct {
			Title, Body, State string
			Head, Base         struct{ Label string }
		}
		must(g.t, json.Unmarshal(g.call(http.MethodGet, fmt.Sprint(giteaPulls, "?state=all&sort=oldest&page=", len(requests)+1), ""), &page))
		if len(page) == 0 {
			return requests
		}
		requests = append(requests, testforge.Request{Head: page[0].Head.Label, Base: page[0].Base.Label, Title: page[0].Title, Body: page[0].Body, State: page[0].State})
	}
}

func (g *gitea) end(number int, state string) {
	if state == testforge.Merged {
		g.call(http.MethodPost, fmt.Sprint(giteaPulls, "/", number, "/merge"), `{"Do": "merge"}`)
	} else {
		g.call(http.MethodPatch, fmt.Sprint(giteaPulls, "/", number), `{"state": "closed"}`)
	}
}

func TestARequestsLifeOnGitea(t *testing.T) {
	g := startGitea(t)
	// One scope of Gitea's covers pushes and requests, so no token has only the first.
	w := &world{
		t: t, server: pullrequest.Server{URL: g.url, Type: "gitea", Token: g.newToken("write:repository")},
		readOnly: g.newToken("read:repository"), requests: g.requests, end: g.end,
	}
	w.start().live()
}
