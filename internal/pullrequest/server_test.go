package pullrequest

import (
	"strings"
	"testing"
)

func TestATokenIsOnlyForItsServersRepositories(t *testing.T) {
	client, err := New([]Server{
		{URL: "GitHub.com", Repositories: []string{"Team/*"}, Token: "first\n"},
		{URL: "https://github.com/", Repositories: []string{"other/fleet.git"}, Token: "second"},
		{URL: "https://git.example.com:8443/gitlab", Type: "GitLab", Token: "third"},
	})
	if err != nil {
		t.Fatal(err)
	}
	for repoURL, want := range map[string]string{
		"https://github.com/team/fleet.git":                "first team/fleet",
		"https://bot:secret@github.com:443/team/fleet/":    "first team/fleet",
		"git@github.com:team/fleet.git":                    "first team/fleet",
		"ssh://git@github.com/other/fleet":                 "second other/fleet",
		"https://git.example.com:8443/gitlab/a/b/c.git":    "third a/b/c",
		"ssh://git@git.example.com:2222/a/b/c.git":         "third a/b/c",
		"https://github.com/stranger/fleet.git":            "",
		"https://github.com/team/../stranger/fleet.git":    "",
		"https://github.com.example.com/team/fleet.git":    "",
		"https://bot:secret@github.com:444/team/fleet.git": "",
		"https://git.example.com:8443/a/b.git":             "",
		"/srv/team/fleet.git":                              "",
	} {
		got := ""
		h, repository, err := client.hostOf(repoURL)
		if err == nil {
			got = h.Token + " " + repository
		}
		if got != want || err != nil && strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: %q, %v; want %q", repoURL, got, err, want)
		}
	}
}

func TestABadServerNamesItsFault(t *testing.T) {
	for want, server := range map[string]Server{
		"without TLS":              {URL: "http://git.example.com", Type: "gitea", Token: "t"},
		"no login":                 {URL: "https://bot:secret@git.example.com", Type: "gitea", Token: "t"},
		"a URL such as":            {Token: "t"},
		"github, gitlab or gitea":  {URL: "git.example.com", Token: "t"},
		"https://github.com alone": {URL: "https://github.com/team", Token: "t"},
		"holds the token":          {URL: "github.com", Token: "token: t"},
		"no PEM certificate":       {URL: "github.com", Token: "t", CA: "none"},
	} {
		if _, err := New([]Server{server}); err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "pullRequests[0]: ") {
			t.Errorf("%v; want %q", err, want)
		}
	}
}

func TestGitHubsAPIIsWhereItsDocumentationSays(t *testing.T) {
	for server, want := range map[string]string{
		"github.com": "https://api.github.com", "team.ghe.com": "https://api.team.ghe.com", "git.example.com": "https://git.example.com/api/v3",
	} {
		if web, err := parseServer(server); err != nil || gitHubAPI(web) != want {
			t.Errorf("%s: %v, %v", server, web, err)
		}
	}
}
