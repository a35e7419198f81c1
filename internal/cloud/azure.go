package cloud

import (
	"context"
	"errors"
	"net/http"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	azcloud "github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
)

// The applications of Entra ID that a token can be for.
const (
	AzureDevOps     = "499b84ac-1321-427f-aa17-267ca6975798"
	AzureManagement = "https://management.core.windows.net"
	azureKubernetes = "6dae42f8-4368-4678-94ff-3960e28e3630"
)

// Azure is an application in Entra ID. With no ClientSecret it is the pod's workload identity, whose variables fill
// in what is empty.
type Azure struct {
	TenantID, ClientID, ClientSecret string
	// Authority is Entra ID's address.
	Authority string
}

// Tokens gives tokens for one audience. A nil transport is Go's default.
func (a Azure) Tokens(audience string, transport http.RoundTripper) *Tokens {
	return &Tokens{issuer: "Microsoft Entra ID", secret: a.ClientSecret, issue: func(ctx context.Context) (string, time.Time, error) {
		credential, err := a.credential(azcore.ClientOptions{
			Transport: issuerClient(transport), Cloud: azcloud.Configuration{ActiveDirectoryAuthorityHost: a.Authority},
		})
		if err != nil {
			return "", time.Time{}, err
		}
		token, err := credential.GetToken(ctx, policy.TokenRequestOptions{Scopes: []string{audience + "/.default"}})
		if err != nil && entraReason.MatchString(err.Error()) {
			err = errors.New(entraReason.FindString(err.Error()))
		}
		return token.Token, token.ExpiresOn, err
	}}
}

// entraReason finds the one telling sentence in the SDK's page of text.
var entraReason = regexp.MustCompile(`AADSTS\d+:[^"\\\n]*`)

// credential turns instance discovery off: that asks the public cloud about the authority, and a private one cannot.
func (a Azure) credential(options azcore.ClientOptions) (azcore.TokenCredential, error) {
	if a.ClientSecret != "" {
		return azidentity.NewClientSecretCredential(a.TenantID, a.ClientID, a.ClientSecret,
			&azidentity.ClientSecretCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: true})
	}
	if os.Getenv("AZURE_FEDERATED_TOKEN_FILE") == "" {
		return nil, errors.New("AZURE_FEDERATED_TOKEN_FILE is not set: the pod needs the label azure.workload.identity/use, and its service account a client ID")
	}
	return azidentity.NewWorkloadIdentityCredential(&azidentity.WorkloadIdentityCredentialOptions{
		ClientOptions: options, TenantID: a.TenantID, ClientID: a.ClientID, DisableInstanceDiscovery: true,
	})
}

// authorityOf knows a cloud by kubelogin's name for it. The pod's own variable comes first.
func authorityOf(environment string) string {
	if os.Getenv("AZURE_AUTHORITY_HOST") != "" {
		return ""
	}
	switch strings.ToLower(environment) {
	case "azurechinacloud":
		return azcloud.AzureChina.ActiveDirectoryAuthorityHost
	case "azureusgovernment", "azureusgovernmentcloud":
		return azcloud.AzureGovernment.ActiveDirectoryAuthorityHost
	}
	return ""
}
