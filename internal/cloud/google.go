package cloud

import (
	"context"
	"errors"
	"net/http"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"
)

const googleCloudScope = "https://www.googleapis.com/auth/cloud-platform"

// gkeTokens uses the application default credentials. With the second scope, RBAC knows the account by its address.
func gkeTokens() *Tokens {
	return googleTokens(nil, func(ctx context.Context) (oauth2.TokenSource, error) {
		return google.DefaultTokenSource(ctx, googleCloudScope, "https://www.googleapis.com/auth/userinfo.email")
	})
}

// GoogleServiceAccount uses a service account's key, and also gives the account's address. The other types of Google
// credentials are refused, as they name files to read and programs to run.
func GoogleServiceAccount(key string, transport http.RoundTripper) (tokens *Tokens, email string, err error) {
	config, err := google.JWTConfigFromJSON([]byte(key), googleCloudScope)
	if err != nil {
		return nil, "", errors.New("it is not a Google service account's key in JSON") // The parser's error may quote it.
	}
	return googleTokens(transport, func(ctx context.Context) (oauth2.TokenSource, error) { return config.TokenSource(ctx), nil }), config.Email, nil
}

func googleTokens(transport http.RoundTripper, open func(context.Context) (oauth2.TokenSource, error)) *Tokens {
	return &Tokens{issuer: "Google Cloud", issue: func(ctx context.Context) (string, time.Time, error) {
		source, err := open(context.WithValue(ctx, oauth2.HTTPClient, issuerClient(transport)))
		if err != nil {
			return "", time.Time{}, err
		}
		token, err := source.Token()
		if err != nil {
			return "", time.Time{}, err
		}
		return token.AccessToken, token.Expiry, nil
	}}
}
