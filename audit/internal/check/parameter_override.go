package check

import (
	"bytes"
	"fmt"
	"iter"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

var parameterOverride = &Check{
	ID: "parameter-override", Category: result.SilentDrift,
	Title:    "An override that is in no repository",
	Meaning:  "A Helm or Kustomize override was put on the Application through Argo CD's web page or command line. It beats the values in Git, and Argo CD stays Synced.",
	Evidence: "argocd-server owns the override in the Application's managedFields, and the Application's last-applied lacks it.",
	Remedy:   "Move the override to Git, and unset it.",

	inspect: func(app *facts.Application, _ []Finding) []Finding {
		if encoded := app.Object.JSON(); !bytes.Contains(encoded, []byte(`"manager":"argocd-server"`)) && !bytes.Contains(encoded, []byte(`"manager":"argocd"`)) {
			return nil
		}
		finding := Finding{
			Severity: result.Medium, Resource: Named(app.Object.Key()),
			Why:   "Argo CD renders with the override, so the cluster equals its render and it says Synced. A change to the same value in Git has no effect.",
			Cause: "Overrides set through Argo CD's web page or command line",
			Fix: fix.Fix{
				Text:    "Put the value in Git, in the values file, the kustomization or .argocd-source.yaml. Then remove the override. The live value stays until the sync after that.",
				Warning: "Removing the override first deploys Git's value.",
			},
		}
		var names []string
		var overrides []diff.Difference
		for d, manager := range overridesOf(app.Object) {
			name := d.Path.String()[strings.Index(d.Path.String(), ".")+1:]
			names, overrides, finding.Writer = append(names, name), append(overrides, d), manager.Name
			finding.Fields = append(finding.Fields, fieldOf(d, []diff.Manager{manager}, nil))
			if picksAnImage(name) {
				finding.Severity = result.High
			}
		}
		if len(names) == 0 {
			return nil
		}
		finding.Summary = fmt.Sprintf("The Application overrides %s, set through %s and in no repository.", enumerate(names, 5), finding.Writer)
		finding.Fix.Edits = []fix.Edit{removeOverride(app, overrides)}
		finding.Attribution = app.Who(app.Object.Key(), app.Object.Content(), overrides)
		return []Finding{finding}
	},
}

// isOverrideOfChild is true for a parent's difference that its child reports, so that one edit is one finding.
func isOverrideOfChild(d *facts.Difference) bool {
	if !d.Resource.App.IsAudited(d.Resource.Key) || !d.Path.Under("spec", "source") || d.Live() == nil {
		return false
	}
	for override := range overridesOf(d.Resource.Live) {
		ours, theirs := d.Path.LivePointer(), override.Path.LivePointer()
		if argocd.Within(ours, theirs) || argocd.Within(theirs, ours) {
			return true
		}
	}
	return false
}

// picksAnImage goes by whole words, as "stage" is no tag, and by the last one, as image.pullPolicy is no image.
func picksAnImage(name string) bool {
	words := wordsOf(name)
	if slices.Contains(words, "images") {
		return true
	}
	namesImage := slices.Contains(words, "image")
	switch words[len(words)-1] {
	case "image", "tag":
		return true
	case "repository", "repo", "registry", "name", "digest", "sha", "version", "ref", "override":
		return namesImage || slices.Contains(words, "tag")
	}
	return false
}

var overrideFields = map[string][]string{
	"helm":      {"parameters", "fileParameters", "values", "valuesObject"},
	"kustomize": {"images", "replicas", "namePrefix", "nameSuffix", "namespace", "commonLabels", "commonAnnotations", "patches"},
}

// overridesOf yields the overrides that argocd-server wrote, as differences from the Application without them.
func overridesOf(object *kube.Object) iter.Seq2[diff.Difference, diff.Manager] {
	application := object.Content()
	declared := kube.Content{"spec": runtime.DeepCopyJSONValue(application["spec"])}
	for _, source := range append(kube.List(declared, "spec", "sources"), kube.Get(declared, "spec", "source")) {
		for tool, fields := range overrideFields {
			for _, field := range fields {
				delete(kube.Map(source, tool), field)
			}
		}
	}
	applied, managers := kube.LastApplied(application), diff.Managers(application)
	return func(yield func(diff.Difference, diff.Manager) bool) {
		for _, d := range diff.Compare(declared, kube.Content{"spec": application["spec"]}, nil) {
			// One edit makes argocd-server the owner of the whole list. What generates the Application knows better.
			if d.Path.Under("spec", "sources") && (object.Owned || facts.AppliedByArgoCD(object)) {
				continue
			}
			writer := slices.IndexFunc(managers, func(m diff.Manager) bool {
				return (m.Name == "argocd-server" || m.Name == "argocd") && m.Owns(d.Path)
			})
			isOverride := writer >= 0 && d.Nature == diff.RealChange && !d.LiveAgreesWith(applied)
			if isOverride && !yield(d, managers[writer]) {
				return
			}
		}
	}
}
