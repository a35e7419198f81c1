package pullrequest_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/driftaudit/driftaudit/internal/pullrequest"
	"github.com/driftaudit/driftaudit/internal/testforge"
	"github.com/driftaudit/driftaudit/internal/testgit"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s:\n%s", what, diff)
	}
}

func TestARequestsLife(t *testing.T) {
	for _, kind := range []string{"github", "gitlab"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			w, _ := newMock(t, kind)
			w.live()
		})
	}
}

// live takes one finding through all that can happen to it. It is the same on every server.
func (w *world) live() {
	w.withToken("a-token-that-nobody-issued").expectRefusal(w.change("replicas: 2"), "the token was refused: it is wrong")
	w.withToken(w.readOnly).expectRefusal(w.change("replicas: 2"), "the token was refused: it needs the right to read the repository and to push")
	if w.pushOnly != "" {
		w.withToken(w.pushOnly).expectRefusal(w.change("replicas: 2"), "The push to "+branch+" was taken back")
	}
	w.open()
	w.update()
	w.end(1, testforge.Merged)
	w.commit(testgit.Files{manifest: "replicas: 1\n# reverted\n"})
	w.expect(w.change("replicas: 3"), pullrequest.Opened, "/2")

	w.clone.Git("push", "--quiet", "origin", w.clone.Git("commit-tree", "-p", w.fetch(), "-m", "Review", "main^{tree}")+":refs/heads/"+branch)
	w.expectRefusal(w.change("replicas: 4"), "someone else has pushed to "+branch)

	w.end(2, testforge.Closed)
	w.expect(w.change("replicas: 4"), pullrequest.LeftClosed, "/2")
	w.clone.Git("push", "--quiet", "origin", "--delete", branch)
	w.expect(w.change("replicas: 5"), pullrequest.LeftClosed, "/2")
	equal(w.t, "the branches", w.branches(), w.base+"\trefs/heads/main")
	equal(w.t, "the number of requests", len(w.requests()), 2)
}

func (w *world) open() {
	t, change := w.t, w.change("replicas: 2")
	change.Files["apps/new/patch.yaml"] = []byte("new\n")
	change.Text += "\r/close\n```\n/close\n<img src=x> @everyone fixes #1"
	w.expect(change, pullrequest.Opened, "/1")
	pushed := w.fetch()
	equal(t, "the parent", w.clone.Git("rev-parse", pushed+"^"), w.base)
	equal(t, "the change", w.clone.Git("diff", "--name-status", w.base, pushed), "A\tapps/new/patch.yaml\nM\t"+manifest)
	equal(t, "the file", w.clone.Git("show", pushed+":"+manifest), "replicas: 2")
	w.clone.Git("fsck", "--strict")
	request := w.requests()[0]
	equal(t, "the request", request, testforge.Request{Head: branch, Base: "main", Title: change.Title, Body: request.Body, State: testforge.Open})
	if !strings.Contains(request.Body, "\n\n    The cluster has replicas: 2 /close\n    ```\n    /close\n    <img") {
		t.Errorf("the text is not a block of code:\n%s", request.Body)
	}

	w.expect(change, pullrequest.Unchanged, "/1")
	w.commit(testgit.Files{"README.md": "Another file.\n"})
	w.expectRefusal(change, "the branch main has moved to "+w.base[:7])
	change.Base = w.base
	w.expect(change, pullrequest.Unchanged, "/1")
	equal(t, "the commit after two runs with nothing new", w.fetch(), pushed)
}

func (w *world) update() {
	change := w.change("replicas: 3")
	if w.pushOnly != "" {
		w.withToken(w.pushOnly).expectRefusal(change, "it needs the right to read and write pull requests")
	}
	change.TargetRevision = "refs/heads/main"
	w.expect(change, pullrequest.Updated, "/1")
	equal(w.t, "the change", w.clone.Git("diff", "--name-status", w.base, w.fetch()), "M\t"+manifest)
	equal(w.t, "the commits", w.clone.Git("log", "--format=%s", "main..FETCH_HEAD"), change.Title)
	if requests := w.requests(); len(requests) != 1 || requests[0].Title != change.Title || !strings.Contains(requests[0].Body, change.Text) {
		w.t.Errorf("the requests are %+v", requests)
	}
}

