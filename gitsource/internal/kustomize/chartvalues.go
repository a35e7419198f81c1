package kustomize

import (
	"errors"
	"fmt"
	"slices"

	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/kustomize/kyaml/yaml/merge2"
	"sigs.k8s.io/yaml"

	"github.com/driftaudit/driftaudit/gitsource/internal/helm"
	"github.com/driftaudit/driftaudit/gitsource/internal/job"
)

// chartValues gives Helm what Kustomize would: the values file, by default the chart's own, merged with the inline
// values, and then the additional files.
func (b *build) chartValues(entry chartEntry, chart helm.Chart, dir string) (helm.Values, error) {
	var data []byte
	var err error
	if entry.ValuesFile != "" {
		data, err = b.readValues(entry.ValuesFile, dir)
	} else if i := slices.IndexFunc(chart, func(file helm.File) bool { return file.Name == "values.yaml" }); i >= 0 {
		data = chart[i].Data
	}
	if err == nil && len(entry.ValuesInline) > 0 {
		data, err = mergeInline(entry, data)
	}
	if err != nil {
		return nil, err
	}
	values, err := helm.MergeValues(b.job.ArgoCD, nil, "its values", data)
	for _, name := range entry.AdditionalValuesFiles {
		if err == nil {
			data, err = b.readValues(name, dir)
		}
		if err == nil {
			values, err = helm.MergeValues(b.job.ArgoCD, values, job.Redact(name), data)
		}
	}
	return values, err
}

func (b *build) readValues(name, dir string) ([]byte, error) {
	if isDownload(name) {
		return job.Download(b.host, name)
	}
	file, err := within(dir, name)
	if err != nil {
		return nil, err
	}
	return b.read(file)
}

func mergeInline(entry chartEntry, file []byte) ([]byte, error) {
	if !slices.Contains([]string{"", "override", "merge", "replace"}, entry.ValuesMerge) {
		return nil, fmt.Errorf("valuesMerge is %q, not merge, override or replace", entry.ValuesMerge)
	}
	if entry.ValuesMerge == "replace" || len(file) == 0 {
		return yaml.Marshal(entry.ValuesInline)
	}
	loser, err := kyaml.Parse(string(file))
	if err != nil {
		return nil, fmt.Errorf("its values file: %w", err)
	}
	winner, err := kyaml.FromMap(entry.ValuesInline)
	if err != nil {
		return nil, fmt.Errorf("valuesInline: %w", err)
	}
	if entry.ValuesMerge == "merge" {
		winner, loser = loser, winner
	}
	merged, err := merge2.Merge(winner, loser.Copy(), kyaml.MergeOptions{})
	var values helm.Values
	if err == nil {
		values, err = merged.Map()
	}
	if err != nil {
		return nil, errors.New("valuesInline cannot be merged with its values file: their shapes differ")
	}
	return yaml.Marshal(values)
}
