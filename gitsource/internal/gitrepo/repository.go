package gitrepo

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"

	"github.com/driftaudit/driftaudit/gitsource/internal/access"
	"github.com/driftaudit/driftaudit/gitsource/internal/job"
	"github.com/driftaudit/driftaudit/gitsource/internal/memo"
	"github.com/driftaudit/driftaudit/gitsource/internal/versions"
)

const (
	branchPrefix = "refs/heads/"
	tagsPrefix   = "refs/tags/"
)

var abbreviatedHash = regexp.MustCompile(`^[0-9a-fA-F]{7,39}$`)

// Repository is a repository as one credential sees it.
type Repository struct {
	endpoint *access.Endpoint
	store    *store

	advertised memo.Map[struct{}, *packp.AdvRefs]
	resolved   memo.Map[[2]string, plumbing.Hash]

	// These are guarded by store.fetching.
	tried    map[want]error
	singles  int
	failures []error
}

// IsCommit reports whether revision is a full commit hash.
func IsCommit(revision string) bool { return plumbing.IsHash(revision) }

// refs asks the server for its references, once.
func (r *Repository) refs(ctx context.Context) (*packp.AdvRefs, error) {
	return r.advertised.Get(ctx, struct{}{}, func() (refs *packp.AdvRefs, err error) {
		if r.endpoint.URL == nil {
			if refs, err = r.store.localRefs(); err != nil {
				return nil, job.Unavailable("%s: %w", r.endpoint.Name, err)
			}
			return refs, nil
		}
		err = r.endpoint.Fetch(ctx, func(ctx context.Context) error {
			refs, err = r.advertisement(ctx)
			return err
		})
		return refs, err
	})
}

// Probe checks that the repository answers and has the revision, if that is a name. It fetches no objects.
func (r *Repository) Probe(ctx context.Context, revision, tagPrefix string) error {
	_, err := r.refs(ctx)
	if err == nil && !abbreviatedHash.MatchString(revision) {
		_, err = r.resolve(ctx, revision, tagPrefix)
	}
	return err
}

// Commit resolves a revision as Argo CD does, and fetches the commit unless it is here already.
func (r *Repository) Commit(ctx context.Context, revision, tagPrefix string) (*Commit, error) {
	hash, err := r.resolve(ctx, revision, tagPrefix)
	if err != nil {
		return nil, err
	}
	return r.obtain(ctx, hash, 1)
}

// Parent gives a commit's first parent, or nil if it has none. It deepens the clone if it must.
func (r *Repository) Parent(ctx context.Context, commit *Commit) (*Commit, error) {
	if commit.parent.IsZero() {
		return nil, nil
	}
	return r.obtain(ctx, commit.parent, historyDepth)
}

func (r *Repository) resolve(ctx context.Context, revision, tagPrefix string) (plumbing.Hash, error) {
	if IsCommit(revision) {
		return plumbing.NewHash(revision), nil
	}
	return r.resolved.Get(ctx, [2]string{revision, tagPrefix}, func() (plumbing.Hash, error) {
		refs, err := r.refs(ctx)
		if err != nil {
			return plumbing.ZeroHash, err
		}
		if hash, ok := lookUp(refs, revision, tagPrefix); ok {
			return hash, nil
		}
		switch {
		case abbreviatedHash.MatchString(revision):
			return r.expand(ctx, strings.ToLower(revision))
		case versions.IsRange(revision):
			return plumbing.ZeroHash, fmt.Errorf("%s has no tag in the range %s%s", r.endpoint.Name, tagPrefix, revision)
		case revision == "" || revision == "HEAD":
			return plumbing.ZeroHash, fmt.Errorf("%s has no HEAD: it is empty, or its default branch is gone", r.endpoint.Name)
		}
		return plumbing.ZeroHash, fmt.Errorf("%s has no branch or tag %s", r.endpoint.Name, revision)
	})
}

func lookUp(refs *packp.AdvRefs, revision, tagPrefix string) (plumbing.Hash, bool) {
	if (revision == "" || revision == "HEAD") && refs.Head != nil {
		return *refs.Head, true
	}
	names := []string{revision, branchPrefix + revision, tagsPrefix + revision, "refs/" + revision, "refs/remotes/" + revision}
	if tagPrefix != "" {
		names = slices.Insert(names, 0, tagsPrefix+tagPrefix+revision)
	}
	if versions.IsRange(revision) {
		if tag, ok := versions.Highest(revision, tags(refs, tagPrefix)); ok {
			names = []string{tagsPrefix + tagPrefix + tag}
		}
	}
	for _, name := range names {
		if hash, ok := refs.Peeled[name]; ok {
			return hash, true
		}
		if hash, ok := refs.References[name]; ok {
			return hash, true
		}
	}
	return plumbing.ZeroHash, false
}

func tags(refs *packp.AdvRefs, prefix string) []string {
	var names []string
	for name := range refs.References {
		if tag, ok := strings.CutPrefix(name, tagsPrefix+prefix); ok {
			names = append(names, tag)
		}
	}
	slices.Sort(names)
	return names
}

// expand finds the commit that an abbreviated hash means. No server does that for us, so it takes history.
func (r *Repository) expand(ctx context.Context, prefix string) (plumbing.Hash, error) {
	var found []*Commit
	err := r.fetchUntil(ctx, func() bool {
		found = r.store.findByPrefix(prefix)
		return len(found) > 0
	}, func(refs *packp.AdvRefs) []want { return []want{recent(refs), everything} })
	switch {
	case err != nil:
		return plumbing.ZeroHash, err
	case len(found) == 0:
		return plumbing.ZeroHash, fmt.Errorf("%s has no branch, tag or commit %s", r.endpoint.Name, prefix)
	case len(found) > 1:
		return plumbing.ZeroHash, fmt.Errorf("%s has more than one commit that starts with %s", r.endpoint.Name, prefix)
	}
	return found[0].hash, nil
}
