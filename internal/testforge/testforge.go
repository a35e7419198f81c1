// Package testforge stands in for GitHub and GitLab on loopback: real Git repositories, and the routes for pull
// requests as each one's API documentation describes them.
package testforge

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/driftaudit/driftaudit/internal/testgit"
)

// The tokens that a Forge knows. Both may read.
const (
	Token = "forge-token-that-writes"
	// PushOnlyToken may not write pull requests, and ReadOnlyToken may not push either.
	PushOnlyToken = "forge-token-that-pushes"
	ReadOnlyToken = "forge-token-that-reads"
)

// Path is that of a Forge's one repository.
const Path = "team/fleet"

// The states of a Request.
const (
	Open   = "open"
	Closed = "closed"
	Merged = "merged"
)

// Request is a pull request. Its number is its place in the list, from 1.
type Request struct {
	Head, Base, Title, Body, State string
	FromFork                       bool
}

// Forge is a running server.
type Forge struct {
	URL        string
	Repository *testgit.Repository

	mu       sync.Mutex
	requests []Request
}

// New starts a "github", laid out as GitHub Enterprise Server, or a "gitlab". Each of wrap stands before it.
func New(t *testing.T, kind string, wrap ...func(http.Handler) http.Handler) *Forge {
	t.Helper()
	f := &Forge{}
	server := testgit.NewServer(t, append([]func(http.Handler) http.Handler{func(git http.Handler) http.Handler {
		routes := http.NewServeMux()
		routes.Handle("/"+Path+".git/", requireGitLogin(git))
		routes.Handle("/api/", f.requireToken(map[string]http.Handler{"github": f.gitHub(), "gitlab": f.gitLab()}[kind]))
		return routes
	}}, wrap...)...)
	f.URL, f.Repository = server.URL, server.NewRepository(Path+".git")
	f.Repository.Git("config", "http.receivepack", "true")
	if kind == "github" { // One of the two leaves out files, so that both ways to fetch are tried.
		f.Repository.Git("config", "uploadpack.allowFilter", "true")
	}
	return f
}

// Requests gives all that were opened.
func (f *Forge) Requests() []Request {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.requests)
}

// Edit changes the list, as people would.
func (f *Forge) Edit(change func([]Request) []Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.requests = change(f.requests)
}

func isKnown(token string) bool {
	return slices.Contains([]string{Token, PushOnlyToken, ReadOnlyToken}, token)
}

func requireGitLogin(git http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch user, token, _ := r.BasicAuth(); {
		case user == "" || !isKnown(token):
			w.Header().Set("WWW-Authenticate", `Basic realm="forge"`)
			http.Error(w, "Invalid username or token.", http.StatusUnauthorized)
		case token == ReadOnlyToken && strings.Contains(r.URL.String(), "git-receive-pack"):
			http.Error(w, "Write access to repository not granted.", http.StatusForbidden)
		default:
			git.ServeHTTP(w, r)
		}
	})
}

func (f *Forge) requireToken(api http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.mu.Lock()
		defer f.mu.Unlock()
		switch token, _ := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); {
		case !isKnown(token):
			refuse(w, http.StatusUnauthorized, "Bad credentials: "+token)
		case token != Token && r.Method != http.MethodGet:
			refuse(w, http.StatusForbidden, "Resource not accessible by personal access token")
		default:
			api.ServeHTTP(w, r)
		}
	})
}

type object = map[string]any

func answer[T object | []object](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func refuse(w http.ResponseWriter, status int, message string) {
	answer(w, status, object{"message": message})
}

func fieldsOf(r *http.Request) (fields map[string]string) {
	if r.Header.Get("Content-Type") == "application/json" {
		_ = json.NewDecoder(r.Body).Decode(&fields)
	}
	return fields
}

// fault says why neither server would take a request, or is empty.
func (f *Forge) fault(request Request) string {
	branches := strings.Fields(f.Repository.Git("for-each-ref", "--format=%(refname:short)", "refs/heads"))
	switch {
	case request.Title == "" || len([]rune(request.Title)) > 255 || len([]rune(request.Body)) > 65536:
		return "the title or the body is invalid"
	case !slices.Contains(branches, request.Head) || !slices.Contains(branches, request.Base):
		return "a branch does not exist"
	}
	return ""
}

func (f *Forge) hasOpen(head string) bool {
	return slices.ContainsFunc(f.requests, func(r Request) bool { return r.Head == head && r.State == Open && !r.FromFork })
}

// repositoryID is that of the repository from which a request comes.
func (r Request) repositoryID() int {
	if r.FromFork {
		return 8
	}
	return 7
}
