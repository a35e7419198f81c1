package fix

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/yamledit"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
)

// Patch is a JSON patch to a live object. It is printed with a test of every value that it replaces or removes.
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

func (p Patch) change(Site) Change {
	change := Change{Object: p.Object, Live: p.Operations}
	holdsData := p.Object.Group == "" && (p.Object.Kind == "Secret" || p.Object.Kind == "ConfigMap")
	removesData := func(o Operation) bool {
		return o.Op == "remove" && (within(o.Path, "/data") || within(o.Path, "/binaryData"))
	}
	if holdsData && slices.ContainsFunc(p.Operations, removesData) {
		change.Warning = "The patch deletes data that Git does not have, and that may exist nowhere else. Copy it first, and look at what reads it."
	}
	return change
}

func (p Patch) snippets(site Site) []result.Snippet {
	// Of a text with several lines, a report shows only those that differ. All do in one that is added.
	showsEqualLines := func(o Operation) bool { return o.Op == "replace" && diff.HasLines(o.Value) }
	if len(p.Operations) == 0 || len(p.Operations) > maxFields || slices.ContainsFunc(p.Operations, showsEqualLines) {
		return nil
	}
	tests, guarded := guards(site.live(p.Object), p.Operations)
	patch := compactJSON(slices.Concat(tests, p.Operations))
	if !guarded || mask.Masked(patch) || len(patch) > maxPaste {
		return nil
	}
	return kubectl(p.Title, "patch", p.Object, "--type=json", "--patch", patch)
}

// Delete deletes a live object.
type Delete struct {
	Title  string
	Object kube.Key
}

func (d Delete) change(Site) Change {
	change := Change{Object: d.Object, Deletes: true}
	if d.Object.Group == "" && d.Object.Kind == "Secret" {
		change.Warning = "A Secret's values may exist nowhere else. Copy them first."
	}
	return change
}

// snippets tests the object in a dry run first, as kubectl delete takes no precondition.
func (d Delete) snippets(site Site) []result.Snippet {
	deletion := kubectl(d.Title, "delete", d.Object)
	if tests := unchanged(site.live(d.Object)); tests != nil {
		check := kubectl("", "patch", d.Object, "--dry-run=server", "--type=json", "--patch", compactJSON(tests))
		deletion[0].Text = check[0].Text + " &&\n" + deletion[0].Text
	}
	return deletion
}

// RemoveAnnotation takes one annotation off a live object or, where that is an Application from Git, off its manifest.
type RemoveAnnotation struct {
	Title  string
	Object kube.Key
	Name   string
}

func (r RemoveAnnotation) change(site Site) Change {
	change, written := Change{Object: r.Object, BeyondModel: true}, site.Template
	if !site.isGenerated() {
		written = kube.LastApplied(site.Application)
	}
	own, _ := kube.KeyOf(site.Application)
	if path := yamledit.Fields("metadata", "annotations", r.Name); site.Owner != nil && own == r.Object && yamledit.Get(written, path) != nil {
		change.Application = []yamledit.Op{{Verb: yamledit.Remove, Path: path}}
	}
	return change
}

func (r RemoveAnnotation) snippets(site Site) []result.Snippet {
	if change := r.change(site); change.Application != nil {
		return site.inApplication("Remove the annotation", change)
	}
	return kubectl(r.Title, "annotate", r.Object, r.Name+"-")
}

// ForgetLastApplied takes fields out of a live object's last-applied annotation, and leaves their values as they are.
type ForgetLastApplied struct {
	Title  string
	Object kube.Key
	Fields []diff.Difference
}

func (f ForgetLastApplied) change(site Site) Change {
	applied := kube.LastApplied(site.live(f.Object))
	if applied == nil || len(f.Fields) > maxFields {
		return Change{BeyondModel: true}
	}
	var shorter any = applied
	for _, field := range slices.Backward(f.Fields) {
		// The annotation's lists are copies of the live ones. A field that it lacks needs no removal.
		if next, err := yamledit.Apply(shorter, yamledit.Op{Verb: yamledit.Remove, Path: pathInCopy(field, applied)}); err == nil {
			shorter = next
		}
	}
	// It came from JSON, so it encodes.
	encoded, _ := json.Marshal(shorter)
	pointer := "/metadata/annotations/" + diff.EscapePointer(kube.LastAppliedAnnotation)
	return Change{Object: f.Object, Live: []Operation{{Op: "replace", Path: pointer, Value: string(encoded)}}}
}

// pathInCopy finds a live field in last-applied, whose lists may have another order.
func pathInCopy(d diff.Difference, applied kube.Content) yamledit.Path {
	path := PathInGit(d.Path)
	for i := range path {
		if path[i].IsItem {
			item := diff.Difference{Path: d.Path[:i+2]}.ValueIn(applied)
			items := kube.List(yamledit.Get(applied, path[:i]))
			path[i] = yamledit.Item(slices.IndexFunc(items, func(other any) bool { return diff.Equal(other, item) }))
		}
	}
	return path
}

// snippets keeps Argo CD the annotation's manager. One that cannot be printed is left to an editor.
func (f ForgetLastApplied) snippets(site Site) []result.Snippet {
	const asArgoCD = "--field-manager=argocd-controller"
	operations, live := f.change(site).Live, site.live(f.Object)
	if operations != nil && !diff.HasLines(kube.LastApplied(live)) {
		test := Operation{Op: "test", Path: operations[0].Path, Value: kube.String(live, "metadata", "annotations", kube.LastAppliedAnnotation)}
		if patch := compactJSON([]Operation{test, operations[0]}); !mask.Masked(patch) && len(patch) <= maxPaste {
			return kubectl(f.Title, "patch", f.Object, asArgoCD, "--type=json", "--patch", patch)
		}
	}
	paths := make([]string, len(f.Fields))
	for i, field := range f.Fields {
		paths[i] = field.Path.String()
	}
	snippets := kubectl(f.Title, "apply edit-last-applied", f.Object, asArgoCD)
	snippets[0].Note = "Delete " + listed(paths) + " in the editor that this opens."
	return snippets
}

func within(pointer, node string) bool { return strings.HasPrefix(pointer+"/", node+"/") }

// valueAt follows a JSON pointer, and gives nil where it leads nowhere.
func valueAt(content kube.Content, pointer string) any {
	return argocd.ValueAt(content, argocd.PointerTokens(pointer))
}
