package gitsource

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/driftaudit/driftaudit/gitsource/internal/job"
	"github.com/driftaudit/driftaudit/gitsource/internal/tree"
	"github.com/driftaudit/driftaudit/gitsource/spec"
)

// Files are those that the render of one source read from one Git repository.
type Files struct {
	// Source indexes the Request's sources. RepoURL may be another's, or that of a remote base. It has no credentials.
	Source                            int
	RepoURL, TargetRevision, Revision string
	// Paths are in the order of reading, with links resolved.
	Paths []string
}

// Edit gives a file in a Git repository another content, for one render.
type Edit struct {
	// RepoURL and Path are as in Files.
	RepoURL, Path string
	Content       []byte
}

func (s *openSource) url() string { return job.Redact(s.endpoint.Given) }

func filesOf(request Request, renders []sourceRender) []Files {
	var all []Files
	for index, render := range renders {
		for _, taken := range render.steps {
			if taken.query.Op != job.OpRead || taken.real == "" || taken.source.commit == nil {
				continue
			}
			next := Files{Source: index, RepoURL: taken.source.url(), TargetRevision: taken.query.Root.Revision, Revision: taken.source.Revision}
			at := slices.IndexFunc(all, func(f Files) bool {
				return f.Source == index && f.RepoURL == next.RepoURL && f.Revision == next.Revision
			})
			if at < 0 {
				if own := slices.IndexFunc(renders, func(r sourceRender) bool { return r.source == taken.source }); own >= 0 {
					next.TargetRevision = request.Sources[own].TargetRevision
				}
				at, all = len(all), append(all, next)
			}
			all[at].Paths = append(all[at].Paths, taken.real)
		}
	}
	return all
}

// edited gives the file as the Request's edits have it.
func (r Request) edited(source *openSource, path string, file tree.Node) tree.Node {
	for _, edit := range r.Edits {
		isThisFile := edit.Path == path && source.commit != nil && edit.RepoURL == source.url()
		if isThisFile && file.Kind() == job.File {
			return editedFile{file, edit.Content}
		}
	}
	return file
}

type editedFile struct {
	tree.Node
	content []byte
}

func (f editedFile) ID() string { return fmt.Sprintf("edited %x", sha256.Sum256(f.content)) }

func (f editedFile) Data() ([]byte, error) { return f.content, nil }

// ReadFile gives one of the files that a render of the Request read. Nothing in it is masked.
func (c *Client) ReadFile(ctx context.Context, request Request, from Files, path string) ([]byte, error) {
	source := spec.Source{RepoURL: from.RepoURL, TargetRevision: from.Revision}
	for _, own := range request.Sources {
		if job.Redact(own.RepoURL) == from.RepoURL {
			source.RepoURL = own.RepoURL
		}
	}
	opened, err := c.openGit(ctx, request, source, nil)
	if err != nil {
		return nil, presentable(ctx, err)
	}
	file, _, err := tree.Find(ctx, opened.root, path)
	if err == nil && (file == nil || file.Kind() != job.File) {
		err = fmt.Errorf("there is no file %s", path)
	}
	if err != nil {
		return nil, presentable(ctx, err)
	}
	content, err := file.Data()
	return content, presentable(ctx, err)
}
