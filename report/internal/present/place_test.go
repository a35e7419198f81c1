package present

import (
	"testing"

	"github.com/driftaudit/driftaudit/audit/result"
)

func TestALineIsLinkedAsEachForgeWantsIt(t *testing.T) {
	for repository, want := range map[string]string{
		"git@github.com:acme/fleet.git":                "https://github.com/acme/fleet/blob/abc1234/apps/a%20%231.yaml#L7",
		"ssh://git@github.com/acme/fleet.git":          "https://github.com/acme/fleet/blob/abc1234/apps/a%20%231.yaml#L7",
		"https://me:pw@gitlab.com/acme/sub/fleet.git":  "https://gitlab.com/acme/sub/fleet/-/blob/abc1234/apps/a%20%231.yaml#L7",
		"https://gitea.example.com/acme/fleet":         "https://gitea.example.com/acme/fleet/src/commit/abc1234/apps/a%20%231.yaml#L7",
		"https://bitbucket.org/acme/fleet.git":         "https://bitbucket.org/acme/fleet/src/abc1234/apps/a%20%231.yaml#lines-7",
		"https://git.example.com/scm/ops/fleet.git":    "https://git.example.com/projects/ops/repos/fleet/browse/apps/a%20%231.yaml?at=abc1234#7",
		"git@ssh.dev.azure.com:v3/acme/platform/fleet": "https://dev.azure.com/acme/platform/_git/fleet?line=7&lineEnd=8&lineEndColumn=1&lineStartColumn=1&path=%2Fapps%2Fa+%231.yaml&version=GCabc1234",
		"file:///srv/fleet.git":                        "",
		"javascript:alert(1)":                          "",
	} {
		if got := PlaceURL(result.Place{RepoURL: repository, Revision: "abc1234", File: "apps/a #1.yaml", Line: 7}); got != want {
			t.Errorf("%s: got %q, want %q", repository, got, want)
		}
	}
}
