// Package testcloud stands in, on loopback, for the clouds' token services, and checks requests and tokens as each
// cloud's documentation says. It points the SDKs at itself through their variables, so a test of it cannot be parallel.
package testcloud

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// podToken is the service account token that a pod trades for a cloud's.
const podToken = "made-up-projected-token"

// grant is what an opaque token stands for.
type grant struct {
	subject, scope string
	expiry         time.Time
}

// issuer remembers the tokens that it gave.
type issuer struct {
	// Life is how long a new token lasts, in whole seconds: an hour by default.
	Life time.Duration

	mu     sync.Mutex
	grants map[string]grant
}

func (i *issuer) issue(w http.ResponseWriter, subject, scope string) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.grants == nil {
		i.grants = map[string]grant{}
	}
	token, life := rand.Text(), i.Life
	if life == 0 {
		life = time.Hour
	}
	i.grants[token] = grant{subject, scope, time.Now().Add(life)}
	answer(w, http.StatusOK, map[string]any{"access_token": token, "token_type": "Bearer", "expires_in": int(life.Seconds())})
}

// Subject says whose token it is, or gives "" for one that is unknown, has expired or lacks the scope.
func (i *issuer) Subject(token, scope string) string {
	i.mu.Lock()
	defer i.mu.Unlock()
	if granted := i.grants[token]; time.Now().Before(granted.expiry) && strings.Contains(granted.scope, scope) {
		return granted.subject
	}
	return ""
}

// Issued counts the tokens that were given.
func (i *issuer) Issued() int {
	i.mu.Lock()
	defer i.mu.Unlock()
	return len(i.grants)
}

func answer(w http.ResponseWriter, status int, body map[string]any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func writeFile(t testing.TB, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// Bearer gives a request's bearer token.
func Bearer(r *http.Request) string {
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}
