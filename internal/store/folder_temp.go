package store

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

const (
	tempPrefix = "driftaudit-"
	// probePrefix starts the name of the file with which an archive tests its storage.
	probePrefix = "probe-"
	// abandonedAfter is how long a temporary file lies untouched before its writer is taken for dead.
	abandonedAfter = time.Hour
)

// ownTempPrefix tells this host's files from others', whose locks a network file system may not show.
var ownTempPrefix = sync.OnceValue(func() string {
	host, _ := os.Hostname()
	digest := sha256.Sum256([]byte(host))
	return fmt.Sprintf("%s%x-", tempPrefix, digest[:6])
})

// newTemp names a temporary file. Until release is called, or the process dies, no other writer removes it.
func (f folder) newTemp() (name string, release func()) {
	dir := f.path(TempDir)
	release = lockShared(dir, f.removeAbandoned)
	return filepath.Join(dir, ownTempPrefix()+rand.Text()), release
}

// removeAbandoned frees the space that killed processes took. What it cannot remove does no harm.
func (f folder) removeAbandoned(noOtherWriter bool) {
	entries, _ := os.ReadDir(f.path(TempDir))
	for _, entry := range entries {
		name := entry.Name()
		info, err := entry.Info()
		isOurs := strings.HasPrefix(name, tempPrefix) || strings.HasPrefix(name, probePrefix)
		isOld := err == nil && time.Since(info.ModTime()) > abandonedAfter
		isKilledRuns := noOtherWriter && strings.HasPrefix(name, ownTempPrefix())
		if isOurs && isOld || isKilledRuns {
			_ = os.Remove(filepath.Join(f.path(TempDir), name))
		}
	}
}
