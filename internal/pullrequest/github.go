package pullrequest

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

type gitHub struct{ api }

// gitHubAPI tells GitHub's own servers from GitHub Enterprise Server.
func gitHubAPI(web *url.URL) string {
	if web.Host == "github.com" || strings.HasSuffix(web.Host, ".ghe.com") {
		return "https://api." + web.Host
	}
	return web.String() + "/api/v3"
}

// pull is a request as GitHub and Gitea give it.
type pull struct {
	Number   int     `json:"number"`
	State    string  `json:"state"`
	MergedAt string  `json:"merged_at"`
	Title    string  `json:"title"`
	URL      string  `json:"html_url"`
	Head     pullEnd `json:"head"`
	Base     pullEnd `json:"base"`
}

type pullEnd struct {
	Label string `json:"label"`
	Repo  struct {
		ID int64 `json:"id"`
	} `json:"repo"`
}

func (p pull) fromFork() bool { return p.Head.Repo.ID != p.Base.Repo.ID }

func (p pull) request() request {
	r := request{number: p.Number, state: closed, title: p.Title, url: p.URL}
	switch {
	case p.State == "open":
		r.state = open
	case p.MergedAt != "":
		r.state = merged
	}
	return r
}

func pullsOf(repository string) string { return "/repos/" + repository + "/pulls" }

func (g gitHub) requests(ctx context.Context, repository, head string) (requests []request, _ error) {
	owner, _, _ := strings.Cut(repository, "/")
	query := url.Values{"head": {owner + ":" + head}, "state": {"all"}, "per_page": {"100"}}
	pulls, err := call[[]pull](ctx, g.api, http.MethodGet, pullsOf(repository)+"?"+query.Encode(), nil)
	for _, p := range pulls {
		if _, branch, _ := strings.Cut(p.Head.Label, ":"); branch == head && !p.fromFork() {
			requests = append(requests, p.request())
		}
	}
	return requests, err
}

func (g gitHub) create(ctx context.Context, repository string, p proposal) (request, error) {
	created, err := call[pull](ctx, g.api, http.MethodPost, pullsOf(repository), map[string]string{"head": p.head, "base": p.base, "title": p.title, "body": p.body})
	return created.request(), err
}

func (g gitHub) update(ctx context.Context, repository string, number int, p proposal) error {
	_, err := call[pull](ctx, g.api, http.MethodPatch, fmt.Sprint(pullsOf(repository), "/", number), map[string]string{"base": p.base, "title": p.title, "body": p.body})
	return err
}
