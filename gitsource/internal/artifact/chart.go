package artifact

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/gitsource/internal/access"
	"github.com/driftaudit/driftaudit/gitsource/internal/job"
	"github.com/driftaudit/driftaudit/gitsource/internal/tree"
	"github.com/driftaudit/driftaudit/gitsource/internal/versions"
)

// Chart asks for a chart in an HTTP repository or an OCI registry.
type Chart struct {
	Project, RepoURL, Name string
	// Version is exact or a range. Empty means the latest release.
	Version string
	// Pinned says that the version was there once, so that its absence is no fault of the source.
	Pinned          bool
	PassCredentials bool
	// Dependency says that a chart or a kustomization asks for it, and no Application.
	Dependency bool
}

// ChartVersion resolves a chart's version without downloading the chart.
func (s *Store) ChartVersion(ctx context.Context, chart Chart) (string, error) {
	endpoint, err := s.locate(chart)
	if err != nil {
		return "", err
	}
	if isRegistry(endpoint) {
		found, err := s.registryChart(ctx, endpoint, chart)
		if err != nil {
			return "", err
		}
		return found.Revision, nil
	}
	release, err := s.release(ctx, endpoint, chart)
	return release.Version, err
}

// Chart finds a chart.
func (s *Store) Chart(ctx context.Context, chart Chart) (*Artifact, error) {
	endpoint, err := s.locate(chart)
	if err != nil {
		return nil, err
	}
	if isRegistry(endpoint) {
		return s.registryChart(ctx, endpoint, chart)
	}
	release, err := s.release(ctx, endpoint, chart)
	if err != nil {
		return nil, err
	}
	key := [2]string{endpoint.Key(), fmt.Sprint(chart.Name, " ", release.Version, chart.PassCredentials)}
	return s.downloads.Get(ctx, key, func() (*Artifact, error) {
		found := s.newArtifact(endpoint, fmt.Sprintf("the chart %s %s", chart.Name, release.Version), func(ctx context.Context) ([]byte, error) {
			return s.downloadRelease(ctx, endpoint, release, chart)
		})
		found.Revision, found.isChart = release.Version, true
		found.Digest = "sha256:" + strings.TrimPrefix(release.Digest, "sha256:")
		return found.withDigest(ctx)
	})
}

// isRegistry is false for a registry that is mapped to a folder, which then holds an index.
func isRegistry(endpoint *access.Endpoint) bool { return endpoint.OCI && endpoint.URL != nil }

func (s *Store) locate(chart Chart) (*access.Endpoint, error) {
	address, err := s.resolver.Alias(chart.RepoURL)
	if err != nil {
		return nil, err
	}
	if chart.Dependency {
		return s.resolver.LocateDependency(chart.Project, address)
	}
	return s.resolver.Locate(chart.Project, address, nil)
}

func (s *Store) release(ctx context.Context, endpoint *access.Endpoint, chart Chart) (release, error) {
	listing, err := s.indexes.Get(ctx, endpoint.Key(), func() (*index, error) {
		data, err := endpoint.Get(ctx, "index.yaml", maxIndexSize)
		return &index{text: data}, err
	})
	if err != nil {
		return release{}, err
	}
	releases, err := listing.releases(ctx, chart.Name)
	if err != nil {
		return release{}, job.Unavailable("%s: %w", endpoint.Name, err)
	}
	names := make([]string, len(releases))
	for i, r := range releases {
		names[i] = r.Version
	}
	version, err := chart.pick(endpoint, names)
	if err != nil {
		return release{}, err
	}
	return releases[slices.Index(names, version)], nil
}

// pick takes the version of exactly that name, else the highest that it allows, as Helm does.
func (c Chart) pick(endpoint *access.Endpoint, names []string) (string, error) {
	if slices.Contains(names, c.Version) {
		return c.Version, nil
	}
	if version, ok := versions.Highest(cmp.Or(c.Version, "*"), names); ok {
		return version, nil
	}
	switch {
	case c.Pinned:
		return "", job.Unavailable("%s no longer has version %s of the chart %s", endpoint.Name, c.Version, c.Name)
	case len(names) == 0:
		return "", fmt.Errorf("%s has no chart %s", endpoint.Name, c.Name)
	}
	return "", fmt.Errorf("%s has no version %s of the chart %s", endpoint.Name, cmp.Or(c.Version, "*"), c.Name)
}

func (s *Store) downloadRelease(ctx context.Context, repository *access.Endpoint, r release, chart Chart) ([]byte, error) {
	if len(r.URLs) == 0 {
		return nil, job.Unavailable("%s: its index gives no URL for %s %s", repository.Name, chart.Name, r.Version)
	}
	address, err := url.Parse(r.URLs[0])
	if err != nil {
		return nil, job.Unavailable("%s: its index gives a bad URL for %s %s", repository.Name, chart.Name, r.Version)
	}
	if !address.IsAbs() && repository.URL == nil {
		return repository.Get(ctx, address.Path, tree.MaxArchiveSize)
	}
	if !address.IsAbs() {
		address = repository.URL.JoinPath("/").ResolveReference(address)
		address.RawQuery = cmp.Or(address.RawQuery, repository.URL.RawQuery)
		return repository.At(address).Get(ctx, "", tree.MaxArchiveSize)
	}
	if address.Scheme == "oci" {
		return s.downloadReference(ctx, chart.Project, address.String())
	}
	link, err := repository.Link(address.String(), chart.PassCredentials)
	if err != nil {
		return nil, err
	}
	return link.Get(ctx, "", tree.MaxArchiveSize)
}

// downloadReference follows an index that points into a registry: oci://host/path/name:tag.
func (s *Store) downloadReference(ctx context.Context, project, reference string) ([]byte, error) {
	slash := strings.LastIndex(reference, "/")
	name, tag, _ := strings.Cut(reference[slash+1:], ":")
	chart := Chart{Project: project, RepoURL: reference[:slash], Name: name, Version: tag}
	endpoint, err := s.locate(chart)
	if err != nil || !isRegistry(endpoint) {
		return nil, cmp.Or(err, job.Unavailable("%s is mapped to a folder, not a registry", job.Redact(reference)))
	}
	found, err := s.registryChart(ctx, endpoint, chart)
	if err != nil {
		return nil, err
	}
	return found.Data(ctx)
}
