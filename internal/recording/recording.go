// Package recording embeds recordings of real Argo CD installations, for the demo and the tests.
//
// Each holds a kubectl dump of the cluster, its Git and chart repositories, what Argo CD itself rendered, and the
// findings owed, which are model-labelled from what was done to each Application. Its Secret values are made up.
package recording

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// The recordings, by the version of Argo CD that ran.
const (
	ArgoCD2 = "argocd-2.14"
	ArgoCD3 = "argocd-3.5"
)

// Origin starts the URL of every repository in the recordings.
const Origin = "http://127.0.0.1:8418/"

// KubeVersion is that of the recorded clusters.
const KubeVersion = "v1.34.3"

//go:embed argocd-2.14 argocd-3.5
var files embed.FS

// Unpacked is a recording laid out on disk.
type Unpacked struct {
	// Snapshot is the gzipped kubectl dump.
	Snapshot string
	// Sources is the folder that stands in for Origin, with a final separator.
	Sources string
	// Expected lists what was done to each Application and the findings owed. Rendered is gzipped JSON.
	Expected, Rendered string
}

// Unpack lays a recording out in dir, which must not hold one already.
func Unpack(name, dir string) (Unpacked, error) {
	recorded, err := fs.Sub(files, name)
	if err != nil {
		return Unpacked{}, fmt.Errorf("there is no recording %s: %w", name, err)
	}
	return UnpackFrom(recorded, dir)
}

// UnpackFrom is Unpack for a recording that is not embedded.
func UnpackFrom(recorded fs.FS, dir string) (Unpacked, error) {
	err := os.CopyFS(dir, recorded)
	// Git does not keep empty folders, nor would it check in a folder that is itself a repository.
	if err == nil {
		err = os.MkdirAll(filepath.Join(dir, "fleet", "refs"), 0o750)
	}
	if err == nil {
		err = os.Rename(filepath.Join(dir, "fleet"), filepath.Join(dir, "fleet.git"))
	}
	if err != nil {
		return Unpacked{}, fmt.Errorf("unpacking a recording: %w", err)
	}
	return Unpacked{
		Snapshot: filepath.Join(dir, "cluster.json.gz"),
		Sources:  dir + string(filepath.Separator),
		Expected: filepath.Join(dir, "expected.json"),
		Rendered: filepath.Join(dir, "rendered.json.gz"),
	}, nil
}
