package gitsource

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"

	"github.com/driftaudit/driftaudit/gitsource/internal/gitrepo"
	"github.com/driftaudit/driftaudit/gitsource/internal/job"
)

// maxCommitsSearched is how far back History looks for each change, along first parents.
const maxCommitsSearched = 2000

// History gives up to limit changes at or before the Request's revisions, newest first: the first made today's render.
// It ends at the commit before which the sources do not render. With an error, it also gives what it had found.
func (c *Client) History(ctx context.Context, request Request, limit int) ([]Change, error) {
	request.Again = false
	current, err := c.renderAll(ctx, request)
	var changes []Change
	for err == nil && len(changes) < limit {
		var next *candidate
		if next, err = newestCandidate(ctx, current); next == nil {
			break
		}
		change := Change{
			RepoURL:   job.Redact(next.source.endpoint.Given),
			SHA:       next.commit.SHA(),
			Subject:   next.commit.Subject,
			Time:      next.commit.Time,
			Revisions: revisionsWith(current, next.source, next.commit),
		}
		if next.parent == nil {
			return append(changes, change), nil
		}
		request.Revisions = revisionsWith(current, next.source, next.parent)
		earlier, err := c.renderAll(ctx, request)
		if err != nil {
			return append(changes, change), ctx.Err()
		}
		if !slices.EqualFunc(current, earlier, readTheSame) {
			changes = append(changes, change)
		}
		current = earlier
	}
	return changes, presentable(ctx, err)
}

// candidate is a commit that touched a path that a render looked at.
type candidate struct {
	source         *openSource
	commit, parent *gitrepo.Commit
}

// together reports whether two sources are one commit of one repository, and so go back in step.
func together(a, b *openSource) bool {
	return b != nil && sameRepository(a, b) && a.Revision == b.Revision
}

func revisionsWith(renders []sourceRender, moved *openSource, to *gitrepo.Commit) []string {
	revisions := make([]string, len(renders))
	for i, render := range renders {
		if revisions[i] = render.source.Revision; together(moved, render.source) {
			revisions[i] = to.SHA()
		}
	}
	return revisions
}

func newestCandidate(ctx context.Context, renders []sourceRender) (*candidate, error) {
	var newest *candidate
	for i, render := range renders {
		seen := slices.ContainsFunc(renders[:i], func(other sourceRender) bool { return together(render.source, other.source) })
		if seen || render.source.commit == nil {
			continue
		}
		next, err := watch(renders, render.source).search(ctx, render.source)
		if err != nil {
			return nil, err
		}
		if next != nil && (newest == nil || next.commit.Time.After(newest.commit.Time)) {
			newest = next
		}
	}
	return newest, nil
}

// watched is what the renders looked at in one repository.
type watched struct {
	// paths also holds every folder above them.
	paths  map[string]bool
	listed map[string]bool
	// folders count with all that is in them.
	folders []string
}

func watch(renders []sourceRender, source *openSource) watched {
	w := watched{paths: map[string]bool{}, listed: map[string]bool{}}
	for _, render := range renders {
		if render.folder != "" && together(source, render.source) {
			w.folders = append(w.folders, render.folder)
		}
		for _, taken := range render.steps {
			if taken.query.Root.URL != "" || !together(source, taken.source) {
				continue
			}
			for _, name := range []string{taken.query.Path, taken.real} {
				for ; name != "" && !w.paths[name]; name = path.Dir(name) {
					w.paths[name] = true
				}
			}
			if taken.query.Op == job.OpList {
				w.listed[taken.real] = true
			}
		}
	}
	return w
}

func (w watched) search(ctx context.Context, source *openSource) (*candidate, error) {
	commit := source.commit
	for searched := 0; searched < maxCommitsSearched && len(w.paths)+len(w.folders) > 0; searched++ {
		parent, err := source.repository.Parent(ctx, commit)
		if err != nil || ctx.Err() != nil {
			return nil, cmp.Or(err, ctx.Err())
		}
		found := parent == nil
		if !found {
			changes, err := commit.ChangesSince(parent)
			if err != nil {
				return nil, err
			}
			found = changes.Anywhere || slices.ContainsFunc(changes.Paths, w.covers)
		}
		if found {
			return &candidate{source: source, commit: commit, parent: parent}, nil
		}
		commit = parent
	}
	return nil, nil
}

func (w watched) covers(changed string) bool {
	return w.paths[changed] || w.listed[path.Dir(changed)] || slices.ContainsFunc(w.folders, func(folder string) bool { return overlaps(folder, changed) })
}

// readTheSame compares the files that two renders read, and not the names that they only saw in passing.
func readTheSame(a, b sourceRender) bool { return maps.Equal(a.filesRead(), b.filesRead()) }

func (r sourceRender) filesRead() map[job.Query]string {
	files := map[job.Query]string{}
	for _, taken := range r.steps {
		if taken.query.Op == job.OpRead && taken.real != "" {
			files[taken.query] = taken.fingerprint
		}
	}
	return files
}
