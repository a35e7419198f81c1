// Package helm renders charts as `helm template` does, by the rules of Helm 3 or Helm 4.
package helm

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/driftaudit/driftaudit/gitsource/internal/job"
	"github.com/driftaudit/driftaudit/gitsource/internal/manifest"
	"github.com/driftaudit/driftaudit/gitsource/spec"
	"github.com/driftaudit/driftaudit/internal/argoversion"
)

// Render renders an Application's Helm source.
func Render(work job.Job, host job.Host) (job.Result, error) {
	options := *cmp.Or(work.Source.Helm, &spec.Helm{})
	release := Release{
		Job:            work,
		Name:           cmp.Or(options.ReleaseName, work.Name),
		Namespace:      cmp.Or(options.Namespace, work.Namespace),
		SkipCRDs:       options.SkipCrds,
		SkipTests:      options.SkipTests,
		SkipSchema:     options.SkipSchemaValidation,
		NameIsTemplate: !argoversion.ReleaseNameIsLiteral.SurelyIn(work.ArgoCD),
	}
	var err error
	if release.KubeVersion, release.APIVersions, err = work.Cluster(options.KubeVersion, options.APIVersions); err != nil {
		return job.Result{}, err
	}
	if release.Values, err = (valueReader{job: work, host: host, options: options}).read(); err != nil {
		return job.Result{}, err
	}
	files := job.Files{Host: host}
	if release.Chart, err = ReadChart(files, work.Dir()); err != nil {
		return job.Result{}, err
	}
	release.BuildDependencies = dependencyBuilder{files: files, dir: work.Dir(), passCredentials: options.PassCredentials}.build
	output, err := release.Template()
	if err != nil {
		return job.Result{}, err
	}
	result := job.Result{Renderer: dialectOf(work.ArgoCD).name(), ReadClock: output.ReadClock, RanTemplates: true}
	for _, document := range output.Documents {
		// Helm starts a template's name with the chart's; its folder is of more use to a reader.
		_, file, _ := strings.Cut(document.File, "/")
		file = path.Join(work.Dir(), file)
		manifests, err := manifest.FromYAML([]byte(document.YAML), file)
		if err != nil {
			return job.Result{}, fmt.Errorf("%s: %w", file, err)
		}
		result.Manifests = append(result.Manifests, manifests...)
	}
	return result, nil
}
