package kustomize

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/yaml"

	"github.com/driftaudit/driftaudit/gitsource/internal/helm"
	"github.com/driftaudit/driftaudit/gitsource/internal/job"
	"github.com/driftaudit/driftaudit/internal/argoversion"
)

const chartGenerator = "HelmChartInflationGenerator"

// chartEntry is an entry of helmCharts, or a generator that does the same.
type chartEntry struct {
	Kind string `json:"kind"`
	types.HelmGlobals
	types.HelmChart
}

// inflateCharts renders a kustomization's charts with our own Helm, and lists the output among its resources.
func (b *build) inflateCharts(k *types.Kustomization, dir string) error {
	if !b.options.helm {
		if len(k.HelmCharts) > 0 {
			return errors.New("helmCharts needs --enable-helm in kustomize.buildOptions of argocd-cm")
		}
		return nil
	}
	namespace := b.passNamespace(k, dir)
	var entries []chartEntry
	for _, chart := range k.HelmCharts {
		if b.chartsOwnNamespace() {
			chart.Namespace = cmp.Or(chart.Namespace, namespace)
		}
		entries = append(entries, chartEntry{HelmGlobals: *cmp.Or(k.HelmGlobals, &types.HelmGlobals{}), HelmChart: chart})
	}
	k.HelmCharts = nil
	k.Generators = slices.DeleteFunc(k.Generators, func(generator string) bool {
		found := b.chartGenerators(generator, dir)
		entries = append(entries, found...)
		return len(found) > 0
	})
	for _, entry := range entries {
		b.ranTemplates = true
		output, err := b.inflate(entry, dir)
		if err != nil {
			return fmt.Errorf("the chart %s: %w", entry.Name, err)
		}
		name := b.add(dir, "chart.yaml", output)
		b.origins[path.Join(dir, name)] = resource.Origin{
			ConfiguredIn: relative(path.Join(ownMount, b.job.Dir()), path.Join(dir, konfig.DefaultKustomizationFileName())),
			ConfiguredBy: kyaml.ResourceIdentifier{TypeMeta: kyaml.TypeMeta{APIVersion: "builtin", Kind: chartGenerator}},
		}
		k.Resources = append(k.Resources, name)
	}
	return nil
}

// chartsOwnNamespace is true from Kustomize 5.8, which tells Helm the namespace and no longer sets it on the output.
func (b *build) chartsOwnNamespace() bool { return argoversion.ChartsOwnNamespace.In(b.job.ArgoCD) }

// passNamespace gives the namespace in force in dir, and hands it down to the bases. They are built depth first.
func (b *build) passNamespace(k *types.Kustomization, dir string) string {
	namespace := k.Namespace
	if waiting := b.inherited[dir]; len(waiting) > 0 {
		namespace = cmp.Or(namespace, waiting[len(waiting)-1])
		b.inherited[dir] = waiting[:len(waiting)-1]
	}
	for _, entry := range slices.Concat(k.Resources, k.Components) {
		if kind, base, _ := b.stat(path.Join(dir, entry)); kind == job.Dir {
			b.inherited[base] = append(b.inherited[base], namespace)
		}
	}
	return namespace
}

// chartGenerators reads an entry of generators, if it holds only charts.
func (b *build) chartGenerators(generator, dir string) []chartEntry {
	data := []byte(generator)
	if !isInline(generator) {
		data, _ = b.read(path.Join(dir, generator))
	}
	nodes, _ := resourceFactory().RNodesFromBytes(data)
	entries := make([]chartEntry, len(nodes))
	for i, node := range nodes {
		if yaml.Unmarshal([]byte(node.MustString()), &entries[i]) != nil || entries[i].Kind != chartGenerator {
			return nil
		}
	}
	return entries
}

func (b *build) inflate(entry chartEntry, dir string) ([]byte, error) {
	release := helm.Release{
		Job:            b.job,
		Name:           cmp.Or(entry.NameTemplate, entry.ReleaseName, "release-name"),
		NameIsTemplate: entry.NameTemplate != "",
		Namespace:      entry.Namespace,
		SkipCRDs:       !entry.IncludeCRDs,
		SkipTests:      entry.SkipTests,
		SkipHooks:      entry.SkipHooks,
	}
	version, apis, err := b.job.Cluster(b.edits.KubeVersion, b.edits.APIVersions)
	if err != nil {
		return nil, err
	}
	release.KubeVersion, release.APIVersions = cmp.Or(entry.KubeVersion, version), apis
	if len(entry.ApiVersions) > 0 {
		release.APIVersions = entry.ApiVersions
	}
	if release.Chart, err = b.findChart(entry, dir); err != nil {
		return nil, err
	}
	if release.Values, err = b.chartValues(entry, release.Chart, dir); err != nil {
		return nil, err
	}
	output, err := release.Template()
	if err != nil {
		return nil, err
	}
	b.readClock = b.readClock || output.ReadClock
	return b.markGenerated(output.Documents)
}

func (b *build) findChart(entry chartEntry, dir string) (helm.Chart, error) {
	home := cmp.Or(entry.ChartHome, types.HelmDefaultHome)
	if entry.Version != "" && entry.Repo != "" {
		home = path.Join(home, entry.Name+"-"+entry.Version)
	}
	folder, err := within(dir, path.Join(home, entry.Name))
	if kind, _, _ := b.stat(folder); err == nil && kind == job.Dir {
		files, inner, _ := b.files(folder)
		return helm.ReadChart(files, inner)
	}
	if entry.Repo == "" {
		return nil, cmp.Or(err, fmt.Errorf("it has no repo, and is not in %s", home))
	}
	version := entry.Version
	if version == "" && entry.Devel {
		version = ">0.0.0-0"
	}
	answer := b.host.Ask(job.Query{Op: job.OpChart, Root: job.Root{URL: entry.Repo, Revision: version}, Path: entry.Name})
	if err := answer.Failure.Err(); err != nil {
		return nil, err
	}
	return helm.UnpackChart(answer.Data)
}

func (b *build) markGenerated(documents []helm.Document) ([]byte, error) {
	var output bytes.Buffer
	factory := resourceFactory()
	for _, document := range documents {
		nodes, err := factory.RNodesFromBytes([]byte(document.YAML))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", document.File, b.explain(err))
		}
		for _, node := range nodes {
			if b.chartsOwnNamespace() {
				if err := node.PipeE(kyaml.SetAnnotation(konfig.HelmGeneratedAnnotation, "true")); err != nil {
					return nil, fmt.Errorf("%s: %w", document.File, b.explain(err))
				}
			}
			output.WriteString("---\n" + node.MustString())
		}
	}
	return output.Bytes(), nil
}
