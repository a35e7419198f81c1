package access

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// Credential is one of Argo CD's repository or repo-creds Secrets.
type Credential struct {
	template bool
	data     map[string]string
	// url is normalized for matching. home is parsed, and nil if it names no host.
	url  string
	home *url.URL
	id   string

	appTokens tokenCache
}

// NewCredential takes a Secret's values by Argo CD's keys. A template's URL is a prefix.
func NewCredential(template bool, data map[string]string) *Credential {
	c := &Credential{template: template, data: data, url: Normalize(data["url"])}
	c.home, _ = parseURL(strings.TrimSpace(data["url"]))
	c.id = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", data)))
	return c
}

// Normalize gives the form in which Argo CD compares repositories' URLs.
func Normalize(address string) string {
	address = strings.ToLower(strings.TrimSpace(address))
	if scpLike.MatchString(address) {
		address = strings.Replace(address, ":", "/", 1)
	}
	return strings.TrimPrefix(strings.TrimPrefix(strings.TrimSuffix(address, ".git"), "ssh://"), "oci://")
}

func (c *Credential) flag(key string) bool {
	set, _ := strconv.ParseBool(strings.TrimSpace(c.data[key]))
	return set
}

var secretKeys = []string{"password", "bearerToken", "sshPrivateKey", "tlsClientCertKey", "githubAppPrivateKey", googleKey, principalSecretKey}

func (c *Credential) identifies() bool {
	return c.data["username"] != "" || c.flag(workloadIdentityKey) ||
		slices.ContainsFunc(secretKeys, func(key string) bool { return c.data[key] != "" })
}

// isFor reports whether the credential may go to target. Argo CD's prefixes have no boundary, so that
// https://git.example.com would also match https://git.example.com.evil.test.
func (c *Credential) isFor(target *url.URL) bool {
	if c == nil || c.home == nil || !strings.EqualFold(c.home.Hostname(), target.Hostname()) {
		return false
	}
	if (c.home.Scheme == "ssh") != (target.Scheme == "ssh") {
		return false
	}
	if target.Scheme == "http" && c.home.Scheme != "http" && !c.flag("insecureOCIForceHttp") {
		return false
	}
	anyPort := c.template && c.home.Port() == "" && c.home.Path == ""
	return anyPort || explicitPort(c.home) == explicitPort(target)
}

// explicitPort is empty for a scheme's default.
func explicitPort(address *url.URL) string {
	if port := address.Port(); port != map[string]string{"http": "80", "https": "443", "oci": "443", "ssh": "22"}[address.Scheme] {
		return port
	}
	return ""
}

// match looks address up as Argo CD does, among the credentials that may go to target.
func (r *Resolver) match(project, address string, target *url.URL) *Credential {
	address = Normalize(address)
	var own, shared, template, registry *Credential
	for _, c := range r.config.Credentials {
		switch {
		case !strings.HasPrefix(address, c.url) || !c.isFor(target):
		case c.template:
			template = longer(template, c)
		case c.data["project"] != "" && c.data["project"] != project:
		case c.url != address:
			// A registry's login also serves the charts below it.
			if c.home.Scheme == "oci" {
				registry = longer(registry, c)
			}
		case c.data["project"] != "":
			own = longer(own, c)
		default:
			shared = longer(shared, c)
		}
	}
	repository := cmp.Or(own, shared)
	if repository != nil && repository.identifies() {
		return repository
	}
	return overlay(cmp.Or(template, registry), repository)
}

func longer(best, next *Credential) *Credential {
	if best == nil || len(next.url) > len(best.url) {
		return next
	}
	return best
}

// overlay gives base with the values of top. Either may be nil.
func overlay(base, top *Credential) *Credential {
	if base == nil || top == nil {
		return cmp.Or(base, top)
	}
	data := map[string]string{}
	for _, layer := range []*Credential{base, top} {
		for key, value := range layer.data {
			if value != "" {
				data[key] = value
			}
		}
	}
	// Only the credential that holds a secret says to which service that goes.
	if base.identifies() && !top.identifies() {
		for _, key := range []string{"azureActiveDirectoryEndpoint", "githubAppEnterpriseBaseUrl"} {
			data[key] = base.data[key]
		}
	}
	return NewCredential(false, data)
}
