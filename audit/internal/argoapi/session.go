package argoapi

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// Session is what Argo CD says of itself and of our token.
type Session struct {
	User string
	// Version is such as "3.4.3".
	Version string
	// Expiry is zero for a token that has none.
	Expiry time.Time
}

// Connect proves the token. The settings and the version are given to anyone, so their answers do not.
func (c *Client) Connect(ctx context.Context) (Session, error) {
	var version struct{ Version string }
	if err := c.get(ctx, versionRoute, nil, &version); err != nil {
		return Session{}, err
	}
	if version.Version == "" {
		return Session{}, c.explain(errNotTheAPI)
	}
	var user struct {
		LoggedIn bool   `json:"loggedIn"`
		Username string `json:"username"`
	}
	if err := c.get(ctx, userRoute, nil, &user); err != nil {
		return Session{}, err
	}
	if !user.LoggedIn {
		return Session{}, c.tokenRefused()
	}
	number, _, _ := strings.Cut(strings.TrimPrefix(version.Version, "v"), "+")
	return Session{User: user.Username, Version: number, Expiry: c.expiry()}, nil
}

func (c *Client) expiry() time.Time {
	var claims jwt.RegisteredClaims
	if _, _, err := jwt.NewParser().ParseUnverified(c.token, &claims); err != nil || claims.ExpiresAt == nil {
		return time.Time{}
	}
	return claims.ExpiresAt.UTC()
}

func (c *Client) tokenRefused() error {
	why := "it is wrong, revoked, or another Argo CD's"
	if expiry := c.expiry(); !expiry.IsZero() && expiry.Before(time.Now()) {
		why = "it expired at " + expiry.Format("2006-01-02 15:04 UTC")
	}
	return fmt.Errorf("the Argo CD at %s %w: %s. Make a new one with `argocd account generate-token`", c.Host(), ErrTokenRefused, why)
}

// MayGetAll reports whether the token may get every Application. Argo CD silently leaves the others out of its list.
func (c *Client) MayGetAll(ctx context.Context) (bool, error) {
	var answer struct {
		Value string `json:"value"`
	}
	err := c.get(ctx, mayGetAllRoute, nil, &answer)
	return answer.Value == "yes", err
}
