// Package kustomize builds a kustomization as `kustomize build` does after Argo CD's edits, from files in memory.
package kustomize

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/driftaudit/driftaudit/gitsource/internal/job"
	"github.com/driftaudit/driftaudit/gitsource/internal/manifest"
	"github.com/driftaudit/driftaudit/gitsource/spec"
	"github.com/driftaudit/driftaudit/internal/argoversion"
)

// version is that of the library in go.mod.
const version = "0.21.2"

// schemaLock guards Kustomize's OpenAPI schema, which is global.
var schemaLock sync.Mutex

// build is one run of Kustomize.
type build struct {
	*fileSystem
	job     job.Job
	edits   spec.Kustomize
	options buildOptions
	// top is the source's kustomization folder until its file has been edited.
	top string
	// inherited holds, for each folder yet to be built, the namespaces of the overlays that are about to build it.
	inherited map[string][]string
	// origins says where made-up files came from.
	origins map[string]resource.Origin

	labelsManagedBy bool
	customSchema    bool
	readClock       bool
	ranTemplates    bool
}

// Render builds an Application's Kustomize source.
func Render(work job.Job, host job.Host) (job.Result, error) {
	edits := *cmp.Or(work.Source.Kustomize, &spec.Kustomize{})
	if edits.Version != "" && work.Settings["kustomize.path."+edits.Version]+work.Settings["kustomize.version."+edits.Version] == "" {
		return job.Result{}, fmt.Errorf("the Kustomize version %s is not registered in argocd-cm", edits.Version)
	}
	setting := "kustomize.buildOptions"
	if edits.Version != "" && !argoversion.GlobalBuildOptions.In(work.ArgoCD) {
		setting += "." + edits.Version
	}
	options, err := parseBuildOptions(work.Settings[setting])
	if err != nil {
		return job.Result{}, err
	}
	schemaLock.Lock()
	defer schemaLock.Unlock()

	// The built-in schema is slow to read, so it stays loaded. A build that turns out to bring its own starts again
	// from nothing, as the program would.
	b := &build{job: work, edits: edits, options: options}
	resources, err := b.run(host)
	if b.customSchema {
		resources, err = b.run(host)
	}
	if err != nil {
		return job.Result{}, err
	}
	return b.collect(resources)
}

func (b *build) run(host job.Host) (resmap.ResMap, error) {
	defer func() {
		if b.customSchema {
			openapi.ResetOpenAPI()
		}
	}()
	b.fileSystem = newFileSystem(host, b.rewrite)
	b.inherited, b.origins = map[string][]string{}, map[string]resource.Origin{}
	var err error
	if _, b.top, err = b.stat(path.Join(ownMount, b.job.Dir())); err != nil {
		return nil, err
	}
	resources, err := krusty.MakeKustomizer(b.options.library).Run(b.fileSystem, b.top)
	switch {
	case b.failure != nil:
		return nil, b.failure
	case err == nil:
		return resources, nil
	case b.options.plugins && strings.Contains(err.Error(), "external plugins disabled"):
		return nil, job.Unavailable("it needs a Kustomize plugin, which cannot be run here: %w", b.explain(err))
	}
	return nil, b.explain(err)
}

func (b *build) collect(resources resmap.ResMap) (job.Result, error) {
	result := job.Result{Renderer: "Kustomize API " + version, ReadClock: b.readClock, RanTemplates: b.ranTemplates}
	for _, object := range resources.Resources() {
		if err := b.restoreOrigin(object); err != nil {
			return job.Result{}, err
		}
		document, err := asJSON(object)
		var manifests []job.Manifest
		if err == nil {
			manifests, err = manifest.FromJSON(document, "")
		}
		if err != nil {
			return job.Result{}, fmt.Errorf("%s %s: %w", object.GetKind(), object.GetName(), b.explain(err))
		}
		result.Manifests = append(result.Manifests, manifests...)
	}
	return result, nil
}

// IsKustomization reports whether a file's name makes its folder a kustomization.
func IsKustomization(name string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), name)
}

// rewrite is called as Kustomize reads each kustomization file. It makes Argo CD's edits to the first, and in all of
// them replaces what would make Kustomize run git or helm, or open a connection.
func (b *build) rewrite(dir string, data []byte) ([]byte, error) {
	var k types.Kustomization
	if k.Unmarshal(data) != nil {
		return data, nil //nolint:nilerr // Kustomize reports it.
	}
	k.FixKustomization()
	b.customSchema = b.customSchema || len(k.OpenAPI) > 0
	before, err := marshal(k)
	if err != nil {
		return nil, err
	}
	if dir == b.top {
		b.top = ""
		b.labelsManagedBy = b.options.library.AddManagedbyLabel || slices.Contains(k.BuildMetadata, types.ManagedByLabelOption)
		if err := b.edit(&k, dir); err != nil {
			return nil, err
		}
	}
	if err := b.localize(&k, dir); err != nil {
		return nil, err
	}
	if err := b.inflateCharts(&k, dir); err != nil {
		return nil, err
	}
	if after, err := marshal(k); err != nil || after != before {
		return []byte(after), err
	}
	return data, nil
}

func marshal(k types.Kustomization) (string, error) {
	data, err := json.Marshal(k)
	return string(data), err
}
