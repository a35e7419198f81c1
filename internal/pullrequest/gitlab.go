package pullrequest

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
)

type gitLab struct{ api }

type mergeRequest struct {
	Number        int    `json:"iid"`
	State         string `json:"state"`
	Title         string `json:"title"`
	URL           string `json:"web_url"`
	SourceProject int64  `json:"source_project_id"`
	TargetProject int64  `json:"target_project_id"`
}

func (m mergeRequest) request() request {
	r := request{number: m.Number, state: open, title: m.Title, url: m.URL}
	switch m.State {
	case "merged":
		r.state = merged
	case "closed":
		r.state = closed
	}
	return r
}

func mergeRequestsOf(repository string) string {
	return "/projects/" + url.QueryEscape(repository) + "/merge_requests"
}

func (g gitLab) requests(ctx context.Context, repository, head string) (requests []request, _ error) {
	query := url.Values{"source_branch": {head}, "state": {"all"}, "scope": {"all"}, "per_page": {"100"}}
	found, err := call[[]mergeRequest](ctx, g.api, http.MethodGet, mergeRequestsOf(repository)+"?"+query.Encode(), nil)
	for _, m := range found {
		if m.SourceProject == m.TargetProject {
			requests = append(requests, m.request())
		}
	}
	return requests, err
}

func (g gitLab) create(ctx context.Context, repository string, p proposal) (request, error) {
	created, err := call[mergeRequest](ctx, g.api, http.MethodPost, mergeRequestsOf(repository),
		map[string]string{"source_branch": p.head, "target_branch": p.base, "title": p.title, "description": p.body})
	return created.request(), err
}

func (g gitLab) update(ctx context.Context, repository string, number int, p proposal) error {
	_, err := call[mergeRequest](ctx, g.api, http.MethodPut, fmt.Sprint(mergeRequestsOf(repository), "/", number),
		map[string]string{"target_branch": p.base, "title": p.title, "description": p.body})
	return err
}
