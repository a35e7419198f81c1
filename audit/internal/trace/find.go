package trace

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/yamledit"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/gitsource"
	"github.com/driftaudit/driftaudit/gitsource/spec"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
)

// maxSuspects bounds the renders that are spent on one field.
const maxSuspects = 4

// find gives where a node of a rendered object is written, or nil.
func (t *Tracer) find(o *object, path yamledit.Path) *spot {
	value := yamledit.Get(o.content, path)
	written, sure := o.written(path, value)
	isPlain := o.overlay == nil && o.place.Kind == result.InManifest
	if isPlain || (sure && o.overlay == nil) || mask.Masked(fmt.Sprint(value)) {
		return first(written)
	}
	suspects := t.suspects(o, path, value)
	if sure && len(suspects) == 0 {
		return first(written)
	}
	for _, candidate := range written {
		if isScalar(value) && diff.Equal(yamledit.Get(candidate.Content, candidate.path), value) {
			suspects = append(suspects, candidate)
		}
	}
	for _, suspect := range suspects {
		if t.changes(o, path, suspect) {
			return &suspect
		}
	}
	return first(written)
}

func first(spots []spot) *spot {
	if len(spots) == 0 {
		return nil
	}
	return &spots[0]
}

func isScalar(value any) bool {
	return value != nil && kube.Map(value) == nil && kube.List(value) == nil
}

// written gives the object's patches that have a node, the last first, and then its manifest. sure says that one alone
// has the value, and names the object.
func (o *object) written(path yamledit.Path, value any) (spots []spot, sure bool) {
	var equal, others []spot
	documents := slices.Clone(o.patches)
	if o.own != nil {
		documents = slices.Insert(documents, 0, o.own)
	}
	for _, d := range slices.Backward(documents) {
		at := spot{document: d, path: d.pathTo(path), verbatim: true}
		node, depth := yamledit.Reach(d.Content, at.path)
		switch has := depth == len(at.path); {
		case has && diff.Equal(node, value) && (isScalar(value) || d == o.own || o.isAbout(d)):
			equal = append(equal, at)
		case d == o.own || (has && o.isAbout(d)):
			others = append(others, at)
		}
	}
	return append(equal, others...), len(equal) == 1 && (equal[0].document == o.own || o.isAbout(equal[0].document))
}

// pathTo follows a Secret's keys into stringData, which rendering folds into data.
func (d *document) pathTo(path yamledit.Path) yamledit.Path {
	plain := d.root.Then(yamledit.Step{Name: "stringData"}).Then(path[min(1, len(path)):]...)
	if d.key.Kind == "Secret" && len(path) > 0 && path[0].Name == "data" && yamledit.Get(d.Content, plain) != nil {
		return plain
	}
	return d.root.Then(path...)
}

// settings are the documents whose values reach an object by another path than their own, the strongest first.
func (t *Tracer) settings(o *object) []*document {
	documents := t.documentsIn(o.source, func(f *file) bool { return o.overlay != nil || t.kindOf(f) == result.InValues })
	documents = slices.DeleteFunc(documents, func(d *document) bool {
		return d.kind == result.InManifest || (d.kind == result.InPatch && d.key.Kind != "")
	})
	if o.overlay == nil {
		slices.Reverse(documents)
		slices.SortStableFunc(documents, func(a, b *document) int { return a.weakness() - b.weakness() })
	}
	return slices.Concat(t.overridesOf(), documents)
}

// weakness puts a chart's defaults after the files that an Application names.
func (d *document) weakness() int {
	if strings.HasSuffix("/"+d.file.path, "/values.yaml") {
		return 1
	}
	return 0
}

