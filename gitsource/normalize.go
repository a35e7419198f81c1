package gitsource

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/gitsource/spec"
	"github.com/driftaudit/driftaudit/internal/argoversion"
)

// argoCD gives the version whose behaviour counts. What is no version, such as "latest", behaves as the newest.
func (r Request) argoCD() argoversion.Version {
	version, _ := argoversion.Parse(strings.TrimSpace(r.ArgoCDVersion))
	return version
}

// normalized takes out of the sources what Argo CD disregards.
func (r Request) normalized() Request {
	r.Sources = slices.Clone(r.Sources)
	for i := range r.Sources {
		source := &r.Sources[i]
		if source.Chart != "" && strings.HasPrefix(source.RepoURL, "oci://") && argoversion.OCISources.In(r.argoCD()) {
			source.Chart, source.Path = "", cmp.Or(source.Path, ".")
		}
		if isEmpty(source.Helm) && !r.emptyBlockCounts(i, "Helm") {
			source.Helm = nil
		}
		if isEmpty(withoutModifiers(source.Kustomize)) && !r.emptyBlockCounts(i, "Kustomize") {
			source.Kustomize = nil
		}
		if isEmpty(source.Directory) && !r.emptyBlockCounts(i, "Directory") {
			source.Directory = nil
		}
	}
	return r
}

// emptyBlockCounts reports whether a tool's block with nothing in it chooses that tool. Argo CD's own answer comes first.
func (r Request) emptyBlockCounts(index int, tool string) bool {
	if reported := at(r.SourceTypes, index); reported != "" {
		return reported == tool
	}
	return len(r.Sources) > 1 && !argoversion.EmptyBlocksDroppedInSources.In(r.argoCD())
}

func isEmpty[T spec.Helm | spec.Kustomize | spec.Directory](block *T) bool {
	text, _ := json.Marshal(block)
	return string(text) == "{}" || string(text) == `{"jsonnet":{}}`
}

// withoutModifiers leaves out the switches that only modify other fields, and by themselves make no block.
func withoutModifiers(block *spec.Kustomize) *spec.Kustomize {
	if block == nil {
		return nil
	}
	bare := *block
	bare.ForceCommonLabels, bare.LabelWithoutSelector, bare.LabelIncludeTemplates = false, false, false
	bare.ForceCommonAnnotations, bare.CommonAnnotationsEnvsubst = false, false
	return &bare
}

// rendersNothing reports whether a source is there only for its ref.
func (r Request) rendersNothing(source spec.Source) bool {
	namesNothing := source.Chart == "" && source.Path == ""
	return namesNothing && (len(r.Sources) > 1 || source.Ref != "")
}