func TestAForksRequestIsNotOursAndADraftStaysOne(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"github", "gitlab"} {
		w, forge := newMock(t, kind)
		forge.Edit(func([]testforge.Request) []testforge.Request {
			return []testforge.Request{{Head: branch, State: testforge.Open, FromFork: true}, {Head: branch, State: testforge.Closed, FromFork: true}}
		})
		w.expect(w.change("replicas: 2"), pullrequest.Opened, "/3")
		forge.Edit(func(requests []testforge.Request) []testforge.Request {
			requests[2].Title = "Draft: " + requests[2].Title
			return requests
		})
		w.expect(w.change("replicas: 3"), pullrequest.Updated, "/3")
		equal(t, "the title", w.requests()[2].Title, "Draft: Declare replicas: 3")
	}
}

func TestWhatCannotBeProposed(t *testing.T) {
	t.Parallel()
	w, _ := newMock(t, "github")
	file := func(path string) func(*pullrequest.Change) {
		return func(c *pullrequest.Change) { c.Files = map[string][]byte{path: nil} }
	}
	for want, spoil := range map[string]func(*pullrequest.Change){
		`"v1.0.0" is not a branch`:  func(c *pullrequest.Change) { c.TargetRevision = "v1.0.0" },
		"no valid ID":               func(c *pullrequest.Change) { c.ID = "../main" },
		"no such repository":        func(c *pullrequest.Change) { c.RepoURL = w.server.URL + "/team/other" },
		"link.yaml is a link":       file("apps/link.yaml"),
		"not the file or folder":    file("README.md/below"),
		`".." cannot be part of a `: file("apps/../README.md"),
	} {
		change := w.change("replicas: 2")
		spoil(&change)
		w.expectRefusal(change, want)
	}
}

// fault answers in the server's place, to which next leads.
type fault func(w http.ResponseWriter, r *http.Request, next http.Handler)

// faulty gives a GitHub whose requests meet the fault that is stored at the time.
func faulty(t *testing.T) (*world, *testforge.Forge, *atomic.Pointer[fault]) {
	t.Helper()
	var current atomic.Pointer[fault]
	w, forge := newMock(t, "github", func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if f := current.Load(); f != nil {
				(*f)(w, r, next)
			} else {
				next.ServeHTTP(w, r)
			}
		})
	})
	return w, forge, &current
}

// on limits a fault to the requests whose method and path end so.
func on(method, end string, f fault) *fault {
	return new(fault(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == method && strings.HasSuffix(r.URL.Path, end) {
			f(w, r, next)
		} else {
			next.ServeHTTP(w, r)
		}
	}))
}

func TestAServerThatFailsLeavesNothingHalfDone(t *testing.T) {
	t.Parallel()
	w, _, faults := faulty(t)
	change := w.change("replicas: 2")
	faults.Store(on(http.MethodPost, "/pulls", func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { w.WriteHeader(http.StatusBadGateway) }))
	w.expectRefusal(change, "502 Bad Gateway. The push to "+branch+" was taken back")

	faults.Store(on(http.MethodGet, "/pulls", func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		http.Redirect(w, r, "/login", http.StatusFound)
	}))
	w.expectRefusal(change, "the server redirects")

	faults.Store(on(http.MethodPost, "/pulls", func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Retry-After", "60")
		w.WriteHeader(http.StatusForbidden)
	}))
	w.expectRefusal(change, "limits the rate")

	faults.Store(on(http.MethodPost, "/pulls", func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		next.ServeHTTP(httptest.NewRecorder(), r)
		w.WriteHeader(http.StatusGatewayTimeout)
	}))
	w.expect(change, pullrequest.Opened, "/1")
}

func TestARunThatIsStoppedTakesItsPushBack(t *testing.T) {
	t.Parallel()
	w, _, faults := faulty(t)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	faults.Store(on(http.MethodPost, "/git-receive-pack", func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		stop()
		next.ServeHTTP(w, r)
	}))
	client, err := pullrequest.New([]pullrequest.Server{w.server})
	must(t, err)
	if _, err := client.Propose(ctx, w.change("replicas: 2")); err == nil || !strings.Contains(err.Error(), "was taken back") {
		t.Error(err)
	}
	equal(t, "the branches", w.branches(), w.base+"\trefs/heads/main")
}

func TestABranchThatMovesDuringThePushIsKept(t *testing.T) {
	t.Parallel()
	w, forge, faults := faulty(t)
	w.expect(w.change("replicas: 2"), pullrequest.Opened, "/1")
	faults.Store(on(http.MethodPost, "/git-receive-pack", func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		forge.Repository.Git("update-ref", "refs/heads/"+branch, "main")
		next.ServeHTTP(w, r)
	}))
	if _, err := w.propose(w.change("replicas: 3")); err == nil || !strings.Contains(err.Error(), "it has moved meanwhile") {
		t.Error(err)
	}
	equal(t, "the branch", w.fetch(), w.base)
	equal(t, "the title", w.requests()[0].Title, "Declare replicas: 2")
}
