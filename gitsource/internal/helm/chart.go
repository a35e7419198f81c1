package helm

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	"helm.sh/helm/v4/pkg/ignore"

	"github.com/driftaudit/driftaudit/gitsource/internal/job"
)

// maxFolderDepth ends a loop of links to folders.
const maxFolderDepth = 40

// Chart is a chart's files.
type Chart []File

// File is named by its path within the chart.
type File struct {
	Name string
	Data []byte
}

// ReadChart reads the chart in dir, less what its .helmignore names.
func ReadChart(files job.Files, dir string) (Chart, error) {
	data, err := files.Read(path.Join(dir, ignore.HelmIgnore))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	rules, err := ignore.Parse(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path.Join(dir, ignore.HelmIgnore), err)
	}
	rules.AddDefaults()
	reader := chartReader{files: files, dir: dir, rules: rules}
	err = reader.walk(".")
	return reader.chart, err
}

// UnpackChart reads a packaged chart.
func UnpackChart(data []byte) (Chart, error) {
	files, err := archive.LoadArchiveFiles(bytes.NewReader(data))
	unpacked := make(Chart, len(files))
	for i, file := range files {
		unpacked[i] = File{Name: file.Name, Data: file.Data}
	}
	return unpacked, err
}

type chartReader struct {
	files job.Files
	dir   string
	rules *ignore.Rules
	chart Chart
}

func (r *chartReader) walk(folder string) error {
	if strings.Count(folder, "/") > maxFolderDepth {
		return fmt.Errorf("the chart in %s has a loop of links, or folders more than %d deep", r.dir, maxFolderDepth)
	}
	entries, err := r.files.List(path.Join(r.dir, folder))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := r.add(path.Join(folder, entry.Name), entry); err != nil {
			return err
		}
	}
	return nil
}

func (r *chartReader) add(name string, entry job.Entry) (err error) {
	if entry.Kind == job.Link {
		if entry.Kind, _, err = r.files.Stat(path.Join(r.dir, name)); err != nil {
			return err
		}
	}
	if r.rules.Ignore(name, entry.Info()) {
		return nil
	}
	if entry.Kind == job.Dir {
		return r.walk(name)
	}
	data, err := r.files.Read(path.Join(r.dir, name))
	r.chart = append(r.chart, File{Name: name, Data: bytes.TrimPrefix(data, []byte("\ufeff"))})
	return err
}
