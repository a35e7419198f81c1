package helm

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/driftaudit/driftaudit/gitsource/internal/job"
	"github.com/driftaudit/driftaudit/internal/argoversion"
)

// Values are a chart's values.
type Values = map[string]any

// Release holds the arguments of `helm template`.
type Release struct {
	Job             job.Job
	Chart           Chart
	Name, Namespace string
	NameIsTemplate  bool
	Values          Values
	KubeVersion     string
	APIVersions     []string

	SkipCRDs, SkipTests, SkipHooks, SkipSchema bool
	// BuildDependencies, if set, completes a chart that lacks some.
	BuildDependencies func(Chart, *chart.Chart) (Chart, error)
}

// Output is what `helm template` prints.
type Output struct {
	Documents []Document
	ReadClock bool
}

// Document is the text that follows one "# Source:" line.
type Document struct {
	File, YAML string
	hook, test bool
}

// dialect is what differs between major versions of Helm. Both share Helm 4's engine, whose clock can be replaced.
type dialect interface {
	name() string
	parseValues(data []byte) (Values, error)
	load(Chart) (loadedChart, error)
	// split cuts rendered templates into documents, in the order of installation and with hooks last.
	split(templates map[string]string) ([]Document, error)
}

type loadedChart interface {
	// view gives the chart, as it now stands, in Helm 4's type.
	view() *chart.Chart
	// coalesce drops disabled dependencies and gives the values that templates see.
	coalesce(Values) (Values, error)
	render(engine.Engine, common.Values, Release) (map[string]string, error)
}

func dialectOf(argoCD argoversion.Version) dialect {
	if argoversion.Helm4.In(argoCD) {
		return helm4{argoCD}
	}
	return helm3{argoCD}
}

// Template renders the release.
func (r Release) Template() (Output, error) {
	clock := newClock(r.Job.ShiftClock)
	name, err := r.name(clock)
	if err != nil {
		return Output{}, err
	}
	r.Name = name
	loaded, err := r.load()
	if err != nil {
		return Output{}, err
	}
	values, err := loaded.coalesce(r.Values)
	if err != nil {
		return Output{}, fmt.Errorf("combining the values: %w", err)
	}
	view := loaded.view()
	if err := r.check(view, values); err != nil {
		return Output{}, err
	}
	templates, err := loaded.render(engine.Engine{CustomTemplateFuncs: clock.functions()}, r.scope(values), r)
	if err != nil {
		return Output{}, withoutValues(err, values)
	}
	maps.DeleteFunc(templates, func(name, _ string) bool { return strings.HasSuffix(name, "NOTES.txt") })
	documents, err := dialectOf(r.Job.ArgoCD).split(templates)
	if err != nil {
		return Output{}, err
	}
	return Output{Documents: r.print(view, documents), ReadClock: clock.read}, nil
}

func (r Release) load() (loadedChart, error) {
	dialect := dialectOf(r.Job.ArgoCD)
	loaded, err := dialect.load(r.Chart)
	if err != nil {
		return nil, fmt.Errorf("loading the chart: %w", err)
	}
	missing := missingDependencies(loaded.view())
	if len(missing) == 0 {
		return loaded, nil
	}
	if r.BuildDependencies == nil {
		return nil, fmt.Errorf("the chart's folder charts/ lacks %s", strings.Join(missing, ", "))
	}
	if r.Chart, err = r.BuildDependencies(r.Chart, loaded.view()); err != nil {
		return nil, err
	}
	r.BuildDependencies = nil
	return r.load()
}

func (r Release) check(view *chart.Chart, values Values) error {
	if view.Metadata.Type == "library" {
		return errors.New("a library chart cannot be installed")
	}
	if needs := view.Metadata.KubeVersion; needs != "" && !chartutil.IsCompatibleRange(needs, r.kubeVersion()) {
		return fmt.Errorf("the chart needs Kubernetes %s, not %s", needs, r.kubeVersion())
	}
	if r.SkipSchema {
		return nil
	}
	return validate(view, values, argoversion.ExternalSchemaRefused.SurelyIn(r.Job.ArgoCD))
}

func (r Release) kubeVersion() string {
	return cmp.Or(r.KubeVersion, common.DefaultCapabilities.KubeVersion.Version)
}

func (r Release) scope(values Values) common.Values {
	return common.Values{
		"Values": common.Values(values),
		"Release": map[string]any{
			"Name":      r.Name,
			"Namespace": cmp.Or(r.Namespace, "default"),
			"IsUpgrade": false,
			"IsInstall": true,
			"Revision":  1,
			"Service":   "Helm",
		},
	}
}

// print lays documents out to the byte as Helm does, since a final block scalar takes in the white space after it.
func (r Release) print(view *chart.Chart, documents []Document) []Document {
	var printed, hooks []Document
	if !r.SkipCRDs {
		for _, crd := range view.CRDObjects() {
			printed = append(printed, Document{File: crd.Filename, YAML: string(crd.File.Data)})
		}
	}
	for _, document := range documents {
		if !document.hook {
			printed = append(printed, document)
		} else if !r.SkipHooks && (!r.SkipTests || !document.test) {
			hooks = append(hooks, document)
		}
	}
	if last := len(printed) - 1; last >= 0 {
		printed[last].YAML = strings.TrimRightFunc(printed[last].YAML, unicode.IsSpace)
	}
	printed = slices.Concat(printed, hooks)
	for i, document := range printed {
		printed[i].File = strings.ReplaceAll(document.File, `\`, "/")
		printed[i].YAML = "# Source: " + printed[i].File + "\n" + document.YAML + "\n"
	}
	return printed
}
