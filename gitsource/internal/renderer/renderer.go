// Package renderer picks the tool for a source, as Argo CD does, and runs it.
package renderer

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"sigs.k8s.io/yaml"

	"github.com/driftaudit/driftaudit/gitsource/internal/directory"
	"github.com/driftaudit/driftaudit/gitsource/internal/helm"
	"github.com/driftaudit/driftaudit/gitsource/internal/job"
	"github.com/driftaudit/driftaudit/gitsource/internal/kustomize"
	"github.com/driftaudit/driftaudit/gitsource/spec"
	"github.com/driftaudit/driftaudit/internal/crash"
)

// Render renders one source. A library's panic becomes an error.
func Render(work job.Job, host job.Host) (result job.Result, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w, in %s", describePanic(cause), crash.Stack())
		}
		err = withoutContent(err)
	}()
	files := job.Files{Host: host}
	if err := checkPath(files, work.Dir()); err != nil {
		return job.Result{}, err
	}
	if work.Source, err = override(work, files); err != nil {
		return job.Result{}, err
	}
	tool, err := chooseTool(work, files)
	switch {
	case err != nil:
		return job.Result{}, err
	case tool == "plugin":
		return job.Result{}, NeedsPlugin(work.Source)
	case tool == "helm" && work.Enabled(tool):
		return helm.Render(work, host)
	case tool == "kustomize" && work.Enabled(tool):
		return kustomize.Render(work, host)
	}
	return directory.Render(work, host)
}

// NeedsPlugin is the error for a source that a config management plugin renders.
func NeedsPlugin(source spec.Source) error {
	if source.Plugin != nil && source.Plugin.Name != "" {
		return job.Unavailable("it needs the config management plugin %s, which cannot be run here", source.Plugin.Name)
	}
	return job.Unavailable("it needs a config management plugin, which cannot be run here")
}

func checkPath(files job.Files, dir string) error {
	if _, err := job.Join(".", dir); err != nil || path.IsAbs(dir) {
		return fmt.Errorf("the path %s leads outside the repository", dir)
	}
	kind, _, err := files.Stat(dir)
	switch {
	case err != nil:
		return err
	case kind == job.Absent:
		return fmt.Errorf("the path %s does not exist", dir)
	case kind != job.Dir:
		return fmt.Errorf("the path %s is not a folder", dir)
	}
	return nil
}

// override applies the folder's .argocd-source files.
func override(work job.Job, files job.Files) (spec.Source, error) {
	source := work.Source
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + work.InstanceName + ".yaml"} {
		name = path.Join(work.Dir(), name)
		patch, err := files.Read(name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err == nil {
			source, err = mergePatch(source, patch)
		}
		if err != nil {
			return source, fmt.Errorf("%s: %w", name, err)
		}
	}
	source.RepoURL, source.Path = work.Source.RepoURL, work.Source.Path
	source.Chart, source.TargetRevision = work.Source.Chart, work.Source.TargetRevision
	return source, nil
}

func mergePatch(source spec.Source, patch []byte) (merged spec.Source, err error) {
	if patch, err = yaml.YAMLToJSON(patch); err != nil || string(patch) == "null" {
		return source, err
	}
	document, err := json.Marshal(source)
	if err == nil {
		document, err = jsonpatch.MergePatch(document, patch)
	}
	if err == nil {
		err = json.Unmarshal(document, &merged)
	}
	return merged, err
}

func chooseTool(work job.Job, files job.Files) (string, error) {
	var named []string
	for tool, isSet := range map[string]bool{
		"helm":      work.Source.Helm != nil,
		"kustomize": work.Source.Kustomize != nil,
		"directory": work.Source.Directory != nil,
		"plugin":    work.Source.Plugin != nil,
	} {
		if isSet {
			named = append(named, tool)
		}
	}
	if len(named) > 1 {
		slices.Sort(named)
		return "", fmt.Errorf("the source has options for more than one tool: %s", strings.Join(named, ", "))
	}
	if len(named) == 1 {
		return named[0], nil
	}
	return discoverTool(work, files)
}

// discoverTool goes by the folder's files. As in Argo CD, the last in lexical order that points to a tool decides.
func discoverTool(work job.Job, files job.Files) (string, error) {
	entries, err := files.List(work.Dir())
	tool, chartFiles := "directory", []string{}
	for _, entry := range entries {
		switch {
		case entry.Kind == job.Dir:
		case kustomize.IsKustomization(entry.Name) && work.Enabled("kustomize"):
			tool = "kustomize"
		case strings.HasSuffix(entry.Name, "Chart.yaml") && work.Enabled("helm"):
			tool, chartFiles = "helm", append(chartFiles, entry.Name)
		}
	}
	if tool == "helm" && !slices.Contains(chartFiles, "Chart.yaml") {
		return "", fmt.Errorf("the name of the file %s makes Argo CD take the folder for a Helm chart, which it is not: rename the file", chartFiles[len(chartFiles)-1])
	}
	return tool, err
}
