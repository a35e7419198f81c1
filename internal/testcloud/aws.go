package testcloud

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"
)

// The roles that AWS knows. The pod's may assume the reader's, and no other.
const (
	PodRole    = "arn:aws:iam::111122223333:role/driftaudit"
	ReaderRole = "arn:aws:iam::444455556666:role/reader"
)

var roleOfKey = map[string]string{"POD": PodRole, "READER": ReaderRole}

// AWS is STS, and the agent of EKS Pod Identity.
type AWS struct{ host string }

// NewAWS gives the process the variables of a pod with an IAM role for its service account.
func NewAWS(t testing.TB) *AWS {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(serveSTS))
	t.Cleanup(server.Close)
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	for name, value := range map[string]string{
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": writeFile(t, ""), "AWS_SHARED_CREDENTIALS_FILE": writeFile(t, ""),
		"AWS_ENDPOINT_URL_STS": server.URL, "AWS_REGION": "eu-west-1",
		"AWS_ROLE_ARN": PodRole, "AWS_WEB_IDENTITY_TOKEN_FILE": writeFile(t, podToken),
	} {
		t.Setenv(name, value)
	}
	return &AWS{host: strings.TrimPrefix(server.URL, "http://")}
}

// UsePodIdentity changes the variables to those of EKS Pod Identity.
func (a *AWS) UsePodIdentity(t testing.TB) {
	t.Helper()
	t.Setenv("AWS_WEB_IDENTITY_TOKEN_FILE", "")
	t.Setenv("AWS_ROLE_ARN", "")
	t.Setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", "http://"+a.host+"/v1/credentials")
	t.Setenv("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE", writeFile(t, podToken))
}

func serveSTS(w http.ResponseWriter, r *http.Request) {
	action, role, expiry := r.FormValue("Action"), r.FormValue("RoleArn"), time.Now().Add(time.Hour).UTC().Format(time.RFC3339)
	grant := func(key string) {
		fmt.Fprintf(w, `<%[1]sResponse><%[1]sResult><Credentials><AccessKeyId>%[2]s</AccessKeyId><SecretAccessKey>secret-%[2]s</SecretAccessKey>`+
			`<SessionToken>session-%[2]s</SessionToken><Expiration>%[3]s</Expiration></Credentials></%[1]sResult></%[1]sResponse>`, action, key, expiry)
	}
	switch authorization := r.Header.Get("Authorization"); {
	case r.URL.Path == "/v1/credentials" && authorization == podToken:
		answer(w, http.StatusOK, map[string]any{"AccessKeyId": "POD", "SecretAccessKey": "secret-POD", "Token": "session-POD", "Expiration": expiry})
	case action == "AssumeRoleWithWebIdentity" && role == PodRole && r.FormValue("WebIdentityToken") == podToken:
		grant("POD")
	case action == "AssumeRole" && role == ReaderRole && strings.Contains(authorization, "Credential=POD/"):
		grant("READER")
	default:
		w.WriteHeader(http.StatusForbidden)
		fmt.Fprint(w, `<ErrorResponse><Error><Code>AccessDenied</Code><Message>not authorized to perform sts:AssumeRole</Message></Error></ErrorResponse>`)
	}
}

// Role does the parts of an EKS cluster and of STS: it checks a token's form, age and signature, and says whose it is.
func (a *AWS) Role(token, cluster string) (string, error) {
	encoded, hasPrefix := strings.CutPrefix(token, "k8s-aws-v1.")
	decoded, decodeErr := base64.RawURLEncoding.DecodeString(encoded)
	address, parseErr := url.Parse(string(decoded))
	if !hasPrefix || errors.Join(decodeErr, parseErr) != nil {
		return "", errors.New("the token is malformed")
	}
	query := address.Query()
	signed, _ := time.Parse("20060102T150405Z", query.Get("X-Amz-Date"))
	expires, err := strconv.Atoi(query.Get("X-Amz-Expires"))
	key, scope, _ := strings.Cut(query.Get("X-Amz-Credential"), "/")
	switch {
	case address.Host != a.host || query.Get("Action") != "GetCallerIdentity":
		return "", errors.New("the token is no GetCallerIdentity for STS")
	case err != nil || expires > 900 || time.Since(signed) > 15*time.Minute:
		return "", errors.New("the token has expired, or never does")
	case query.Get("X-Amz-SignedHeaders") != "host;x-k8s-aws-id":
		return "", errors.New("the cluster's name is not signed")
	case query.Get("X-Amz-Security-Token") != "session-"+key || query.Get("X-Amz-Signature") != signature(address, cluster, "secret-"+key, scope):
		return "", errors.New("the signature does not match")
	}
	return roleOfKey[key], nil
}

// signature is Signature Version 4, written from its specification so as not to test the SDK against itself.
func signature(address *url.URL, cluster, secret, scope string) string {
	query := address.Query()
	query.Del("X-Amz-Signature")
	request := fmt.Sprintf("GET\n/\n%s\nhost:%s\nx-k8s-aws-id:%s\n\nhost;x-k8s-aws-id\n%x",
		strings.ReplaceAll(query.Encode(), "+", "%20"), address.Host, cluster, sha256.Sum256(nil))
	toSign := fmt.Sprintf("AWS4-HMAC-SHA256\n%s\n%s\n%x", query.Get("X-Amz-Date"), scope, sha256.Sum256([]byte(request)))
	key := []byte("AWS4" + secret)
	for _, part := range append(strings.Split(scope, "/"), toSign) {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(part))
		key = mac.Sum(nil)
	}
	return fmt.Sprintf("%x", key)
}
