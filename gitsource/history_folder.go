package gitsource

import (
	"context"
	"path"
	"strings"

	"github.com/driftaudit/driftaudit/gitsource/internal/job"
)

// FolderHistory is History for sources that can be fetched here and not rendered: it gives the commits that changed
// their folders. What else a plugin reads is not known, so a Change with no SHA stands for the commits between two of them.
func (c *Client) FolderHistory(ctx context.Context, request Request, limit int) ([]Change, error) {
	request = request.normalized()
	var changes []Change
	for len(changes) < limit {
		sources, err := c.openAll(ctx, request)
		if err != nil {
			return changes, presentable(ctx, err)
		}
		folders := make([]sourceRender, len(sources))
		for i, source := range sources {
			folders[i] = sourceRender{source: source, folder: path.Join("/", request.Sources[i].Path)}
		}
		next, err := newestCandidate(ctx, folders)
		if next == nil {
			return changes, presentable(ctx, err)
		}
		if next.commit.SHA() != next.source.Revision {
			changes = append(changes, Change{Revisions: revisionsWith(folders, next.source, next.source.commit)})
		}
		changes = append(changes, Change{
			RepoURL: job.Redact(next.source.endpoint.Given), SHA: next.commit.SHA(), Subject: next.commit.Subject, Time: next.commit.Time,
			Revisions: revisionsWith(folders, next.source, next.commit),
		})
		if next.parent == nil {
			break
		}
		request.Revisions = revisionsWith(folders, next.source, next.parent)
	}
	return changes[:min(len(changes), limit)], nil
}

// overlaps reports whether a changed path lies in a folder, or is one above it that came or went. The folder starts with a slash.
func overlaps(folder, changed string) bool {
	folder, changed = strings.TrimSuffix(folder, "/")+"/", "/"+changed+"/"
	return strings.HasPrefix(changed, folder) || strings.HasPrefix(folder, changed)
}
