// Package gitrepo fetches Git repositories, as little of them as is needed, and reads files straight from their objects.
package gitrepo

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/driftaudit/driftaudit/gitsource/internal/access"
	"github.com/driftaudit/driftaudit/gitsource/internal/memo"
)

const (
	// objectCacheSize is mostly for the bases of deltas, as a file is seldom read twice.
	objectCacheSize = 2 << 20
	// treeCacheSize counts the entries of trees. Checking links reads them all, and those that fit are not read again to render.
	treeCacheSize = 100_000
)

// Pool holds the repositories of a run, which share its caches. It is safe for concurrent use.
type Pool struct {
	dir func() (string, error)
	log *slog.Logger

	// reading is held around every use of go-git's storage, where even reads are not safe together.
	reading sync.Mutex
	objects objectCache
	trees   memo.Recent[plumbing.Hash, []treeEntry]
	climbs  memo.Recent[plumbing.Hash, climb]

	mutex        sync.Mutex
	stores       map[string]*store
	repositories map[string]*Repository
}

// NewPool keeps what it fetches below dir, which is asked for only then.
func NewPool(dir func() (string, error), log *slog.Logger) *Pool {
	p := &Pool{
		dir:          dir,
		log:          log,
		stores:       map[string]*store{},
		repositories: map[string]*Repository{},
	}
	p.objects.recent.Limit, p.trees.Limit, p.climbs.Limit = objectCacheSize, treeCacheSize, treeCacheSize
	return p
}

// Open gives the repository at an endpoint. It touches no network.
func (p *Pool) Open(endpoint *access.Endpoint) (*Repository, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if repository, ok := p.repositories[endpoint.Key()]; ok {
		return repository, nil
	}
	if endpoint.URL != nil && endpoint.URL.Scheme == "oci" {
		return nil, fmt.Errorf("%s is not the URL of a Git repository", endpoint.Name)
	}
	objects, err := p.store(endpoint)
	if err != nil {
		return nil, err
	}
	p.repositories[endpoint.Key()] = &Repository{endpoint: endpoint, store: objects}
	return p.repositories[endpoint.Key()], nil
}

func (p *Pool) store(endpoint *access.Endpoint) (*store, error) {
	if objects, ok := p.stores[endpoint.Place()]; ok {
		return objects, nil
	}
	objects := &store{pool: p, fetching: memo.NewLock(), commits: map[plumbing.Hash]*Commit{}}
	if endpoint.URL == nil {
		if err := objects.openLocal(endpoint); err != nil {
			return nil, err
		}
	} else {
		dir, err := p.dir()
		if err != nil {
			return nil, err
		}
		objects.openPacks(filepath.Join(dir, fmt.Sprintf("%.16x", sha256.Sum256([]byte(endpoint.Place())))))
	}
	p.stores[endpoint.Place()] = objects
	return objects, nil
}

// Close closes the packs, and removes those that this run has superseded.
func (p *Pool) Close() error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.reading.Lock()
	defer p.reading.Unlock()
	var errs []error
	for _, objects := range p.stores {
		errs = append(errs, objects.close())
	}
	clear(p.stores)
	clear(p.repositories)
	return errors.Join(errs...)
}
