package fix

import (
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
)

// Patch is a JSON patch to a live object.
type Patch struct {
	Title      string
	Object     kube.Key
	Operations []Operation
}

// Operation is one step of a JSON patch.
type Operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value,omitempty"`
}

func (p Patch) snippets() []result.Snippet {
	patch := compactJSON(p.Operations)
	// Of a text with several lines, a report shows only those that differ. All do in one that is added.
	showsEqualLines := slices.ContainsFunc(p.Operations, func(o Operation) bool { return o.Op != "add" && diff.HasLines(o.Value) })
	if mask.Masked(patch) || len(patch) > maxPaste || showsEqualLines {
		return nil
	}
	return kubectl(p.Title, "patch", p.Object, "--type=json", "--patch", patch)
}

// Delete deletes a live object.
type Delete struct {
	Title  string
	Object kube.Key
}

func (d Delete) snippets() []result.Snippet { return kubectl(d.Title, "delete", d.Object) }

// RemoveAnnotation takes one annotation off a live object.
type RemoveAnnotation struct {
	Title  string
	Object kube.Key
	Name   string
}

func (r RemoveAnnotation) snippets() []result.Snippet {
	return kubectl(r.Title, "annotate", r.Object, r.Name+"-")
}

// ForgetLastApplied takes fields out of a live object's last-applied annotation, and leaves their values as they are.
type ForgetLastApplied struct {
	Title  string
	Object kube.Key
	Fields []diff.Difference
}

func (f ForgetLastApplied) snippets() []result.Snippet {
	return kubectl(f.Title, "apply edit-last-applied", f.Object, "--field-manager=argocd-controller")
}
