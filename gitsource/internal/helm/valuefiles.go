package helm

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/driftaudit/driftaudit/gitsource/internal/job"
	"github.com/driftaudit/driftaudit/internal/argoversion"
)

// location is a file in a source, or with root.URL a download.
type location struct {
	root job.Root
	path string
}

func (l location) String() string {
	if l.root.Ref != "" {
		return "$" + l.root.Ref + "/" + l.path
	}
	return job.Redact(l.root.URL) + l.path
}

func (r valueReader) files(l location) job.Files { return job.Files{Host: r.host, Root: l.root} }

func (r valueReader) content(l location) ([]byte, error) {
	if l.root.URL != "" {
		return job.Download(r.host, l.root.URL)
	}
	return r.files(l).Read(l.path)
}

func (r valueReader) locate(name string) (location, error) {
	first, rest, _ := strings.Cut(name, "/")
	if ref, ok := strings.CutPrefix(first, "$"); ok && slices.Contains(r.job.Refs, ref) {
		path, err := job.Join(".", r.job.Expand(r.host, rest))
		return location{root: job.Root{Ref: ref}, path: path}, err
	}
	name = r.job.Expand(r.host, name)
	address, err := url.Parse(name)
	if err != nil || address.Scheme == "" {
		path, err := job.Join(r.job.Dir(), name)
		return location{path: path}, err
	}
	switch {
	case !r.allowsScheme(address.Scheme):
		return location{}, fmt.Errorf("helm.valuesFileSchemes in argocd-cm does not allow values from %s: URLs", address.Scheme)
	case address.Scheme != "http" && address.Scheme != "https":
		return location{}, job.Unavailable("values from %s: URLs need a Helm plugin, which cannot be run here", address.Scheme)
	}
	return location{root: job.Root{URL: name}}, nil
}

func (r valueReader) allowsScheme(scheme string) bool {
	allowed, isSet := r.job.Settings["helm.valuesFileSchemes"]
	if !isSet {
		allowed = "https,http"
	}
	return slices.ContainsFunc(strings.Split(allowed, ","), func(one string) bool {
		return strings.EqualFold(strings.TrimSpace(one), scheme)
	})
}

// valueFiles lists the files to merge, in order.
func (r valueReader) valueFiles() ([]location, error) {
	listed := make([]location, len(r.options.ValueFiles))
	for i, name := range r.options.ValueFiles {
		var err error
		if listed[i], err = r.locate(name); err != nil {
			return nil, fmt.Errorf("reading a values file: %w", err)
		}
	}
	var files []location
	for i, entry := range listed {
		matches, err := r.find(entry)
		if err != nil {
			return nil, fmt.Errorf("the values file %s: %w", entry, err)
		}
		if len(matches) == 0 && !r.options.IgnoreMissingValueFiles {
			return nil, fmt.Errorf("the values file %s does not exist", r.options.ValueFiles[i])
		}
		for _, match := range matches {
			hasOwnPlace := match != entry && slices.Contains(listed, match)
			if !r.hasGlobs() || (!hasOwnPlace && !slices.Contains(files, match)) {
				files = append(files, match)
			}
		}
	}
	return files, nil
}

func (r valueReader) hasGlobs() bool { return argoversion.ValueFileGlobs.In(r.job.ArgoCD) }

func (r valueReader) find(entry location) ([]location, error) {
	if entry.root.URL != "" {
		return []location{entry}, nil
	}
	if !r.hasGlobs() || !strings.ContainsAny(entry.path, "*?[") {
		kind, _, err := r.files(entry).Stat(entry.path)
		if kind == job.Absent {
			return nil, err
		}
		return []location{entry}, err
	}
	paths, err := doublestar.Glob(r.files(entry).FS(), entry.path, doublestar.WithFailOnIOErrors())
	matches := make([]location, len(paths))
	for i, path := range paths {
		matches[i] = location{root: entry.root, path: path}
	}
	return matches, err
}