// suspects are the settings that have the value, or a part of it, the likeliest first.
func (t *Tracer) suspects(o *object, path yamledit.Path, value any) []spot {
	type ranked struct {
		spot
		rank int
	}
	var found []ranked
	for _, d := range t.settings(o) {
		for at, node := range d.Nodes() {
			if rank := resemblance(node, value); rank > 0 && d.canSet(at) {
				found = append(found, ranked{spot{document: d, path: at.Then(), verbatim: diff.Equal(node, value)}, rank + kinship(at, path)})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b ranked) int { return cmp.Compare(b.rank, a.rank) })
	suspects := make([]spot, min(len(found), maxSuspects))
	for i := range suspects {
		suspects[i] = found[i].spot
	}
	return suspects
}

// canSet leaves out what only says which files to read, or which objects to change.
func (d *document) canSet(at yamledit.Path) bool {
	selects := func(s yamledit.Step) bool {
		return slices.Contains([]string{"resources", "components", "target", "path", "op", "name", "valueFiles", "kind", "apiVersion"}, s.Name)
	}
	switch {
	case d.kind == result.InValues || (d.kind == result.InApplication && d.Address.Embedded != nil):
		return true
	case d.kind == result.InApplication:
		return len(at) > 2 && (at[2].Name == "valuesObject" || !slices.ContainsFunc(at, selects))
	case d.kind == result.InPatch:
		return len(at) > 1 && at[1].Name == "value"
	}
	return !slices.ContainsFunc(at, selects)
}

// resemblance is 2 for the same value, 1 for a part of a text such as an image's tag, and else 0.
func resemblance(written, rendered any) int {
	switch {
	case diff.Equal(written, rendered):
		return 2
	case !isScalar(written) || !isScalar(rendered):
		return 0
	}
	part, whole := fmt.Sprint(written), fmt.Sprint(rendered)
	switch {
	case part == whole:
		return 2
	case len(part) > 1 && kube.String(rendered) != "" && (strings.Contains(whole, part) || strings.HasSuffix(part, "="+whole)):
		return 1
	}
	return 0
}

// kinship says how much two paths' last names have in common, as replicaCount and replicas do.
func kinship(written, rendered yamledit.Path) int {
	a, b := strings.ToLower(written[len(written)-1].Name), strings.ToLower(rendered[len(rendered)-1].Name)
	switch {
	case a == "" || b == "":
		return 0
	case a == b || (a == "tag" && b == "image"):
		return 2
	case strings.Contains(a, strings.TrimSuffix(b, "s")) || strings.Contains(b, a):
		return 1
	}
	return 0
}

// changes reports whether another value at a suspect gives the rendered node another value.
func (t *Tracer) changes(o *object, path yamledit.Path, suspect spot) bool {
	if min(t.rendersLeft, t.rendersInAll) <= 0 {
		return false
	}
	probe := otherThan(yamledit.Get(suspect.Content, suspect.path))
	text, err := suspect.Edit(yamledit.Op{Path: suspect.path, Value: probe})
	if err != nil {
		return false
	}
	specs, edits := t.Specs, []gitsource.Edit{{RepoURL: suspect.file.from.RepoURL, Path: suspect.file.path, Content: text}}
	if suspect.file == t.overrides {
		if specs, edits = []spec.Source{}, nil; yaml.Unmarshal(text, &specs) != nil {
			return false
		}
	}
	t.rendersLeft--
	t.rendersInAll--
	manifests, _ := t.RenderAgain(specs, edits)
	after, rendered := ManifestOf(manifests, o.manifest.Object.Key())
	if !rendered {
		return false
	}
	node := yamledit.Get(after.Object.Content(), path)
	// A random value differs anyway, so a text must also show the probe.
	showsProbe := !isScalar(probe) || node == nil || resemblance(probe, node) > 0 || kube.String(node) == "" || len(kube.String(node)) == 1
	return showsProbe && !diff.Equal(node, yamledit.Get(o.content, path))
}

// otherThan keeps the type, so that a chart's schema and templates still take the value.
func otherThan(value any) any {
	switch value := value.(type) {
	case bool:
		return !value
	case int64:
		return value + 1
	case float64:
		return value + 1
	case string:
		if truth, err := strconv.ParseBool(value); err == nil && len(value) > 1 {
			return strconv.FormatBool(!truth)
		}
		return value + "0"
	case []any:
		if len(value) > 0 {
			return append(slices.Clone(value), value[0])
		}
		return []any{"probe"}
	}
	// Only a key is added, which cannot fail.
	probe, _ := yamledit.Apply(value, yamledit.Op{Path: yamledit.Fields("probe"), Value: "probe"})
	return probe
}
