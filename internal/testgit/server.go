package testgit

import (
	"io"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"path/filepath"
	"testing"
)

// Server serves the repositories in a folder over Git's smart HTTP protocol, on loopback.
type Server struct {
	// URL has no final slash.
	URL string
	// Root holds the repositories.
	Root string

	t testing.TB
}

// NewServer starts a server that ends with the test. Each of wrap, such as RequirePassword, stands before it.
func NewServer(t testing.TB, wrap ...func(http.Handler) http.Handler) *Server {
	t.Helper()
	root := t.TempDir()
	handler := Handler(t, root)
	for _, outer := range wrap {
		handler = outer(handler)
	}
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return &Server{URL: server.URL, Root: root, t: t}
}

// NewRepository makes an empty repository with a name such as "fleet.git".
func (s *Server) NewRepository(name string) *Repository {
	s.t.Helper()
	repository := Init(s.t, filepath.Join(s.Root, name))
	repository.URL = s.URL + "/" + name
	return repository
}

// Handler serves the repositories below root with git http-backend.
func Handler(t testing.TB, root string) http.Handler {
	t.Helper()
	return &cgi.Handler{
		Path:   program(t),
		Args:   []string{"http-backend"},
		Env:    append(environment(), "GIT_PROJECT_ROOT="+root, "GIT_HTTP_EXPORT_ALL=1"),
		Stderr: io.Discard,
	}
}

// RequirePassword refuses requests without this login.
func RequirePassword(username, password string) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if gotName, gotPassword, _ := r.BasicAuth(); gotName != username || gotPassword != password {
				w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
				http.Error(w, "wrong user name or password", http.StatusUnauthorized)
				return
			}
			next.ServeHTTP(w, r)
		})
	}
}
