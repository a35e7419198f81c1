package kustomize

import (
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/driftaudit/driftaudit/gitsource/internal/job"
)

// localize points every URL in a kustomization at a copy that the Host has fetched.
func (b *build) localize(k *types.Kustomization, dir string) error {
	for _, list := range [][]string{k.Resources, k.Components, k.Generators, k.Transformers, k.Validators} {
		for i := range list {
			if err := b.localizeBase(&list[i], dir); err != nil {
				return err
			}
		}
	}
	for _, name := range fileFields(k) {
		if err := b.localizeFile(name, dir); err != nil {
			return err
		}
	}
	return b.localizeOddFields(k, dir)
}

//nolint:staticcheck // Deprecated fields are still in use.
func fileFields(k *types.Kustomization) []*string {
	var names []*string
	lists := [][]string{k.Crds, k.Configurations}
	for _, generator := range generators(k) {
		lists = append(lists, generator.EnvSources)
	}
	for _, list := range lists {
		for i := range list {
			names = append(names, &list[i])
		}
	}
	for _, patches := range [][]types.Patch{k.Patches, k.PatchesJson6902} {
		for i := range patches {
			names = append(names, &patches[i].Path)
		}
	}
	for i := range k.PatchesStrategicMerge {
		names = append(names, (*string)(&k.PatchesStrategicMerge[i]))
	}
	for i := range k.Replacements {
		names = append(names, &k.Replacements[i].Path)
	}
	return names
}

func generators(k *types.Kustomization) []types.GeneratorArgs {
	var all []types.GeneratorArgs
	for _, generator := range k.ConfigMapGenerator {
		all = append(all, generator.GeneratorArgs)
	}
	for _, generator := range k.SecretGenerator {
		all = append(all, generator.GeneratorArgs)
	}
	return all
}

// localizeOddFields handles the schema's path, which is in a map, and generators' files, which may be "key=path".
func (b *build) localizeOddFields(k *types.Kustomization, dir string) error {
	if name, ok := k.OpenAPI["path"]; ok {
		if err := b.localizeFile(&name, dir); err != nil {
			return err
		}
		k.OpenAPI["path"] = name
	}
	for _, generator := range generators(k) {
		for i, source := range generator.FileSources {
			keyLength := strings.Index(source, "=") + 1
			name := source[keyLength:]
			if err := b.localizeFile(&name, dir); err != nil {
				return err
			}
			generator.FileSources[i] = source[:keyLength] + name
		}
	}
	return nil
}

func isInline(entry string) bool {
	return strings.Contains(entry, "\n") || strings.HasPrefix(entry, "{")
}

func isDownload(entry string) bool {
	address, err := url.Parse(entry)
	return err == nil && (address.Scheme == "http" || address.Scheme == "https")
}

// within resolves a name from dir, and keeps it in dir's repository.
func within(dir, name string) (string, error) {
	mount, inner := split(dir)
	joined, err := job.Join(inner, name)
	if err != nil || path.IsAbs(name) {
		return "", fmt.Errorf("%s leads outside the repository", name)
	}
	return path.Join(mount, joined), nil
}

func relative(dir, target string) string {
	name, _ := filepath.Rel(dir, target)
	return filepath.ToSlash(name)
}

func (b *build) localizeFile(name *string, dir string) error {
	if isInline(*name) {
		return nil
	}
	if !isDownload(*name) {
		_, err := within(dir, *name)
		return err
	}
	data, err := job.Download(b.host, *name)
	if err == nil {
		*name = b.addDownload(dir, *name, data)
	}
	return err
}

func (b *build) addDownload(dir, address string, data []byte) string {
	name := b.add(dir, path.Base(address), data)
	b.origins[path.Join(dir, name)] = resource.Origin{Path: address}
	return name
}

// localizeBase handles an entry that may be a file or a folder. Kustomize always tries a URL as a file first; a
// repository's URL is tried as such at once here, since its web page is of no use.
func (b *build) localizeBase(entry *string, dir string) error {
	base, isRepository := parseRemoteBase(*entry)
	if !isRepository {
		return b.localizeFile(entry, dir)
	}
	if kind, _, _ := b.stat(path.Join(dir, *entry)); kind == job.File {
		*entry = "./" + *entry
		return nil
	}
	withoutQuery, _, _ := strings.Cut(*entry, "?")
	isManifest := slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(withoutQuery))
	if isDownload(*entry) && isManifest {
		return b.localizeFile(entry, dir)
	}
	kind, _, err := job.Files{Host: b.host, Root: base.root}.Stat(base.path)
	if err == nil && kind == job.Dir {
		*entry = relative(dir, path.Join(b.mount(base.root), base.path))
		return nil
	}
	if isDownload(*entry) {
		if data, err := job.Download(b.host, *entry); err == nil && holdsObjects(data) {
			*entry = b.addDownload(dir, *entry, data)
			return nil
		}
	}
	if err == nil {
		err = fmt.Errorf("it has no folder %s", base.path)
	}
	return fmt.Errorf("the remote base %s: %w", job.Redact(*entry), err)
}

func resourceFactory() *resource.Factory {
	return provider.NewDefaultDepProvider().GetResourceFactory()
}

func holdsObjects(data []byte) bool {
	nodes, err := resourceFactory().RNodesFromBytes(data)
	return err == nil && len(nodes) > 0
}
