package snapshot

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
	"github.com/driftaudit/driftaudit/internal/textfile"
)

const stdinPath = "-"

// OpenFiles reads one snapshot of Write's, or kubectl's output for one cluster. A path is a file, a folder or "-".
func OpenFiles(paths []string, stdin io.Reader, options Options) (Source, error) {
	in := newIntake(options.Masker)
	foreign := &dump{intake: in, seen: map[kube.Texts]objectInFile{}}
	own := &assembler{take: in.take}
	ownFile := ""
	err := readFiles(paths, stdin, func(content kube.Content, file string, line int) error {
		switch {
		case ownFile == "" && !isRecord(content):
			return foreign.add(content, file, line)
		case len(foreign.objects) > 0, ownFile != "" && ownFile != file:
			return errors.New("a file of driftaudit snapshot is complete in itself: give it alone")
		}
		ownFile = file
		return own.add(content)
	})
	if err != nil {
		return nil, err
	}
	if ownFile == "" {
		return foreign.source(options)
	}
	saved, err := own.finish()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", ownFile, err)
	}
	return newSavedSource(saved, in, options)
}

// ReadManifests reads loose manifests, masked, from a file or a folder.
func ReadManifests(path string, masker *mask.Masker) ([]*kube.Object, error) {
	loose := &dump{intake: newIntake(masker), seen: map[kube.Texts]objectInFile{}}
	if err := readFiles([]string{path}, nil, loose.add); err != nil {
		return nil, err
	}
	return loose.objects, nil
}

func readFiles(paths []string, stdin io.Reader, visit func(content kube.Content, file string, line int) error) error {
	files, err := expand(paths)
	if err != nil {
		return err
	}
	for _, path := range files {
		name := path
		if path == stdinPath {
			name = "standard input"
		}
		if err := readFile(path, name, stdin, func(content kube.Content, line int) error { return visit(content, name, line) }); err != nil {
			return err
		}
	}
	return nil
}

func readFile(path, name string, stdin io.Reader, visit textfile.Visit) error {
	if path == stdinPath {
		if stdin == nil {
			return errors.New("there is no standard input to read")
		}
		return textfile.Objects(name, stdin, visit)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return textfile.Objects(name, file, visit)
}

// expand puts the files of each folder in its place, and names each file once.
func expand(paths []string) ([]string, error) {
	var files []string
	seen := map[string]bool{}
	for _, path := range paths {
		found := []string{filepath.Clean(path)}
		if path != stdinPath {
			var err error
			if found, err = textfile.Files(found[0]); err != nil {
				return nil, err
			}
		}
		for _, file := range found {
			if !seen[file] {
				seen[file], files = true, append(files, file)
			}
		}
	}
	return files, nil
}

// savedSource answers from a snapshot of Write's.
type savedSource struct {
	stored
	byDestination map[Destination]*Cluster
	others        *directory
}

func newSavedSource(saved *Snapshot, in *intake, options Options) (Source, error) {
	plane := saved.ControlPlane
	switch {
	case len(plane.Applications) == 0:
		return nil, fmt.Errorf("the snapshot has %w, so there is nothing to audit", ErrNoApplications)
	case options.ArgoCDNamespace != "" && options.ArgoCDNamespace != plane.Namespace:
		return nil, fmt.Errorf("the snapshot is of the Argo CD in the namespace %s, not %s", plane.Namespace, options.ArgoCDNamespace)
	case plane.FreeFormHidden && plane.MaskKeyID != options.Masker.KeyID():
		return nil, errors.New("the snapshot was taken with --hide-values and another key, so next to nothing in it can be compared: " +
			"give the same --mask-key to driftaudit snapshot and to the audit")
	case plane.MaskKeyID != options.Masker.KeyID():
		plane.warn("The snapshot was masked with another key (%s), so secret values cannot be compared. "+
			"Give the same --mask-key to driftaudit snapshot and to the audit.", plane.MaskKeyID)
	}
	if plane.FreeFormHidden {
		options.Masker.HideFreeForm() // Renders must be masked alike.
	}
	plane.Live = false
	plane.teach(options.Masker)
	s := &savedSource{
		stored:        stored{plane, &Private{Applications: in.applications}},
		byDestination: map[Destination]*Cluster{},
		others:        &directory{whyUnknown: "is not in the snapshot", strays: map[Destination]*entry{}},
	}
	for _, cluster := range saved.Clusters {
		for _, destination := range cluster.scope.Destinations {
			s.byDestination[destination] = cluster
		}
		if cluster.Server != "" {
			s.others.entries = append(s.others.entries, &entry{names: []string{cluster.Name}, servers: []string{cluster.Server}, cluster: cluster})
		}
	}
	return s, nil
}

func (s *savedSource) Cluster(_ context.Context, destination Destination) *Cluster {
	destination.Server = normalServer(destination.Server)
	if cluster := s.byDestination[destination]; cluster != nil {
		return cluster
	}
	return s.others.cluster(destination, func(e *entry) *Cluster { return e.cluster })
}
