package mail_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/driftaudit/driftaudit/internal/testcloud"
	"github.com/driftaudit/driftaudit/internal/testsmtp"
	"github.com/driftaudit/driftaudit/report/mail"
)

// withOAuth gives a mail server that takes only Entra ID's tokens for Microsoft 365.
func withOAuth(t *testing.T, refuse func(command, argument string) error) (*fixture, *testcloud.Entra) {
	t.Helper()
	entra := testcloud.StartEntra(t)
	f := newFixture(t, testsmtp.Options{Refuse: refuse, AcceptToken: func(token string) bool {
		return entra.Subject(token, "https://outlook.office365.com/.default") == testcloud.SecretClient
	}})
	f.config.SMTP.PasswordFile, f.config.SMTP.OAuth = "", mail.OAuth{TokenURL: entra.TokenURL, ClientID: testcloud.SecretClient}
	setClientSecret(t, &f.config.SMTP, testcloud.ClientSecret+"\r\n")
	return f, entra
}

func setClientSecret(t *testing.T, s *mail.SMTP, secret string) {
	t.Helper()
	s.OAuth.ClientSecretFile = filepath.Join(t.TempDir(), "client-secret")
	if err := os.WriteFile(s.OAuth.ClientSecretFile, []byte(secret), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestOAuth(t *testing.T) {
	f, _ := withOAuth(t, nil)
	f.check(mail.Probe(t.Context(), f.config))
	if m := f.wantMail(f.archived(resultAt(day(1))), clean)[0]; m.User != testsmtp.Username || !m.Encrypted {
		t.Errorf("it came as %q, encrypted: %v", m.User, m.Encrypted)
	}
}

func TestOAuthFaultsNameTheirCause(t *testing.T) {
	for want, spoil := range map[string]func(*testing.T, *mail.SMTP){
		"401 Unauthorized: AADSTS7000215": func(t *testing.T, s *mail.SMTP) { setClientSecret(t, s, "canary") },
		"there is no client secret in":    func(t *testing.T, s *mail.SMTP) { setClientSecret(t, s, "") },
		"logging in as driftaudit: 535":   func(_ *testing.T, s *mail.SMTP) { s.OAuth.Scope = "another" },
		"must be an https address":        func(_ *testing.T, s *mail.SMTP) { s.OAuth.TokenURL = "http://login.invalid/token" },
		"both tokenURL and clientID":      func(_ *testing.T, s *mail.SMTP) { s.OAuth.ClientID = "" },
		"both a password and oauth":       func(_ *testing.T, s *mail.SMTP) { s.PasswordEnv = "PASSWORD" },
		"the mailbox to send from":        func(_ *testing.T, s *mail.SMTP) { s.Username = "" },
		"does not offer XOAUTH2": func(t *testing.T, s *mail.SMTP) {
			s.Port = testsmtp.Start(t, testsmtp.Options{}).Port
		},
	} {
		t.Run(want, func(t *testing.T) {
			f, _ := withOAuth(t, nil)
			spoil(t, &f.config.SMTP)
			err := mail.Probe(t.Context(), f.config)
			if wantError(t, err, want); err != nil && strings.Contains(err.Error(), "canary") {
				t.Errorf("the secret is in %q", err)
			}
		})
	}
}

func TestARefusedTokenIsNotShown(t *testing.T) {
	f, _ := withOAuth(t, func(_, token string) error { return testsmtp.Reply(535, "refused "+token) })
	wantError(t, mail.Probe(t.Context(), f.config), "refused [password]")
}

func TestABusyTokenServiceIsAskedAgain(t *testing.T) {
	f, entra := withOAuth(t, nil)
	var asked atomic.Int32
	busy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The library tries the secret in a header and then in the body, so two requests are one attempt.
		if asked.Add(1) <= 2 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		entra.ServeToken(w, r)
	}))
	defer busy.Close()
	f.config.SMTP.OAuth.TokenURL, f.config.SMTP.Attempts = busy.URL, 2
	f.wantMail(f.archived(resultAt(day(1))), clean)
}
