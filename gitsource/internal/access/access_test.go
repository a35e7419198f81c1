package access

import (
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/driftaudit/driftaudit/gitsource/internal/job"
)

func TestMetadataAddressesAreRefused(t *testing.T) {
	for address, refused := range map[string]bool{
		"169.254.1.1:80": true, "[::ffff:169.254.1.1]:80": true, "[fe80::1]:80": true, "[fd00:ec2::1]:80": true,
		"127.0.0.1:80": false, "10.0.0.1:443": false, "[fd00::1]:443": false,
	} {
		if got := checkAddress(address) != nil; got != refused {
			t.Errorf("%s refused: %t, want %t", address, got, refused)
		}
	}
}

func TestWhichCredentialIsForAURL(t *testing.T) {
	for _, c := range []struct {
		template, address string
		matches           bool
	}{
		{"https://git.example.com", "https://git.example.com/team/a.git", true},
		{"https://git.example.com", "https://git.example.com:8443/team/a.git", true},
		{"https://git.example.com/", "https://git.example.com:8443/team/a.git", false},
		{"https://git.example.com", "https://git.example.com.example.org/team/a.git", false},
		{"https://git.example.com", "https://git.example.com@example.org/team/a.git", false},
		{"https://git.example.com", "http://git.example.com/team/a.git", false},
		{"https://", "https://git.example.com/team/a.git", false},
		{"git@git.example.com", "git@git.example.com:team/a.git", true},
		{"git@git.example.com:team", "ssh://git@git.example.com/team/a.git", true},
		{"ssh://git@git.example.com/team", "git@git.example.com:team/a.git", true},
		{"git@git.example.com:team", "https://git.example.com/team/a.git", false},
		{"registry.example.com", "oci://registry.example.com/charts", true},
	} {
		resolver := NewResolver(Config{Credentials: []*Credential{NewCredential(true, map[string]string{"url": c.template, "password": "stored"})}})
		endpoint, err := resolver.Locate("", c.address, nil)
		if err != nil {
			t.Fatal(err)
		}
		if got := endpoint.credential.data["password"] == "stored"; got != c.matches {
			t.Errorf("%s is for %s: %t, want %t", c.template, c.address, got, c.matches)
		}
	}
}

func TestARedirectToPlainHTTPGetsNoCredential(t *testing.T) {
	endpoint := &Endpoint{URL: &url.URL{Scheme: "https", Host: "git.example.com"}, credential: &Credential{}}
	for target, atHome := range map[url.URL]bool{
		{Scheme: "https", Host: "GIT.example.com:443"}:  true,
		{Scheme: "http", Host: "git.example.com"}:       false,
		{Scheme: "https", Host: "git.example.com:8443"}: false,
		{Scheme: "https", Host: "sub.git.example.com"}:  false,
	} {
		if got := endpoint.isHome(&target); got != atHome {
			t.Errorf("%s is home: %t, want %t", &target, got, atHome)
		}
	}
}

func TestRedact(t *testing.T) {
	for address, want := range map[string]string{
		"https://user:p@ss/w?rd@git.example.com/a.git": "https://git.example.com/a.git",
		"https://token@git.example.com/a.git?key=x":    "https://git.example.com/a.git",
		"git@git.example.com:team/a.git":               "git@git.example.com:team/a.git",
	} {
		if got := job.Redact(address); got != want {
			t.Errorf("Redact(%q) = %q, want %q", address, got, want)
		}
	}
}

func TestWhereTheMapLeads(t *testing.T) {
	here, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	resolver := NewResolver(Config{RepoMap: map[string]string{
		"https://git.example.com/":           "https://mirror.example.com/git",
		"https://git.example.com/team/fleet": ".",
		"git@git.example.com:":               "clones",
		"https://charts.example.com":         "file://charts/",
	}})
	for address, want := range map[string]string{
		"https://git.example.com/team/other.git": "https://mirror.example.com/git/team/other",
		"https://git.example.com/team/fleet":     here,
		"https://git.example.com/team/fleet./x":  filepath.Join(here+".", "x"),
		"git@git.example.com:team/a.git":         filepath.Join(here, "clones", "team", "a.git"),
		"https://charts.example.com/stable?k=v":  filepath.Join(here, "charts", "stable"),
	} {
		if endpoint, err := resolver.Locate("", address, nil); err != nil || endpoint.Place() != want {
			t.Errorf("%s leads to %v (%v), want %s", address, endpoint, err, want)
		}
	}
}
