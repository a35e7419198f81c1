package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/gitsource"
	"github.com/driftaudit/driftaudit/internal/textfile"
)

// repository has the keys of Argo CD's repository Secrets.
type repository struct {
	URL string `json:"url"`
	// Template makes URL a prefix, as in a repo-creds Secret.
	Template                   bool      `json:"template,omitempty"`
	Type                       string    `json:"type,omitempty"`
	Name                       string    `json:"name,omitempty"`
	Project                    string    `json:"project,omitempty"`
	Username                   string    `json:"username,omitempty"`
	Password                   secretRef `json:"password,omitzero"`
	BearerToken                secretRef `json:"bearerToken,omitzero"`
	SSHPrivateKey              secretRef `json:"sshPrivateKey,omitzero"`
	GitHubAppID                string    `json:"githubAppID,omitempty"`
	GitHubAppInstallationID    string    `json:"githubAppInstallationID,omitempty"`
	GitHubAppPrivateKey        secretRef `json:"githubAppPrivateKey,omitzero"`
	GitHubAppEnterpriseBaseURL string    `json:"githubAppEnterpriseBaseUrl,omitempty"`
	TLSClientCertData          secretRef `json:"tlsClientCertData,omitzero"`
	TLSClientCertKey           secretRef `json:"tlsClientCertKey,omitzero"`
	Proxy                      string    `json:"proxy,omitempty"`
	NoProxy                    string    `json:"noProxy,omitempty"`
	Insecure                   bool      `json:"insecure,omitempty"`
	EnableOCI                  bool      `json:"enableOCI,omitempty"`
	InsecureOCIForceHTTP       bool      `json:"insecureOCIForceHttp,omitempty"`

	GCPServiceAccountKey     secretRef `json:"gcpServiceAccountKey,omitzero"`
	UseAzureWorkloadIdentity bool      `json:"useAzureWorkloadIdentity,omitempty"`
	AzureTenantID            string    `json:"azureServicePrincipalTenantID,omitempty"`
	AzureClientID            string    `json:"azureServicePrincipalClientID,omitempty"`
	AzureClientSecret        secretRef `json:"azureServicePrincipalClientSecret,omitzero"`
	AzureAuthority           string    `json:"azureActiveDirectoryEndpoint,omitempty"`
}

func (r *repository) secrets() map[string]*secretRef {
	return map[string]*secretRef{
		"password": &r.Password, "bearerToken": &r.BearerToken, "sshPrivateKey": &r.SSHPrivateKey,
		"githubAppPrivateKey": &r.GitHubAppPrivateKey, "tlsClientCertData": &r.TLSClientCertData, "tlsClientCertKey": &r.TLSClientCertKey,
		"gcpServiceAccountKey": &r.GCPServiceAccountKey, "azureServicePrincipalClientSecret": &r.AzureClientSecret,
	}
}

// credential reads the secrets.
func (r *repository) credential() (gitsource.Credential, error) {
	if r.URL == "" {
		return gitsource.Credential{}, errors.New("url is missing")
	}
	if !slices.Contains([]string{"", "git", "helm", "oci"}, r.Type) {
		return gitsource.Credential{}, fmt.Errorf("type: %q is no type of repository: use git, helm or oci", r.Type)
	}
	data := map[string]string{
		"url": r.URL, "type": r.Type, "name": r.Name, "project": r.Project, "username": r.Username,
		"githubAppID": r.GitHubAppID, "githubAppInstallationID": r.GitHubAppInstallationID,
		"githubAppEnterpriseBaseUrl": r.GitHubAppEnterpriseBaseURL, "proxy": r.Proxy, "noProxy": r.NoProxy,
		"azureServicePrincipalTenantID": r.AzureTenantID, "azureServicePrincipalClientID": r.AzureClientID, "azureActiveDirectoryEndpoint": r.AzureAuthority,
	}
	for key, on := range map[string]bool{
		"insecure": r.Insecure, "enableOCI": r.EnableOCI, "insecureOCIForceHttp": r.InsecureOCIForceHTTP, "useAzureWorkloadIdentity": r.UseAzureWorkloadIdentity,
	} {
		if on {
			data[key] = "true"
		}
	}
	for key, secret := range r.secrets() {
		var err error
		if data[key], err = secret.read(); err != nil {
			return gitsource.Credential{}, fmt.Errorf("its %s cannot be read: %w", key, err)
		}
	}
	maps.DeleteFunc(data, func(_, value string) bool { return value == "" })
	return gitsource.Credential{Template: r.Template, Data: data}, nil
}

// secretRef says where a secret is: in a file or in a variable.
type secretRef struct {
	File string `json:"file,omitempty"`
	Env  string `json:"env,omitempty"`
}

// UnmarshalJSON refuses a secret that was written into the config, without repeating it.
func (s *secretRef) UnmarshalJSON(encoded []byte) error {
	if string(encoded) == "null" {
		return nil
	}
	type plain secretRef
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode((*plain)(s)); err != nil || (s.File == "") == (s.Env == "") {
		return errors.New("the config holds no secret: write either {file: PATH} or {env: VARIABLE}")
	}
	return nil
}

func (s *secretRef) read() (string, error) {
	value, from := os.Getenv(s.Env), "the variable "+s.Env
	switch {
	case s.File != "":
		text, err := textfile.ReadFile(s.File)
		if err != nil {
			return "", err
		}
		value, from = string(text), s.File
	case s.Env == "":
		return "", nil
	}
	if value = strings.TrimRight(value, "\r\n"); value == "" {
		return "", fmt.Errorf("%s is empty", from)
	}
	return value, nil
}
