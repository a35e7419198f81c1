package access

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/driftaudit/driftaudit/gitsource/internal/memo"
)

// tokenLife is well within the hour that GitHub gives a token.
const tokenLife = 30 * time.Minute

type tokenKey struct {
	owner  string
	period int64
}

type tokenCache struct {
	memo.Recent[tokenKey, string]
}

// appToken trades a GitHub App's key for an installation token.
func (e *Endpoint) appToken(ctx context.Context) (string, error) {
	repository := strings.TrimSuffix(strings.Trim(e.URL.Path, "/"), ".git")
	owner, _, _ := strings.Cut(repository, "/")
	key := tokenKey{owner, time.Now().Truncate(tokenLife).Unix()}
	if token, ok := e.credential.appTokens.Get(key); ok {
		return token, nil
	}
	var reply appReply
	var err error
	installation := strings.TrimSpace(e.credential.data["githubAppInstallationID"])
	if installation == "" || installation == "0" {
		reply, err = e.askAsApp(ctx, http.MethodGet, "repos", repository, "installation")
		installation = strconv.FormatInt(reply.ID, 10)
	}
	if err == nil {
		reply, err = e.askAsApp(ctx, http.MethodPost, "app", "installations", installation, "access_tokens")
	}
	if err != nil {
		return "", fmt.Errorf("logging in as a GitHub App: %w", err)
	}
	e.credential.appTokens.Put(key, reply.Token, 0)
	return reply.Token, nil
}

type appReply struct {
	ID    int64  `json:"id"`
	Token string `json:"token"`
}

func (e *Endpoint) askAsApp(ctx context.Context, method string, path ...string) (reply appReply, err error) {
	assertion, err := e.credential.appAssertion()
	if err != nil {
		return reply, err
	}
	api, err := url.Parse(cmp.Or(strings.TrimSpace(e.credential.data["githubAppEnterpriseBaseUrl"]), "https://api.github.com"))
	if err != nil {
		return reply, errors.New("githubAppEnterpriseBaseUrl is not a valid URL")
	}
	request, err := http.NewRequestWithContext(ctx, method, api.JoinPath(path...).String(), nil)
	if err != nil {
		return reply, err
	}
	request.Header.Set("Authorization", "Bearer "+assertion)
	request.Header.Set("Accept", "application/vnd.github+json")
	// With no client around it, the transport follows no redirect.
	response, err := roundTripper{endpoint: &Endpoint{URL: api, resolver: e.resolver, credential: e.credential}}.RoundTrip(request)
	if err != nil {
		return reply, err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return reply, e.StatusError(response.StatusCode, response.Header)
	}
	err = json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&reply)
	return reply, err
}

func (c *Credential) appAssertion() (string, error) {
	key, err := jwt.ParseRSAPrivateKeyFromPEM([]byte(c.data["githubAppPrivateKey"]))
	if err != nil {
		return "", errors.New("githubAppPrivateKey is not an RSA key in PEM form")
	}
	return jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.RegisteredClaims{
		Issuer:    strings.TrimSpace(c.data["githubAppID"]),
		IssuedAt:  jwt.NewNumericDate(time.Now().Add(-time.Minute)),
		ExpiresAt: jwt.NewNumericDate(time.Now().Add(5 * time.Minute)),
	}).SignedString(key)
}
