package gitrepo

import (
	"errors"
	"strings"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"github.com/driftaudit/driftaudit/gitsource/internal/access"
	"github.com/driftaudit/driftaudit/gitsource/internal/job"
)

// openLocal reads a folder in place, since go-git's file transport would run the git program.
func (s *store) openLocal(endpoint *access.Endpoint) error {
	bare := strings.TrimSuffix(endpoint.Folder, ".git")
	for _, folder := range []string{endpoint.Folder, bare, bare + ".git"} {
		repository, err := git.PlainOpenWithOptions(folder, &git.PlainOpenOptions{EnableDotGitCommonDir: true})
		if errors.Is(err, git.ErrRepositoryNotExists) {
			continue
		}
		if err != nil {
			return job.Unavailable("%s is mapped to %s: %w", endpoint.Name, folder, err)
		}
		if storage, ok := repository.Storer.(*filesystem.Storage); ok {
			s.packs = []*pack{s.newPack(storage.Filesystem(), "")}
			return nil
		}
	}
	return job.Unavailable("%s is mapped to %s, which is not a Git repository", endpoint.Name, endpoint.Folder)
}

// localRefs lists a folder's references. A clone's copies of its origin's branches stand in for those it lacks.
func (s *store) localRefs() (*packp.AdvRefs, error) {
	s.pool.reading.Lock()
	defer s.pool.reading.Unlock()
	local, refs := s.packs[0], packp.NewAdvRefs()
	if head, err := storer.ResolveReference(local, plumbing.HEAD); err == nil {
		refs.Head = new(head.Hash())
	}
	all, err := local.IterReferences()
	if err != nil {
		return nil, err
	}
	return refs, all.ForEach(func(ref *plumbing.Reference) error {
		if ref.Type() != plumbing.HashReference {
			return nil
		}
		refs.References[ref.Name().String()] = ref.Hash()
		if branch, ok := strings.CutPrefix(ref.Name().String(), "refs/remotes/origin/"); ok && refs.References[branchPrefix+branch].IsZero() {
			refs.References[branchPrefix+branch] = ref.Hash()
		}
		return nil
	})
}
