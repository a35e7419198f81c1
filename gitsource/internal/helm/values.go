package helm

import (
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"
	"sigs.k8s.io/yaml"

	"github.com/driftaudit/driftaudit/gitsource/internal/job"
	"github.com/driftaudit/driftaudit/gitsource/spec"
	"github.com/driftaudit/driftaudit/internal/argoversion"
)

// MergeValues lays a values file over base.
func MergeValues(argoCD argoversion.Version, base Values, name string, data []byte) (Values, error) {
	values, err := dialectOf(argoCD).parseValues(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return loader.MergeMaps(base, values), nil
}

// valueReader gathers a source's values in Argo CD's order of precedence.
type valueReader struct {
	job     job.Job
	host    job.Host
	options spec.Helm
}

func (r valueReader) read() (Values, error) {
	files, err := r.valueFiles()
	if err != nil {
		return nil, err
	}
	values := Values{}
	for _, file := range files {
		data, err := r.content(file)
		if err != nil {
			return nil, fmt.Errorf("reading a values file: %w", err)
		}
		if values, err = MergeValues(r.job.ArgoCD, values, file.String(), data); err != nil {
			return nil, err
		}
	}
	inline, err := r.inline()
	if err == nil {
		values, err = MergeValues(r.job.ArgoCD, values, "the Application's values", inline)
	}
	if err == nil {
		err = r.setParameters(values, false, strvals.ParseInto)
	}
	if err == nil {
		err = r.setParameters(values, true, strvals.ParseIntoString)
	}
	if err == nil {
		err = r.setFiles(values)
	}
	return values, err
}

func (r valueReader) inline() ([]byte, error) {
	if object := r.options.ValuesObject; len(object) > 0 && string(object) != "null" {
		return yaml.JSONToYAML(object)
	}
	return []byte(r.options.Values), nil
}

func (r valueReader) setParameters(values Values, forceString bool, set func(string, Values) error) error {
	for i, parameter := range r.options.Parameters {
		repeated := slices.ContainsFunc(r.options.Parameters[i+1:], func(later spec.HelmParameter) bool {
			return later.Name == parameter.Name && later.ForceString == forceString
		})
		if parameter.ForceString != forceString || repeated {
			continue
		}
		// Helm's own message quotes the value.
		if set(parameter.Name+"="+escapeCommas(r.job.Expand(r.host, parameter.Value)), values) != nil {
			return fmt.Errorf("the parameter %q cannot be set: it is malformed, or its path does not fit the values", parameter.Name)
		}
	}
	return nil
}

func (r valueReader) setFiles(values Values) error {
	for _, parameter := range r.options.FileParameters {
		file, err := r.locate(parameter.Path)
		var data []byte
		if err == nil {
			data, err = r.content(file)
		}
		if err == nil {
			err = strvals.ParseIntoFile(parameter.Name+"=file", values, func([]rune) (any, error) { return string(data), nil })
		}
		if err != nil {
			return fmt.Errorf("the file parameter %q: %w", parameter.Name, err)
		}
	}
	return nil
}

// escapeCommas keeps a comma from starting another parameter, unless the value is a list in braces.
func escapeCommas(value string) string {
	if strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") {
		return value
	}
	return strings.NewReplacer(`\,`, `\,`, `,`, `\,`).Replace(value)
}
