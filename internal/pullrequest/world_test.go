package pullrequest_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/internal/pullrequest"
	"github.com/driftaudit/driftaudit/internal/testforge"
	"github.com/driftaudit/driftaudit/internal/testgit"
)

const (
	id       = "0123456789abcdef"
	branch   = "driftaudit/" + id
	manifest = "apps/shop/web.yaml"
)

// world is a server with one repository, and a person's clone of it.
type world struct {
	t      *testing.T
	server pullrequest.Server
	clone  *testgit.Repository
	base   string
	// pushOnly and readOnly are tokens with fewer rights.
	pushOnly, readOnly string
	requests           func() []testforge.Request
	// end merges or closes a request.
	end func(number int, state string)
}

func newMock(t *testing.T, kind string, wrap ...func(http.Handler) http.Handler) (*world, *testforge.Forge) {
	t.Helper()
	forge := testforge.New(t, kind, wrap...)
	w := &world{
		t: t, server: pullrequest.Server{URL: forge.URL, Type: kind, Token: testforge.Token}, requests: forge.Requests,
		pushOnly: testforge.PushOnlyToken, readOnly: testforge.ReadOnlyToken,
		end: func(number int, state string) {
			forge.Edit(func(requests []testforge.Request) []testforge.Request {
				requests[number-1].State = state
				return requests
			})
		},
	}
	return w.start(), forge
}

func (w *world) start() *world {
	w.clone = testgit.Init(w.t, w.t.TempDir())
	w.clone.Git("remote", "add", "origin", strings.Replace(w.repoURL(), "://", "://person:"+w.server.Token+"@", 1))
	w.clone.Commit("Start", testgit.Files{"README.md": "Fleet\n", "apps/shop.txt": "Sorts before the folder.\n", "apps/link.yaml": testgit.Link("shop/web.yaml")})
	w.commit(testgit.Files{manifest: "replicas: 1\n"})
	return w
}

func (w *world) repoURL() string { return w.server.URL + "/" + testforge.Path + ".git" }

// commit moves main, and has the next change made on that.
func (w *world) commit(files testgit.Files) {
	w.base = w.clone.Commit("Change", files)
	w.clone.Git("push", "--quiet", "--force", "origin", "main")
}

// branches gives the server's, each with its commit.
func (w *world) branches() string { return w.clone.Git("ls-remote", "--heads", "origin") }

// fetch gives the commit of our branch.
func (w *world) fetch() string {
	w.clone.Git("fetch", "--quiet", "origin", branch)
	return w.clone.Git("rev-parse", "FETCH_HEAD")
}

func (w *world) change(content string) pullrequest.Change {
	return pullrequest.Change{
		ID: id, RepoURL: w.repoURL(), TargetRevision: "HEAD", Base: w.base, Title: "Declare " + content, Text: "The cluster has " + content,
		Files: map[string][]byte{manifest: []byte(content + "\n")},
	}
}

// propose is one run.
func (w *world) propose(change pullrequest.Change) (pullrequest.Outcome, error) {
	w.t.Helper()
	client, err := pullrequest.New([]pullrequest.Server{w.server})
	must(w.t, err)
	return client.Propose(w.t.Context(), change)
}

func (w *world) expect(change pullrequest.Change, action pullrequest.Action, urlEnd string) {
	w.t.Helper()
	if outcome, err := w.propose(change); err != nil || outcome.Action != action || !strings.HasSuffix(outcome.URL, urlEnd) {
		w.t.Fatalf("%+v, %v; want %s, at …%s", outcome, err, action, urlEnd)
	}
}

// expectRefusal wants an error that has no token in it, and the server as it was.
func (w *world) expectRefusal(change pullrequest.Change, want string) {
	w.t.Helper()
	branches, requests := w.branches(), w.requests()
	if _, err := w.propose(change); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), w.server.Token) {
		w.t.Errorf("the error is %v; want %q", err, want)
	}
	equal(w.t, "the branches", w.branches(), branches)
	equal(w.t, "the requests", w.requests(), requests)
}

func (w *world) withToken(token string) *world {
	other := *w
	other.server.Token = token
	return &other
}
