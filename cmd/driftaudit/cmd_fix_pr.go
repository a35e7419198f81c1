package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/pflag"

	"github.com/driftaudit/driftaudit/audit"
	"github.com/driftaudit/driftaudit/internal/pullrequest"
	"github.com/driftaudit/driftaudit/internal/textfile"
)

// pullRequestServer is where fix --open-pr may write.
type pullRequestServer struct {
	Server       string   `json:"server"`
	Type         string   `json:"type,omitempty"`
	Repositories []string `json:"repositories,omitempty"`
	TokenFile    string   `json:"tokenFile"`
	CAFile       string   `json:"caFile,omitempty"`
}

func (c *config) pullRequestFlags(f *pflag.FlagSet) {
	f.BoolVar(&c.openPR, "open-pr", c.openPR, "also push each patch and open a pull request, on a server in the config's pullRequests")
}

// pullRequestClient is nil without --open-pr, and then no token is read.
func (c *config) pullRequestClient() (*pullrequest.Client, error) {
	if !c.openPR {
		return nil, nil
	}
	if len(c.PullRequests) == 0 {
		return nil, errors.New("--open-pr needs a server and a token in the file of --config, such as pullRequests: [{server: https://github.com, tokenFile: FILE}]")
	}
	var (
		servers  []pullrequest.Server
		problems []error
	)
	for i, entry := range c.PullRequests {
		read := func(key, path string) string {
			if path == "" {
				return ""
			}
			text, err := textfile.ReadFile(path)
			problems = append(problems, about(fmt.Sprintf("pullRequests[%d].%s", i, key), err))
			return string(text)
		}
		servers = append(servers, pullrequest.Server{
			URL: entry.Server, Type: entry.Type, Repositories: entry.Repositories, Token: read("tokenFile", entry.TokenFile), CA: read("caFile", entry.CAFile),
		})
	}
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	return pullrequest.New(servers)
}

// openPullRequests goes on after a patch that fails.
func openPullRequests(ctx context.Context, out io.Writer, client *pullrequest.Client, patches []audit.Patch) error {
	var problems []error
	for _, patch := range patches {
		change := pullrequest.Change{
			ID: patch.Finding.ID, RepoURL: patch.RepoURL, TargetRevision: patch.TargetRevision, Base: patch.Commit,
			Title: patch.Subject, Text: patch.Body, Files: map[string][]byte{},
		}
		for _, file := range patch.Files {
			change.Files[file.Path] = file.After
		}
		if outcome, err := client.Propose(ctx, change); err != nil {
			problems = append(problems, fmt.Errorf("the pull request for %s: %w", change.ID, err))
		} else {
			fmt.Fprintf(out, "%s  pull request %s: %s\n", change.ID, outcome.Action, safe(outcome.URL))
		}
		if ctx.Err() != nil {
			return errors.Join(append(problems, context.Cause(ctx))...)
		}
	}
	return errors.Join(problems...)
}
