// Package artifact downloads what is not in Git: charts, OCI artifacts and single files.
package artifact

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/driftaudit/driftaudit/gitsource/internal/access"
	"github.com/driftaudit/driftaudit/gitsource/internal/cache"
	"github.com/driftaudit/driftaudit/gitsource/internal/job"
	"github.com/driftaudit/driftaudit/gitsource/internal/memo"
	"github.com/driftaudit/driftaudit/gitsource/internal/tree"
)

// unpackedSize is how many bytes of archives are kept unpacked.
const unpackedSize = 24 << 20

// Store downloads each thing once in a run, and between runs keeps what has a known digest. It is safe for concurrent
// use.
type Store struct {
	resolver *access.Resolver
	cache    *cache.Cache

	indexes   memo.Map[string, *index]
	tagLists  memo.Map[string, []string]
	manifests memo.Map[[2]string, *Artifact]
	downloads memo.Map[[2]string, *Artifact]
	unpacked  memo.Recent[string, *tree.Archive]
	registry  memo.Map[string, *registryClient]
}

// NewStore keeps downloads in the given cache.
func NewStore(resolver *access.Resolver, kept *cache.Cache) *Store {
	s := &Store{resolver: resolver, cache: kept}
	s.unpacked.Limit = unpackedSize
	return s
}

// Artifact is something that has been found, and whose content is known by its digest.
type Artifact struct {
	// Revision is a chart's version or an OCI manifest's digest.
	Revision string
	// Digest is that of the content.
	Digest string

	store *Store
	name  string
	// origin holds the credential's hash, so that a digest from a report is not enough to decrypt the cached copy.
	origin   string
	isChart  bool
	download func(context.Context) ([]byte, error)
	lock     memo.Lock
	failure  error
}

func digestOf(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }

func (a *Artifact) key() cache.Key { return cache.Key{}.With("download", a.origin, a.Digest) }

// withDigest learns the content's digest: the claimed one if the cache holds such content, else by downloading.
func (a *Artifact) withDigest(ctx context.Context) (*Artifact, error) {
	if _, ok := a.store.cache.Get(a.key()); ok {
		return a, nil
	}
	data, err := a.download(ctx)
	if err != nil {
		return nil, err
	}
	a.Digest = digestOf(data)
	a.store.cache.Put(a.key(), data)
	return a, nil
}

// Data gives the content.
func (a *Artifact) Data(ctx context.Context) ([]byte, error) {
	if err := a.lock.Acquire(ctx); err != nil {
		return nil, err
	}
	defer a.lock.Release()
	if data, ok := a.store.cache.Get(a.key()); ok || a.failure != nil {
		return data, a.failure
	}
	data, err := a.download(ctx)
	if err == nil && digestOf(data) != a.Digest {
		err = job.Unavailable("%s: its content does not match its digest", a.name)
	}
	if err == nil {
		a.store.cache.Put(a.key(), data)
	} else if ctx.Err() == nil {
		a.failure = err
	}
	return data, err
}

// Unpack gives the files of a chart or an OCI artifact.
func (a *Artifact) Unpack(ctx context.Context) (*tree.Archive, error) {
	key := fmt.Sprint(a.Digest, a.isChart)
	if archive, ok := a.store.unpacked.Get(key); ok {
		return archive, nil
	}
	data, err := a.Data(ctx)
	if err != nil {
		return nil, err
	}
	archive, err := tree.Unpack(data, a.isChart)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", a.name, err)
	}
	a.store.unpacked.Put(key, archive, archive.Size)
	return archive, nil
}

// File downloads a URL. Nothing pins its content, so it is downloaded again in every run.
func (s *Store) File(ctx context.Context, address string) (*Artifact, error) {
	return s.downloads.Get(ctx, [2]string{address}, func() (*Artifact, error) {
		endpoint, err := s.resolver.Anonymous(address)
		if err != nil {
			return nil, err
		}
		return s.newArtifact(endpoint, endpoint.Name, func(ctx context.Context) ([]byte, error) {
			return endpoint.Get(ctx, "", tree.MaxFileSize)
		}).withDigest(ctx)
	})
}

func (s *Store) newArtifact(from *access.Endpoint, name string, download func(context.Context) ([]byte, error)) *Artifact {
	return &Artifact{store: s, name: name, origin: from.Key(), download: download, lock: memo.NewLock()}
}
