package cloud

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/driftaudit/driftaudit/internal/testcloud"
)

func tokenOf(t *testing.T, tokens *Tokens) string {
	t.Helper()
	token, err := tokens.Token(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return token
}

func wantRefusal(t *testing.T, tokens *Tokens, want string) {
	t.Helper()
	_, err := tokens.Token(t.Context())
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "canary") {
		t.Errorf("got %v, want %q and no secret", err, want)
	}
}

func TestEKS(t *testing.T) {
	aws := testcloud.NewAWS(t)
	wantRole := func(assumed, want string) {
		t.Helper()
		token := tokenOf(t, Login{Provider: EKS, ClusterName: "prod", RoleARN: assumed}.Tokens())
		if role, err := aws.Role(token, "prod"); role != want {
			t.Errorf("the token is that of %q, want %s: %v", role, want, err)
		}
		if _, err := aws.Role(token, "staging"); err == nil {
			t.Error("another cluster takes the token")
		}
	}
	wantRole("", testcloud.PodRole)
	wantRole(testcloud.ReaderRole, testcloud.ReaderRole)
	wantRefusal(t, Login{Provider: EKS, ClusterName: "prod", RoleARN: "arn:aws:iam::444455556666:role/admin"}.Tokens(), "not authorized to perform sts:AssumeRole")
	wantRefusal(t, Login{Provider: EKS}.Tokens(), "name is not given")
	aws.UsePodIdentity(t)
	wantRole("", testcloud.PodRole)
}

func TestGKE(t *testing.T) {
	google := testcloud.NewGoogle(t)
	for _, credentials := range []string{"workload identity", "a key file"} {
		token := tokenOf(t, Login{Provider: GKE}.Tokens())
		if google.Subject(token, "auth/cloud-platform") == "" || google.Subject(token, "auth/userinfo.email") == "" {
			t.Errorf("with %s, the token lacks a scope", credentials)
		}
		google.UseKeyFile(t)
	}
}

func TestOnlyAServiceAccountsKeyIsTakenFromASecret(t *testing.T) {
	for _, key := range []string{`{"type": "external_account", "credential_source": {"file": "canary"}}`, "canary"} {
		if _, _, err := GoogleServiceAccount(key, nil); err == nil || strings.Contains(err.Error(), "canary") {
			t.Errorf("%s: %v", key, err)
		}
	}
}

func TestAKS(t *testing.T) {
	entra := testcloud.NewEntra(t)
	for given, scope := range map[string]string{"": "6dae42f8-4368-4678-94ff-3960e28e3630/.default", "own-server": "own-server/.default"} {
		if got := entra.Subject(tokenOf(t, Login{Provider: AKS, Audience: given}.Tokens()), scope); got != testcloud.PodClient {
			t.Errorf("for %s the token is that of %q", scope, got)
		}
	}
	wantRefusal(t, Azure{TenantID: testcloud.Tenant, ClientID: testcloud.SecretClient, ClientSecret: "canary"}.Tokens(AzureDevOps, nil),
		"no token from Microsoft Entra ID: AADSTS7000215")
	t.Setenv("AZURE_FEDERATED_TOKEN_FILE", "")
	wantRefusal(t, Login{Provider: AKS}.Tokens(), "azure.workload.identity/use")
}

func TestTokensAreKeptAndRenewedInTime(t *testing.T) {
	for _, life := range []time.Duration{2 * time.Minute, eksTokenLife, time.Hour} {
		synctest.Test(t, func(t *testing.T) {
			issued, expiries, down := 0, map[string]time.Time{}, false
			tokens := &Tokens{issue: func(context.Context) (string, time.Time, error) {
				if down {
					return "", time.Time{}, errors.New("down")
				}
				issued++
				expiries[strconv.Itoa(issued)] = time.Now().Add(life)
				return strconv.Itoa(issued), time.Now().Add(life), nil
			}}
			const run = 3 * time.Hour
			for start := time.Now(); time.Since(start) < run; time.Sleep(10 * time.Second) {
				if left := time.Until(expiries[tokenOf(t, tokens)]); left < time.Minute {
					t.Fatalf("a token of %s was used with %s left", life, left)
				}
			}
			if most := int(2*run/life) + 1; issued > most {
				t.Errorf("%d tokens of %s were issued, want at most %d", issued, life, most)
			}
			time.Sleep(life)
			down = true
			wantRefusal(t, tokens, "down")
			down = false
			tokenOf(t, tokens)
		})
	}
}

func TestLoginOf(t *testing.T) {
	env := map[string]string{"AWS_PROFILE": "audit", "AAD_ENVIRONMENT_NAME": "AzureChinaCloud", "AZURE_CLIENT_ID": "argocd"}
	for command, want := range map[string]Login{
		"argocd-k8s-auth aws --cluster-name prod --role-arn=r":              {Provider: EKS, ClusterName: "prod", RoleARN: "r", Profile: "audit"},
		"aws --region eu-west-1 eks get-token --cluster-name prod --role r": {Provider: EKS, ClusterName: "prod", RoleARN: "r", Profile: "audit", Region: "eu-west-1"},
		"/usr/bin/aws-iam-authenticator token -i prod":                      {Provider: EKS, ClusterName: "prod", Profile: "audit"},
		"argocd-k8s-auth gcp":    {Provider: GKE},
		"gke-gcloud-auth-plugin": {Provider: GKE},
		"argocd-k8s-auth azure":  {Provider: AKS, Environment: "AzureChinaCloud"},
		"kubelogin get-token --server-id s --client-id cli -l devicecode":       {Provider: AKS, Audience: "s", Environment: "AzureChinaCloud"},
		"kubelogin get-token --server-id s --client-id own -l workloadidentity": {Provider: AKS, Audience: "s", Environment: "AzureChinaCloud", ClientID: "own"},
		"kubelogin get-token --oidc-issuer-url https://id.example.com":          {},
		"argocd-k8s-auth oracle": {},
		"argocd-k8s-auth":        {},
		"aws s3 ls":              {},
	} {
		words := strings.Fields(command)
		if got, ok := LoginOf(words[0], words[1:], env); got != want || ok != (want != Login{}) {
			t.Errorf("%s: %+v, want %+v", command, got, want)
		}
	}
}
