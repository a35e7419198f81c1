// Package directory renders a folder of YAML, JSON and Jsonnet files.
package directory

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/gobwas/glob"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/driftaudit/driftaudit/gitsource/internal/job"
	"github.com/driftaudit/driftaudit/gitsource/internal/manifest"
	"github.com/driftaudit/driftaudit/gitsource/spec"
	"github.com/driftaudit/driftaudit/internal/argoversion"
)

const skipMarker = "+argocd:skip-file-rendering"

var extensions = []string{".yaml", ".yml", ".json", ".jsonnet"}

type walker struct {
	job     job.Job
	options spec.Directory
	files   job.Files
	result  job.Result
}

// Render reads the source's folder in lexical order.
func Render(work job.Job, host job.Host) (job.Result, error) {
	w := walker{job: work, files: job.Files{Host: host}, result: job.Result{Renderer: "Directory"}}
	if work.Source.Directory != nil {
		w.options = *work.Source.Directory
	}
	if err := w.walk("."); err != nil {
		return job.Result{}, err
	}
	w.result.Missed = w.missed()
	return w.result, nil
}

func (w *walker) walk(folder string) error {
	entries, err := w.files.List(path.Join(w.job.Dir(), folder))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := path.Join(folder, entry.Name)
		switch {
		case entry.Kind == job.Dir && w.options.Recurse:
			err = w.walk(name)
		case entry.Kind != job.Dir && w.selects(name):
			err = w.add(path.Join(w.job.Dir(), name), entry.Kind)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) selects(name string) bool {
	anyExtension := w.options.DisableExtensionFilter && argoversion.ExtensionFilterOptional.In(w.job.ArgoCD)
	return (anyExtension || slices.Contains(extensions, path.Ext(name))) &&
		(w.options.Exclude == "" || !matches(w.options.Exclude, name)) &&
		(w.options.Include == "" || matches(w.options.Include, name))
}

func matches(pattern, name string) bool {
	compiled, err := glob.Compile(pattern)
	return err == nil && compiled.Match(name)
}

func (w *walker) add(file string, kind job.Kind) error {
	if kind == job.Link {
		if target, _, err := w.files.Stat(file); err != nil || target != job.File {
			return err
		}
	}
	data, err := w.files.Read(file)
	if err != nil {
		return err
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	if argoversion.SkipMarker.In(w.job.ArgoCD) && bytes.Contains(data, []byte(skipMarker)) {
		return nil
	}
	manifests, err := w.parse(file, data)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	w.result.Manifests = append(w.result.Manifests, manifests...)
	return nil
}

func (w *walker) parse(file string, data []byte) ([]job.Manifest, error) {
	switch path.Ext(file) {
	case ".json":
		return manifest.FromJSON(data, file)
	case ".jsonnet":
		if !w.job.Enabled("jsonnet") {
			return nil, nil
		}
		w.result.Renderer = jsonnetRenderer()
		return w.evaluate(file)
	}
	manifests, err := manifest.FromYAML(data, file)
	if err != nil && len(manifests) == 0 && !looksLikeObject(data) {
		return nil, nil // Argo CD passes over YAML that was never meant as a manifest.
	}
	return manifests, err
}

func looksLikeObject(data []byte) bool {
	return bytes.Contains(data, []byte("apiVersion:")) &&
		bytes.Contains(data, []byte("kind:")) &&
		bytes.Contains(data, []byte("metadata:"))
}

func isAbsent(err error) bool { return errors.Is(err, fs.ErrNotExist) }
