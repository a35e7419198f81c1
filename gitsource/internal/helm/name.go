package helm

import (
	"fmt"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/driftaudit/driftaudit/gitsource/internal/job"
)

// name gives the release's name. Where Helm gets it as --name-template, it is a template with no data.
func (r Release) name(clock *clock) (string, error) {
	name := r.Name
	if r.NameIsTemplate && strings.Contains(name, "{{") {
		outside := func(string) (string, error) {
			return "", job.Unavailable("it depends on the surroundings of Argo CD's repo-server")
		}
		confined := template.FuncMap{"env": outside, "expandenv": outside, "getHostByName": outside}
		parsed, err := template.New("name").Funcs(sprig.TxtFuncMap()).Funcs(clock.functions()).Funcs(confined).Parse(name)
		var expanded strings.Builder
		if err == nil {
			err = parsed.Execute(&expanded, nil)
		}
		if err != nil {
			return "", fmt.Errorf("the release name: %w", err)
		}
		name = expanded.String()
	}
	if chartutil.ValidateReleaseName(name) != nil {
		return "", fmt.Errorf("the release name %q is not valid: Helm takes a DNS name of at most 53 characters", r.Name)
	}
	return name, nil
}
