package artifact

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"

	oci "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/driftaudit/driftaudit/gitsource/internal/access"
	"github.com/driftaudit/driftaudit/gitsource/internal/job"
	"github.com/driftaudit/driftaudit/gitsource/internal/tree"
	"github.com/driftaudit/driftaudit/gitsource/internal/versions"
)

const (
	chartConfigType = "application/vnd.cncf.helm.config.v1+json"
	maxManifestSize = 4 << 20
)

var errNoSuchReference = errors.New("no such tag or digest")

// registryClient is one repository in a registry.
type registryClient struct {
	*remote.Repository
	endpoint *access.Endpoint
	key      string
}

func (s *Store) openRegistry(ctx context.Context, endpoint *access.Endpoint, name string) (*registryClient, error) {
	key := endpoint.Key() + " " + name
	return s.registry.Get(ctx, key, func() (*registryClient, error) {
		reference := registry.Reference{Registry: endpoint.URL.Host, Repository: strings.Trim(path.Join(endpoint.URL.Path, name), "/")}
		if reference.Validate() != nil {
			return nil, fmt.Errorf("%s does not name a repository in an OCI registry", strings.TrimSuffix(endpoint.Name+"/"+name, "/"))
		}
		logIn := func(ctx context.Context, host string) (credential auth.Credential, err error) {
			if host == reference.Host() {
				credential.Username, credential.Password, err = endpoint.RegistryLogin(ctx)
			}
			return credential, err
		}
		return &registryClient{endpoint: endpoint, key: key, Repository: &remote.Repository{
			Reference: reference,
			PlainHTTP: endpoint.PlainHTTP(),
			Client:    &auth.Client{Client: endpoint.RegistryClient(), Cache: auth.NewCache(), Credential: logIn},
		}}, nil
	})
}

// fetch words the registry's errors as those of any other server.
func (r *registryClient) fetch(ctx context.Context, exchange func(context.Context) error) error {
	return r.endpoint.Fetch(ctx, func(ctx context.Context) error {
		err := exchange(ctx)
		if response, ok := errors.AsType[*errcode.ErrorResponse](err); ok {
			return r.endpoint.StatusError(response.StatusCode, nil)
		}
		if errors.Is(err, auth.ErrBasicCredentialNotFound) {
			return r.endpoint.StatusError(http.StatusUnauthorized, nil)
		}
		return err
	})
}

// tags gives the repository's tags, with the "+" that a tag cannot hold restored.
func (s *Store) tags(ctx context.Context, r *registryClient) ([]string, error) {
	return s.tagLists.Get(ctx, r.key, func() (tags []string, err error) {
		err = r.fetch(ctx, func(ctx context.Context) error {
			tags, err = registry.Tags(ctx, r.Repository)
			return err
		})
		for i, tag := range tags {
			tags[i] = strings.ReplaceAll(tag, "_", "+")
		}
		return tags, err
	})
}

func (s *Store) registryChart(ctx context.Context, endpoint *access.Endpoint, chart Chart) (*Artifact, error) {
	r, err := s.openRegistry(ctx, endpoint, chart.Name)
	if err != nil {
		return nil, err
	}
	version := chart.Version
	if version != "" && !versions.IsRange(version) {
		// An exact version needs no right to list tags.
		if found, err := s.manifest(ctx, r, version, version); !errors.Is(err, errNoSuchReference) {
			return found, err
		}
	}
	tags, err := s.tags(ctx, r)
	if err == nil {
		version, err = chart.pick(endpoint, tags)
	}
	if err != nil {
		return nil, err
	}
	return s.manifest(ctx, r, version, version)
}

// OCI finds the artifact of an oci:// source by tag, digest or range. With pinned, the revision was there once.
func (s *Store) OCI(ctx context.Context, project, address, revision string, pinned bool) (*Artifact, error) {
	endpoint, err := s.resolver.Locate(project, address, nil)
	if err != nil {
		return nil, err
	}
	if endpoint.URL == nil {
		return nil, job.Unavailable("%s is mapped to a folder, not a registry", endpoint.Name)
	}
	r, err := s.openRegistry(ctx, endpoint, "")
	if err != nil {
		return nil, err
	}
	reference := cmp.Or(revision, "latest")
	if versions.IsRange(revision) {
		tags, err := s.tags(ctx, r)
		if err != nil {
			return nil, err
		}
		var ok bool
		if reference, ok = versions.Highest(revision, tags); !ok {
			return nil, fmt.Errorf("%s has no tag in the range %s", endpoint.Name, revision)
		}
	}
	found, err := s.manifest(ctx, r, reference, "")
	if pinned && errors.Is(err, errNoSuchReference) {
		return nil, job.Unavailable("%w", err)
	}
	return found, err
}

// manifest finds an artifact's one layer. Without a chartVersion, its revision is the manifest's digest.
func (s *Store) manifest(ctx context.Context, r *registryClient, reference, chartVersion string) (*Artifact, error) {
	return s.manifests.Get(ctx, [2]string{r.key, reference + " " + chartVersion}, func() (*Artifact, error) {
		digest, manifest, err := r.readManifest(ctx, strings.ReplaceAll(reference, "+", "_"))
		if err != nil {
			return nil, err
		}
		name := r.Reference.Repository + " " + reference
		layers := slices.DeleteFunc(manifest.Layers, func(layer oci.Descriptor) bool { return !isArchive(layer.MediaType) })
		if len(layers) != 1 {
			return nil, fmt.Errorf("%s has %d layers of type tar or tar+gzip, not one", name, len(layers))
		}
		found := s.newArtifact(r.endpoint, name, func(ctx context.Context) ([]byte, error) { return r.readLayer(ctx, layers[0]) })
		found.Revision, found.Digest = cmp.Or(chartVersion, digest), layers[0].Digest.String()
		found.isChart = chartVersion != "" || manifest.Config.MediaType == chartConfigType
		return found, nil
	})
}

func isArchive(mediaType string) bool {
	return strings.HasSuffix(mediaType, "tar") || strings.HasSuffix(mediaType, "tar+gzip") || strings.HasSuffix(mediaType, "tar.gzip")
}

func (r *registryClient) readManifest(ctx context.Context, reference string) (digest string, manifest oci.Manifest, err error) {
	err = r.fetch(ctx, func(ctx context.Context) error {
		descriptor, body, err := r.FetchReference(ctx, reference)
		if errors.Is(err, errdef.ErrNotFound) || errors.Is(err, errdef.ErrInvalidReference) {
			return nil
		}
		if err != nil {
			return err
		}
		defer body.Close()
		if descriptor.Size > maxManifestSize {
			return access.TooLarge(maxManifestSize)
		}
		data, err := content.ReadAll(body, descriptor)
		if err != nil {
			return err
		}
		digest = descriptor.Digest.String()
		return json.Unmarshal(data, &manifest)
	})
	if err == nil && digest == "" {
		err = fmt.Errorf("%s: %w: %s", r.endpoint.Name, errNoSuchReference, reference)
	}
	return digest, manifest, err
}

func (r *registryClient) readLayer(ctx context.Context, layer oci.Descriptor) (data []byte, err error) {
	err = r.fetch(ctx, func(ctx context.Context) error {
		if layer.Size > tree.MaxArchiveSize {
			return access.TooLarge(tree.MaxArchiveSize)
		}
		data, err = content.FetchAll(ctx, r.Blobs(), layer)
		return err
	})
	return data, err
}
