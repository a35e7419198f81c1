package present_test

import (
	"testing"

	"github.com/driftaudit/driftaudit/report/internal/present"
)

func TestCommitURL(t *testing.T) {
	for repository, want := range map[string]string{
		"https://github.com/org/repo.git":                     "https://github.com/org/repo/commit/abcdef12",
		"https://user:token@git.example.com:8443/a/b/c/?x=1":  "https://git.example.com:8443/a/b/c/commit/abcdef12",
		"git@github.com:org/repo.git":                         "https://github.com/org/repo/commit/abcdef12",
		"git@bitbucket.org:org/repo.git":                      "https://bitbucket.org/org/repo/commits/abcdef12",
		"https://git.example.com/scm/ops/repo.git":            "https://git.example.com/projects/ops/repos/repo/commits/abcdef12",
		"git@ssh.dev.azure.com:v3/org/My%20Project/repo":      "https://dev.azure.com/org/My%20Project/_git/repo/commit/abcdef12",
		"https://git-codecommit.eu-west-1.amazonaws.com/v1/r": "",
		"ssh://git@git.example.com:7999/ops/repo.git":         "",
		"oci://registry.example.com/chart":                    "",
		"file:///srv/repo":                                    "",
		"javascript://example.com/%0Aalert(1)":                "",
		`C:\repo`:                                             "",
	} {
		if got := present.CommitURL(repository, "abcdef12"); got != want {
			t.Errorf("%s gives %q, want %q", repository, got, want)
		}
	}
	if got := present.CommitURL("https://charts.example.com", "1.2.3"); got != "" {
		t.Errorf("a chart's version gives %q", got)
	}
}
