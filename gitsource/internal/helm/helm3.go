package helm

import (
	"context"
	"slices"
	"strings"

	oldchart "helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/releaseutil"
	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/driftaudit/driftaudit/internal/argoversion"
)

// version3 is that of the library in go.mod, which should stay the last that Argo CD bundled: 3.19.5 drops more nulls.
const version3 = "3.19.4"

type helm3 struct{ argoCD argoversion.Version }

func (helm3) name() string { return "Helm " + version3 }

func (helm3) parseValues(data []byte) (Values, error) { return chartutil.ReadValues(data) }

func (h helm3) load(files Chart) (loadedChart, error) {
	buffered := make([]*loader.BufferedFile, len(files))
	for i, file := range files {
		buffered[i] = &loader.BufferedFile{Name: file.Name, Data: file.Data}
	}
	loaded, err := loader.LoadFiles(buffered)
	if err != nil {
		return nil, err
	}
	sortSubcharts(loaded)
	return chart3{chart: loaded, keepsSubchartDefaults: !argoversion.SubchartNulls.In(h.argoCD)}, nil
}

func (helm3) split(templates map[string]string) ([]Document, error) {
	hooks, manifests, err := releaseutil.SortManifests(templates, nil, releaseutil.InstallOrder)
	documents := make([]Document, 0, len(manifests)+len(hooks))
	for _, manifest := range manifests {
		documents = append(documents, Document{File: manifest.Name, YAML: manifest.Content})
	}
	for _, hook := range hooks {
		documents = append(documents, Document{hook.Path, hook.Manifest, true, slices.Contains(hook.Events, release.HookTest)})
	}
	return documents, err
}

type chart3 struct {
	chart                 *oldchart.Chart
	keepsSubchartDefaults bool
}

func (c chart3) view() *chart.Chart {
	old := c.chart
	view := &chart.Chart{
		Metadata:  &chart.Metadata{Name: old.Name(), Type: old.Metadata.Type, KubeVersion: old.Metadata.KubeVersion},
		Templates: viewFiles(old.Templates),
		Files:     viewFiles(old.Files),
		Schema:    old.Schema,
	}
	view.Metadata.Dependencies = viewDependencies(old.Metadata.Dependencies)
	if old.Lock != nil {
		view.Lock = &chart.Lock{Dependencies: viewDependencies(old.Lock.Dependencies)}
	}
	for _, subchart := range old.Dependencies() {
		view.AddDependency(chart3{chart: subchart}.view())
	}
	return view
}

func viewFiles(files []*oldchart.File) []*common.File {
	view := make([]*common.File, len(files))
	for i, file := range files {
		view[i] = &common.File{Name: file.Name, Data: file.Data}
	}
	return view
}

func viewDependencies(dependencies []*oldchart.Dependency) []*chart.Dependency {
	view := make([]*chart.Dependency, len(dependencies))
	for i, dependency := range dependencies {
		view[i] = (*chart.Dependency)(dependency)
	}
	return view
}

func (c chart3) coalesce(values Values) (Values, error) {
	if err := chartutil.ProcessDependenciesWithMerge(c.chart, values); err != nil {
		return nil, err
	}
	if c.keepsSubchartDefaults {
		for _, subchart := range c.chart.Dependencies() {
			given, _ := values[subchart.Name()].(Values)
			inParent, _ := c.chart.Values[subchart.Name()].(Values)
			spendNulls(given, inParent)
		}
	}
	return chartutil.CoalesceValues(c.chart, values)
}

// spendNulls does as Helm 3.16: a null removes the parent chart's value and is then gone, so the subchart's default returns.
func spendNulls(given, inParent Values) {
	for key, value := range given {
		other, known := inParent[key]
		if value == nil && known {
			delete(given, key)
			delete(inParent, key)
		} else if inner, isTable := value.(Values); isTable {
			otherTable, _ := other.(Values)
			spendNulls(inner, otherTable)
		}
	}
}

func (c chart3) render(templates engine.Engine, scope common.Values, r Release) (map[string]string, error) {
	kubeVersion, err := chartutil.ParseKubeVersion(r.kubeVersion())
	if err != nil {
		return nil, err
	}
	capabilities := chartutil.DefaultCapabilities.Copy()
	capabilities.KubeVersion = *kubeVersion
	capabilities.APIVersions = r.apis()
	capabilities.HelmVersion.Version = "v" + r.Job.ArgoCD.Tools().Helm
	scope["Capabilities"] = capabilities

	// The engine runs the deepest template first, so this one prepares the scope for all the others.
	view := c.view()
	view.Templates = append(view.Templates, &common.File{
		Name: "templates" + strings.Repeat("/~", 100),
		Data: []byte("{{ restoreHelm3Scope . }}"),
	})
	templates.CustomTemplateFuncs["restoreHelm3Scope"] = func(scope map[string]any) string {
		restoreScope(scope, c.chart)
		return ""
	}
	return templates.RenderWithContext(context.Background(), view, scope)
}

// restoreScope gives .Chart and .Values the types that they have in Helm 3, which toYaml and typeOf can tell.
func restoreScope(scope map[string]any, old *oldchart.Chart) {
	scope["Chart"] = struct {
		oldchart.Metadata
		IsRoot bool
	}{*old.Metadata, old.IsRoot()}
	if values, ok := scope["Values"].(common.Values); ok {
		scope["Values"] = chartutil.Values(values)
	}
	subcharts, _ := scope["Subcharts"].(map[string]any)
	for _, subchart := range old.Dependencies() {
		if inner, ok := subcharts[subchart.Name()].(map[string]any); ok {
			restoreScope(inner, subchart)
		}
	}
}
