package gitsource

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/driftaudit/driftaudit/gitsource/internal/access"
	"github.com/driftaudit/driftaudit/gitsource/internal/artifact"
	"github.com/driftaudit/driftaudit/gitsource/internal/gitrepo"
	"github.com/driftaudit/driftaudit/gitsource/internal/job"
	"github.com/driftaudit/driftaudit/gitsource/internal/tree"
	"github.com/driftaudit/driftaudit/gitsource/spec"
)

// openSource is a source at one revision.
type openSource struct {
	RenderedSource
	root tree.Node
	// These are nil outside Git.
	endpoint   *access.Endpoint
	repository *gitrepo.Repository
	commit     *gitrepo.Commit
}

func isOCI(source spec.Source) bool {
	return source.Chart == "" && strings.HasPrefix(source.RepoURL, "oci://")
}

func isGit(source spec.Source) bool { return source.Chart == "" && !isOCI(source) }

func chartOf(project string, source spec.Source, pinned string) artifact.Chart {
	return artifact.Chart{
		Project:         project,
		RepoURL:         source.RepoURL,
		Name:            source.Chart,
		Version:         cmp.Or(pinned, source.TargetRevision),
		Pinned:          pinned != "",
		PassCredentials: source.Helm != nil && source.Helm.PassCredentials,
	}
}

// at gives an element of a list that may be shorter than the Request's sources.
func at(list []string, index int) string {
	if index < len(list) {
		return list[index]
	}
	return ""
}

// blame says which source an error is about, where there are several.
func (r Request) blame(index int, err error) error {
	if len(r.Sources) == 1 {
		return err
	}
	return fmt.Errorf("source %d: %w", index+1, err)
}

func (r Request) allowsEscapingLinks() bool {
	return r.Settings["reposerver.allow.oob.symlinks"] == "true"
}

func (c *Client) openAll(ctx context.Context, request Request) ([]*openSource, error) {
	if len(request.Sources) == 0 {
		return nil, errors.New("the Application has no source")
	}
	sources := make([]*openSource, len(request.Sources))
	for i, source := range request.Sources {
		var err error
		if sources[i], err = c.open(ctx, request, source, at(request.Revisions, i)); err != nil {
			return nil, request.blame(i, err)
		}
	}
	return sources, nil
}

func (c *Client) open(ctx context.Context, request Request, source spec.Source, pinned string) (*openSource, error) {
	var found *artifact.Artifact
	var err error
	switch {
	case source.RepoURL == "":
		return nil, errors.New("it has no repoURL")
	case isGit(source):
		if pinned != "" {
			source.TargetRevision, source.TagPrefix = pinned, ""
		}
		opened, err := c.openGit(ctx, request, source, nil)
		if err == nil && !request.allowsEscapingLinks() {
			err = opened.commit.CheckLinks(ctx)
		}
		return opened, err
	case isOCI(source):
		found, err = c.artifacts.OCI(ctx, request.Project, source.RepoURL, cmp.Or(pinned, source.TargetRevision), pinned != "")
	default:
		found, err = c.artifacts.Chart(ctx, chartOf(request.Project, source, pinned))
	}
	if err != nil {
		return nil, err
	}
	archive, err := found.Unpack(ctx)
	if err != nil {
		return nil, err
	}
	if archive.EscapingLink != "" && !request.allowsEscapingLinks() {
		return nil, tree.EscapingLink(archive.EscapingLink)
	}
	return &openSource{RenderedSource: RenderedSource{Revision: found.Revision, Digest: found.Digest}, root: archive.Root}, nil
}

// openGit takes as parent the repository that named this one, if any.
func (c *Client) openGit(ctx context.Context, request Request, source spec.Source, parent *access.Endpoint) (opened *openSource, err error) {
	opened = &openSource{}
	if opened.endpoint, opened.repository, err = c.repository(request.Project, source.RepoURL, parent); err != nil {
		return nil, err
	}
	if opened.commit, err = opened.repository.Commit(ctx, source.TargetRevision, source.TagPrefix); err != nil {
		return nil, err
	}
	checkout := &gitrepo.Checkout{Commit: opened.commit, Endpoint: opened.endpoint}
	if request.Settings["reposerver.enable.git.submodule"] != "false" {
		checkout.Locate = func(url string, parent *access.Endpoint) (*access.Endpoint, error) {
			return c.resolver.Locate(request.Project, url, parent)
		}
	}
	opened.Revision, opened.root = opened.commit.SHA(), checkout.Root()
	return opened, nil
}

func (c *Client) repository(project, url string, parent *access.Endpoint) (*access.Endpoint, *gitrepo.Repository, error) {
	endpoint, err := c.resolver.Locate(project, url, parent)
	if err != nil {
		return nil, nil, err
	}
	repository, err := c.git.Open(endpoint)
	return endpoint, repository, err
}

// Heads gives what each source's targetRevision resolves to now. SHA holds the revision; Time is zero outside Git.
func (c *Client) Heads(ctx context.Context, request Request) ([]Change, error) {
	heads := make([]Change, len(request.Sources))
	revisions := make([]string, len(request.Sources))
	for i, source := range request.normalized().Sources {
		head, err := c.head(ctx, request, source)
		if err != nil {
			return nil, presentable(ctx, request.blame(i, err))
		}
		head.RepoURL, head.Revisions = job.Redact(source.RepoURL), revisions
		heads[i], revisions[i] = head, head.SHA
	}
	return heads, nil
}

func (c *Client) head(ctx context.Context, request Request, source spec.Source) (Change, error) {
	switch {
	case isGit(source):
		opened, err := c.openGit(ctx, request, source, nil)
		if err != nil {
			return Change{}, err
		}
		return Change{SHA: opened.Revision, Subject: opened.commit.Subject, Time: opened.commit.Time}, nil
	case isOCI(source):
		found, err := c.artifacts.OCI(ctx, request.Project, source.RepoURL, source.TargetRevision, false)
		if err != nil {
			return Change{}, err
		}
		return Change{SHA: found.Revision}, nil
	}
	version, err := c.artifacts.ChartVersion(ctx, chartOf(request.Project, source, ""))
	return Change{SHA: version}, err
}

// Probe tries a source's repository and credentials without fetching it.
func (c *Client) Probe(ctx context.Context, project string, source spec.Source) error {
	if !isGit(source) {
		source = Request{Sources: []spec.Source{source}}.normalized().Sources[0]
		_, err := c.head(ctx, Request{Project: project}, source)
		return presentable(ctx, err)
	}
	_, repository, err := c.repository(project, source.RepoURL, nil)
	if err == nil {
		err = repository.Probe(ctx, source.TargetRevision, source.TagPrefix)
	}
	return presentable(ctx, err)
}
