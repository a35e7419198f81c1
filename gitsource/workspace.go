package gitsource

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/driftaudit/driftaudit/gitsource/internal/cache"
	"github.com/driftaudit/driftaudit/gitsource/internal/gitrepo"
	"github.com/driftaudit/driftaudit/gitsource/internal/job"
)

// The folders' names carry the version of their format. Nothing else in the cache folder is touched.
const (
	clonesFolder  = "git-v1"
	entriesFolder = "renders-v1"
)

const (
	// unusedFor outlasts the gap between monthly runs.
	unusedFor      = 35 * 24 * time.Hour
	maxEntriesSize = 1 << 30
)

// workspace is the cache folder, or a temporary one that is made when it is first needed.
type workspace struct {
	kept bool

	mutex  sync.Mutex
	dir    string
	closed bool
}

func openWorkspace(dir string) (*workspace, error) {
	if dir == "" {
		return &workspace{}, nil
	}
	dir, err := filepath.Abs(dir)
	// The folder itself may be a volume that is not ours to change, so privacy rests on those within.
	for _, name := range []string{clonesFolder, entriesFolder} {
		if err == nil {
			err = os.MkdirAll(filepath.Join(dir, name), 0o700)
		}
		if err == nil {
			err = os.Chmod(filepath.Join(dir, name), 0o700) //nolint:gosec // It is a folder.
		}
	}
	if err != nil {
		return nil, fmt.Errorf("preparing the cache folder: %w", err)
	}
	return &workspace{dir: dir, kept: true}, nil
}

func (w *workspace) folder(name string) func() (string, error) {
	return func() (string, error) {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		var err error
		if w.closed {
			err = errors.New("the client is closed")
		} else if w.dir == "" {
			w.dir, err = os.MkdirTemp("", "driftaudit-")
		}
		if err != nil {
			return "", job.Unavailable("there is no folder to fetch into: %w", err)
		}
		return filepath.Join(w.dir, name), nil
	}
}

func (w *workspace) cache(log *slog.Logger) *cache.Cache {
	if w.kept {
		return cache.Kept(filepath.Join(w.dir, entriesFolder), log)
	}
	return cache.Scratch(w.folder(entriesFolder), log)
}

func (w *workspace) close() error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.closed = true
	if !w.kept {
		return os.RemoveAll(w.dir)
	}
	gitrepo.Prune(filepath.Join(w.dir, clonesFolder), unusedFor)
	cache.Prune(filepath.Join(w.dir, entriesFolder), unusedFor, maxEntriesSize)
	return nil
}
