package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/internal/testforge"
)

func TestFixOpensAPullRequestWithItsOwnToken(t *testing.T) {
	t.Parallel()
	s, forge, cart := newShop(t, "pulls"), testforge.New(t, "gitlab"), app{name: "cart"}
	s.repo = forge.Repository
	s.addSecret("repository", fmt.Sprintf("{url: %q, username: argocd, password: %s}", s.repo.URL, testforge.Token))
	s.deploy(cart)
	s.edit(cart, "Deployment", addLabel)
	w := s.workspace(readEverything)
	w.write("config/driftaudit.yaml", fmt.Sprintf("pullRequests: [{server: %q, type: gitlab, tokenFile: token}]", forge.URL))
	branches := func() []string { return strings.Fields(s.repo.Git("branch", "--format=%(refname:short)")) }

	w.run(0, "run", "--config=config/driftaudit.yaml")
	id := w.result("out").Findings[0].ID
	fix := []string{"fix", "--finding=" + id, "--adopt", "--out=patches", "--open-pr"}
	contains(t, w.run(2, fix...), "--open-pr needs a server and a token")
	fix = append(fix, "--config=config/driftaudit.yaml")
	contains(t, w.run(2, fix...), "pullRequests[0].tokenFile")

	// Argo CD's own credentials could write.
	w.write("config/token", testforge.ReadOnlyToken)
	contains(t, w.run(1, fix...), "the token was refused")
	contains(t, w.read("patches/"+id+".patch"), "debug")
	equal(t, "the branches", branches(), []string{"main"})

	w.write("config/token", "\ufeff"+testforge.Token+"\r\n")
	opened := w.run(0, fix...)
	contains(t, opened, "opened: "+forge.URL+"/team/fleet/-/merge_requests/1")
	contains(t, w.run(0, fix...), "up to date")
	equal(t, "the branches", branches(), []string{"driftaudit/" + id, "main"})
	contains(t, s.repo.Git("diff", "main", "driftaudit/"+id), "debug")
	contains(t, forge.Requests()[0].Body, "metadata.labels.debug")
	t.Logf("%s\n%s\n%s", opened, forge.Requests()[0].Title, forge.Requests()[0].Body)
}
