package mail

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

const (
	defaultClientSecretEnv = "DRIFTAUDIT_SMTP_CLIENT_SECRET" //nolint:gosec // The name of a variable.
	exchangeOnlineScope    = "https://outlook.office365.com/.default"
)

// OAuth logs in by XOAUTH2, with a token from the client credentials grant. SMTP.Username is the mailbox.
type OAuth struct {
	TokenURL string `json:"tokenURL,omitempty"`
	ClientID string `json:"clientID,omitempty"`
	// ClientSecretFile holds the secret. Without it, the variable that ClientSecretEnv names does:
	// DRIFTAUDIT_SMTP_CLIENT_SECRET by default.
	ClientSecretFile string `json:"clientSecretFile,omitempty"`
	ClientSecretEnv  string `json:"clientSecretEnv,omitempty"`
	// Scope defaults to that of Microsoft 365. Spaces separate several.
	Scope string `json:"scope,omitempty"`
}

func (s SMTP) usesOAuth() bool { return s.OAuth != OAuth{} }

func (s SMTP) validateOAuth() error {
	address, err := url.Parse(s.OAuth.TokenURL)
	switch {
	case !s.usesOAuth():
		return nil
	case s.OAuth.TokenURL == "" || s.OAuth.ClientID == "":
		return errors.New("mail.smtp.oauth needs both tokenURL and clientID")
	case err != nil || !protectsSecrets(address):
		return errors.New("mail.smtp.oauth.tokenURL must be an https address")
	case s.OAuth.ClientSecretFile != "" && s.OAuth.ClientSecretEnv != "":
		return errors.New("mail.smtp.oauth has both clientSecretFile and clientSecretEnv: keep one")
	case s.PasswordFile+s.PasswordEnv != "":
		return errors.New("mail.smtp has both a password and oauth: keep one")
	case s.Username == "":
		return errors.New("mail.smtp.oauth needs mail.smtp.username, the mailbox to send from")
	}
	return nil
}

func protectsSecrets(address *url.URL) bool {
	toLoopback := address.Scheme == "http" && net.ParseIP(address.Hostname()).IsLoopback()
	return toLoopback || address.Scheme == "https" && address.Host != ""
}

// errTokenServiceBusy marks a refusal of the token service that may pass.
var errTokenServiceBusy = errors.New("it is busy or down")

// accessToken asks for a new token for each session, so that none outlives a pause between attempts.
func (s *server) accessToken(ctx context.Context) (string, error) {
	oauth := s.config.OAuth
	var err error
	if s.clientSecret, err = readSecret("client secret", "mail.smtp.oauth.clientSecret", oauth.ClientSecretFile, oauth.ClientSecretEnv, defaultClientSecretEnv); err != nil {
		return "", err
	}
	tlsConfig, err := s.tlsConfig()
	if err != nil {
		return "", err
	}
	tlsConfig.ServerName = ""
	client := &http.Client{
		Timeout: openTimeout, Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: tlsConfig, DisableKeepAlives: true},
		// A redirect would take the secret along.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	grant := clientcredentials.Config{
		TokenURL: oauth.TokenURL, ClientID: oauth.ClientID, ClientSecret: s.clientSecret, Scopes: strings.Fields(cmp.Or(oauth.Scope, exchangeOnlineScope)),
	}
	token, err := grant.Token(context.WithValue(ctx, oauth2.HTTPClient, client))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		err = describeRefusal(refusal)
	}
	if err != nil {
		return "", fmt.Errorf("no token from mail.smtp.oauth.tokenURL: %w", err)
	}
	return token.AccessToken, nil
}

// describeRefusal leaves out the body, which may be a whole page.
func describeRefusal(refusal *oauth2.RetrieveError) error {
	response := refusal.Response
	if response.StatusCode == http.StatusTooManyRequests || response.StatusCode >= http.StatusInternalServerError {
		return fmt.Errorf("%w (%s)", errTokenServiceBusy, response.Status)
	}
	reason, _, _ := strings.Cut(cmp.Or(refusal.ErrorDescription, refusal.ErrorCode), "\r\n")
	return errors.New(strings.TrimSuffix(response.Status+": "+reason, ": "))
}
