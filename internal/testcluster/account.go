package testcluster

import (
	"context"
	"fmt"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	authorizationclient "k8s.io/client-go/kubernetes/typed/authorization/v1"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// Account is a service account in the namespace "default".
type Account struct {
	Name string
	// Rules hold in the whole cluster, and NamespaceRules in one existing namespace each.
	Rules          []rbacv1.PolicyRule
	NamespaceRules map[string][]rbacv1.PolicyRule
}

// Read is a rule that allows get and list. Read("*", "*") covers everything.
func Read(group string, resources ...string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{APIGroups: []string{group}, Resources: resources, Verbs: []string{"get", "list"}}
}

// CreateAccount makes the account and its roles, waits until they are in force, and gives its credentials.
func (c *Cluster) CreateAccount(ctx context.Context, account Account) (*rest.Config, error) {
	err := c.ApplyObject(ctx, kube.Content{"apiVersion": "v1", "kind": "ServiceAccount", "metadata": kube.Content{"name": account.Name}},
		ApplyOptions{Manager: setupManager, ServerSide: true})
	if err != nil {
		return nil, err
	}
	if err := c.grant(ctx, account.Name, "", account.Rules); err != nil {
		return nil, err
	}
	for namespace, rules := range account.NamespaceRules {
		if err := c.grant(ctx, account.Name, namespace, rules); err != nil {
			return nil, err
		}
	}
	return c.AccountConfig(ctx, metav1.NamespaceDefault, account.Name)
}

func (c *Cluster) grant(ctx context.Context, account, namespace string, rules []rbacv1.PolicyRule) error {
	if len(rules) == 0 {
		return nil
	}
	kind, metadata := "Role", kube.Content{"name": "account-" + account}
	if namespace == "" {
		kind = "ClusterRole"
	}
	for _, object := range []kube.Content{
		{"kind": kind, "rules": rules},
		{
			"kind":     kind + "Binding",
			"roleRef":  rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: kind, Name: "account-" + account},
			"subjects": []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: metav1.NamespaceDefault, Name: account}},
		},
	} {
		object["apiVersion"], object["metadata"] = rbacv1.SchemeGroupVersion.String(), metadata
		if err := c.ApplyObject(ctx, object, ApplyOptions{Manager: setupManager, ServerSide: true, Namespace: namespace}); err != nil {
			return err
		}
	}
	return c.AwaitPermission(ctx, "system:serviceaccount:default:"+account, namespace, rules[len(rules)-1])
}

// AwaitPermission waits until the server's authorizer, which lags behind new roles, allows a user a rule's first entry.
func (c *Cluster) AwaitPermission(ctx context.Context, user, namespace string, rule rbacv1.PolicyRule) error {
	client, err := authorizationclient.NewForConfig(c.Config)
	if err != nil {
		return err
	}
	wanted := &authorizationv1.ResourceAttributes{Namespace: namespace, Verb: rule.Verbs[0], Group: rule.APIGroups[0], Resource: rule.Resources[0]}
	if len(rule.ResourceNames) > 0 {
		wanted.Name = rule.ResourceNames[0]
	}
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{User: user, ResourceAttributes: wanted}}
	return eventually(ctx, func(ctx context.Context) (bool, error) {
		answer, err := client.SubjectAccessReviews().Create(ctx, review, metav1.CreateOptions{})
		return err == nil && answer.Status.Allowed, err
	})
}

// AccountConfig gives credentials, by a new token, for a service account that exists.
func (c *Cluster) AccountConfig(ctx context.Context, namespace, name string) (*rest.Config, error) {
	client, err := coreclient.NewForConfig(c.Config)
	if err != nil {
		return nil, err
	}
	token, err := client.ServiceAccounts(namespace).CreateToken(ctx, name, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	if err != nil {
		return nil, fmt.Errorf("making a token for %s/%s: %w", namespace, name, err)
	}
	config := rest.AnonymousClientConfig(c.Config)
	config.BearerToken = token.Status.Token
	return config, nil
}

// WriteKubeconfig writes a kubeconfig whose current context, "default", has these credentials. Others are further contexts.
func WriteKubeconfig(path string, current *rest.Config, others map[string]*rest.Config) error {
	file := clientcmdapi.NewConfig()
	add := func(name string, config *rest.Config) {
		file.Clusters[name] = &clientcmdapi.Cluster{Server: config.Host, CertificateAuthorityData: config.CAData}
		file.AuthInfos[name] = &clientcmdapi.AuthInfo{Token: config.BearerToken, ClientCertificateData: config.CertData, ClientKeyData: config.KeyData}
		file.Contexts[name] = &clientcmdapi.Context{Cluster: name, AuthInfo: name}
	}
	file.CurrentContext = "default"
	add(file.CurrentContext, current)
	for name, config := range others {
		add(name, config)
	}
	return clientcmd.WriteToFile(*file, path)
}
