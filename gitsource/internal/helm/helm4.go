package helm

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"
	release "helm.sh/helm/v4/pkg/release/v1"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"

	"github.com/driftaudit/driftaudit/internal/argoversion"
)

// version4 is that of the library in go.mod, which should follow Argo CD's newest: even patch releases change the output.
const version4 = "4.3.3"

type helm4 struct{ argoCD argoversion.Version }

func (helm4) name() string { return "Helm " + version4 }

func (helm4) parseValues(data []byte) (Values, error) {
	return loader.LoadValues(bytes.NewReader(data))
}

func (helm4) load(files Chart) (loadedChart, error) {
	buffered := make([]*archive.BufferedFile, len(files))
	for i, file := range files {
		buffered[i] = &archive.BufferedFile{Name: file.Name, Data: file.Data}
	}
	loaded, err := loader.LoadFiles(buffered)
	if err != nil {
		return nil, err
	}
	sortSubcharts(loaded)
	return chart4{loaded}, nil
}

// sortSubcharts replaces the loader's map order, so that a render is repeatable.
func sortSubcharts[C interface {
	Name() string
	Dependencies() []C
}](parent C) {
	slices.SortFunc(parent.Dependencies(), func(a, b C) int { return cmp.Compare(a.Name(), b.Name()) })
	for _, subchart := range parent.Dependencies() {
		sortSubcharts(subchart)
	}
}

func (h helm4) split(templates map[string]string) ([]Document, error) {
	hooks, manifests, err := releaseutil.SortManifests(templates, nil, releaseutil.InstallOrder)
	var documents []Document
	for _, manifest := range manifests {
		documents = append(documents, Document{File: manifest.Name, YAML: manifest.Content})
	}
	for _, hook := range hooks {
		test := slices.Contains(hook.Events, release.HookTest)
		documents = append(documents, Document{File: hook.Path, YAML: hook.Manifest, hook: true, test: test})
	}
	for i, document := range documents {
		if !argoversion.BlankLinesBeforeSeparator.In(h.argoCD) && strings.Contains(templates[document.File], document.YAML+"---") {
			documents[i].YAML = strings.TrimRightFunc(document.YAML, unicode.IsSpace)
		}
	}
	return documents, err
}

type chart4 struct{ chart *chart.Chart }

func (c chart4) view() *chart.Chart { return c.chart }

func (c chart4) coalesce(values Values) (Values, error) {
	if err := chartutil.ProcessDependencies(c.chart, values); err != nil {
		return nil, err
	}
	return commonutil.CoalesceValues(c.chart, values)
}

func (c chart4) render(templates engine.Engine, scope common.Values, r Release) (map[string]string, error) {
	kubeVersion, err := common.ParseKubeVersion(r.kubeVersion())
	if err != nil {
		return nil, err
	}
	capabilities := &common.Capabilities{
		KubeVersion: *kubeVersion,
		APIVersions: r.apis(),
		HelmVersion: common.DefaultCapabilities.HelmVersion,
	}
	capabilities.HelmVersion.Version = "v" + r.Job.ArgoCD.Tools().Helm
	scope["Capabilities"] = capabilities
	return templates.RenderWithContext(context.Background(), c.chart, scope)
}
