package cloud

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// Provider is a cloud, by the name that argocd-k8s-auth has for it.
type Provider string

// The clouds.
const (
	EKS Provider = "aws"
	GKE Provider = "gcp"
	AKS Provider = "azure"
)

// Login is how to log in to one managed cluster as the pod's own identity.
type Login struct {
	Provider Provider
	// These are for EKS.
	ClusterName, RoleARN, Profile, Region string
	// These are for AKS.
	Audience, Environment, TenantID, ClientID string
}

// Tokens gives the tokens that the cluster takes.
func (l Login) Tokens() *Tokens {
	switch l.Provider {
	case EKS:
		return eksTokens(l)
	case GKE:
		return gkeTokens()
	default:
		identity := Azure{TenantID: l.TenantID, ClientID: l.ClientID, Authority: authorityOf(l.Environment)}
		return identity.Tokens(cmp.Or(l.Audience, azureKubernetes), nil)
	}
}

// LoginOf reads the command of an exec provider, and reports whether it is one that logs in to a cloud. No variable
// that names a file or a server is taken from it.
func LoginOf(command string, args []string, env map[string]string) (Login, bool) {
	flag := func(names ...string) string { return flagValue(args, names) }
	switch providerOf(strings.TrimSuffix(path.Base(command), ".exe"), args) {
	case EKS:
		return Login{
			Provider: EKS, ClusterName: flag("--cluster-name", "--cluster-id", "-i"), RoleARN: flag("--role-arn", "--role", "-r"),
			Profile: cmp.Or(flag("--profile"), env["AWS_PROFILE"]), Region: cmp.Or(flag("--region"), env["AWS_REGION"]),
		}, true
	case GKE:
		return Login{Provider: GKE}, true
	case AKS:
		login := Login{
			Provider: AKS, Audience: cmp.Or(flag("--server-id"), env["AAD_SERVER_APPLICATION_ID"]),
			Environment: cmp.Or(flag("--environment", "-e"), env["AAD_ENVIRONMENT_NAME"]),
		}
		// With another method the client is some other application, such as the Azure CLI.
		if method := cmp.Or(flag("--login", "-l"), env["AAD_LOGIN_METHOD"]); method == "workloadidentity" {
			login.TenantID, login.ClientID = cmp.Or(flag("--tenant-id", "-t"), env["AZURE_TENANT_ID"]), cmp.Or(flag("--client-id"), env["AZURE_CLIENT_ID"])
		}
		return login, true
	}
	return Login{}, false
}

func providerOf(program string, args []string) Provider {
	switch program {
	case "argocd-k8s-auth":
		if len(args) > 0 {
			return Provider(args[0])
		}
	case "aws":
		if slices.Contains(args, "eks") {
			return EKS
		}
	case "aws-iam-authenticator":
		return EKS
	case "gke-gcloud-auth-plugin":
		return GKE
	case "kubelogin":
		// A plugin for OpenID Connect has the same name, and no such flag.
		if flagValue(args, []string{"--server-id"}) != "" {
			return AKS
		}
	}
	return ""
}

func flagValue(args, names []string) string {
	for i, arg := range args {
		name, value, joined := strings.Cut(arg, "=")
		switch {
		case !slices.Contains(names, name):
		case joined:
			return value
		case i+1 < len(args):
			return args[i+1]
		}
	}
	return ""
}
