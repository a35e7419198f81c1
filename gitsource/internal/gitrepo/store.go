package gitrepo

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-billy/v5"
	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"github.com/driftaudit/driftaudit/gitsource/internal/memo"
)

const (
	// largeObject is the size from which an object is streamed, and so can be refused unread.
	largeObject = 8 << 20
	// sparePacks is how many packs that a run did not use outlive it.
	sparePacks = 2
	// inUseFor is how long another run may still be reading a pack that it has marked.
	inUseFor = time.Hour
)

// store holds one repository's objects. Each fetch makes a pack that stands alone, in a folder of its own that appears
// by renaming: so a commit that is found is whole, two runs can share a store, and any pack can be deleted.
type store struct {
	pool     *Pool
	dir      string
	fetching memo.Lock

	// These are guarded by pool.reading.
	packs   []*pack
	commits map[plumbing.Hash]*Commit
}

type pack struct {
	*filesystem.Storage
	// dir is empty for a local repository.
	dir      string
	lastUsed time.Time
	used     bool
}

func (s *store) newPack(files billy.Filesystem, dir string) *pack {
	options := filesystem.Options{KeepDescriptors: true, LargeObjectThreshold: largeObject, AlternatesFS: osfs.New(string(filepath.Separator))}
	return &pack{Storage: filesystem.NewStorageWithOptions(files, &s.pool.objects, options), dir: dir}
}

// openPacks opens what earlier runs left, the most recently used first.
func (s *store) openPacks(dir string) {
	s.dir = dir
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasPrefix(entry.Name(), "pack-") {
			found := s.newPack(osfs.New(filepath.Join(dir, entry.Name())), filepath.Join(dir, entry.Name()))
			found.lastUsed = info.ModTime()
			s.packs = append(s.packs, found)
		}
	}
	slices.SortFunc(s.packs, func(a, b *pack) int { return b.lastUsed.Compare(a.lastUsed) })
}

// find gives a commit that is here already, or nil. A tag object leads to its commit.
func (s *store) find(hash plumbing.Hash) *Commit {
	s.pool.reading.Lock()
	defer s.pool.reading.Unlock()
	if commit, ok := s.commits[hash]; ok {
		return commit
	}
	for _, p := range s.packs {
		if found := p.peel(hash); found != nil {
			if !p.used && p.dir != "" {
				_ = os.Chtimes(p.dir, time.Now(), time.Now())
			}
			p.used = true
			s.commits[hash] = newCommit(found, s.pool, p)
			return s.commits[hash]
		}
	}
	return nil
}

func (p *pack) peel(hash plumbing.Hash) *object.Commit {
	for {
		found, _ := object.GetObject(p, hash)
		tag, isTag := found.(*object.Tag)
		if !isTag {
			commit, _ := found.(*object.Commit)
			return commit
		}
		hash = tag.Target
	}
}

// findByPrefix gives the commits that are here already and start with an abbreviated hash.
func (s *store) findByPrefix(prefix string) []*Commit {
	start := plumbing.NewHash(prefix[:len(prefix)&^1])
	var hashes []plumbing.Hash
	s.pool.reading.Lock()
	for _, p := range s.packs {
		found, _ := p.HashesWithPrefix(start[:len(prefix)/2])
		hashes = append(hashes, found...)
	}
	s.pool.reading.Unlock()
	var commits []*Commit
	for _, hash := range hashes {
		if commit := s.find(hash); commit != nil && strings.HasPrefix(commit.SHA(), prefix) && !slices.Contains(commits, commit) {
			commits = append(commits, commit)
		}
	}
	return commits
}

// add stores and indexes a pack as it arrives.
func (s *store) add(ctx context.Context, stream io.Reader) error {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(s.dir, "tmp-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(staging) }()
	name, err := writePack(ctx, filepath.Join(staging, "objects", "pack"), stream)
	if err != nil {
		return err
	}
	// The name is new each time, so that a damaged pack is replaced and never waited for.
	dir := filepath.Join(s.dir, name[:len("pack-")+8]+strings.TrimPrefix(filepath.Base(staging), "tmp"))
	if err := os.Rename(staging, dir); err != nil {
		return err
	}
	added := s.newPack(osfs.New(dir), dir)
	added.used = true
	s.pool.reading.Lock()
	defer s.pool.reading.Unlock()
	s.packs = slices.Insert(s.packs, 0, added)
	return nil
}

func (s *store) close() error {
	var errs []error
	spare := 0
	for _, p := range s.packs {
		errs = append(errs, p.Close())
		if p.used || p.dir == "" {
			continue
		}
		if info, err := os.Stat(p.dir); err == nil && time.Since(info.ModTime()) > inUseFor {
			if spare++; spare > sparePacks {
				errs = append(errs, discard(p.dir))
			}
		}
	}
	return errors.Join(errs...)
}

// discard removes a pack's folder so that no run ever sees half of it.
func discard(dir string) error {
	doomed := filepath.Join(filepath.Dir(dir), "tmp-"+filepath.Base(dir))
	if os.Rename(dir, doomed) != nil {
		return nil //nolint:nilerr // Another run has removed it, or has it open.
	}
	return os.RemoveAll(doomed)
}

// Prune removes the packs below a Pool's folder that have gone unused for maxAge, and what killed runs left there.
func Prune(dir string, maxAge time.Duration) {
	repositories, _ := os.ReadDir(dir)
	for _, repository := range repositories {
		folder := filepath.Join(dir, repository.Name())
		packs, _ := os.ReadDir(folder)
		for _, entry := range packs {
			keepFor := maxAge
			if strings.HasPrefix(entry.Name(), "tmp-") {
				keepFor = min(maxAge, inUseFor)
			}
			if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keepFor {
				_ = discard(filepath.Join(folder, entry.Name()))
			}
		}
		if info, err := repository.Info(); err == nil && len(packs) == 0 && time.Since(info.ModTime()) > inUseFor {
			_ = os.Remove(folder)
		}
	}
}
