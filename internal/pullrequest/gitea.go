package pullrequest

import (
	"context"
	"fmt"
	"net/http"
)

// maxGiteaPages is room for 100,000 requests.
const maxGiteaPages = 2000

// gitea has GitHub's API, but cannot list by branch. So each repository is listed once.
type gitea struct {
	gitHub
	repository string
	// byHead holds that repository's requests. A label still names a branch that has been deleted.
	byHead map[string][]request
}

func (g *gitea) requests(ctx context.Context, repository, head string) ([]request, error) {
	if g.repository == repository {
		return g.byHead[head], nil
	}
	byHead := map[string][]request{}
	// From the oldest, so that a request that is opened meanwhile moves none to another page.
	for page := 1; page <= maxGiteaPages; page++ {
		pulls, err := call[[]pull](ctx, g.api, http.MethodGet, fmt.Sprintf("%s?state=all&sort=oldest&limit=50&page=%d", pullsOf(repository), page), nil)
		if err != nil {
			return nil, err
		}
		if len(pulls) == 0 {
			g.repository, g.byHead = repository, byHead
			return byHead[head], nil
		}
		for _, p := range pulls {
			if !p.fromFork() {
				byHead[p.Head.Label] = append(byHead[p.Head.Label], p.request())
			}
		}
	}
	return nil, fmt.Errorf("its list of pull requests does not end after %d pages", maxGiteaPages)
}

func (g *gitea) create(ctx context.Context, repository string, p proposal) (request, error) {
	created, err := g.gitHub.create(ctx, repository, p)
	if err != nil {
		g.repository = "" // It may exist all the same.
	} else if g.repository == repository {
		g.byHead[p.head] = append(g.byHead[p.head], created)
	}
	return created, err
}
