package trace

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/yamledit"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// maxFileSize is the most that is parsed of one file. An object in a larger one is placed without a line.
const maxFileSize = 8 << 20

type file struct {
	from facts.Files
	path string

	loaded    bool
	text      []byte
	documents []*document
}

func (f *file) place(kind result.PlaceKind) result.Place {
	return result.Place{Kind: kind, RepoURL: f.from.RepoURL, Revision: f.from.Revision, File: f.path}
}

// document is a manifest, a patch, a kustomization or values.
type document struct {
	*yamledit.Document
	file *file
	kind result.PlaceKind
	// root leads to the object, where that is an item of a List.
	root yamledit.Path
	// key has no kind where the document is no manifest.
	key kube.Key
}

// spot is a node of a document.
type spot struct {
	*document
	path yamledit.Path
	// verbatim says that what is written there is rendered as it is.
	verbatim bool
}

func (s spot) place() result.Place {
	place := s.file.place(s.kind)
	switch s.kind {
	case result.InValues, result.InKustomization:
		place.Line, place.Key = s.Line(s.path), s.path.String()
	case result.InApplication:
		place.Key = s.override()
	default:
		place.Line = s.Line(s.path)
	}
	return place
}

// override names a node of the Application's sources as its user knows it.
func (s spot) override() string {
	// Each path starts with the source's place in the list, the tool and the option.
	const option = 2
	if s.Address.Embedded != nil {
		return s.Address.Embedded[1:].Then(s.path...).String()
	}
	if len(s.path) > option+1 && s.path[option].Name == "parameters" {
		return "helm.parameters[" + kube.String(yamledit.Get(s.Content, s.path[:option+2]), "name") + "]"
	}
	return s.path[1:].String()
}

func (t *Tracer) isTemplate(f *file) bool {
	return t.renderedBy(f.from.Source, "Helm") && strings.Contains("/"+f.path, "/templates/")
}

// isKustomization goes by the name, as the kind is optional.
func isKustomization(name string) bool {
	return slices.Contains([]string{"kustomization.yaml", "kustomization.yml", "Kustomization"}, path.Base(name))
}

func (t *Tracer) kindOf(f *file) result.PlaceKind {
	switch {
	case t.isTemplate(f):
		return result.InTemplate
	case strings.HasPrefix(path.Base(f.path), ".argocd-source"):
		return result.InValues
	case t.renderedBy(f.from.Source, "Kustomize") && isKustomization(f.path):
		return result.InKustomization
	case t.renderedBy(f.from.Source, "Helm") && !strings.Contains("/"+f.path, "/crds/"):
		return result.InValues
	}
	return result.InManifest
}

// documentsOf gives none for a file that cannot be read or parsed.
func (t *Tracer) documentsOf(f *file) []*document {
	isData := slices.Contains([]string{".yaml", ".yml", ".json", ""}, path.Ext(f.path)) && path.Base(f.path) != "Chart.yaml"
	if f.loaded || !isData {
		return f.documents
	}
	f.loaded = true
	if text, err := t.Read(f.from, f.path); err == nil && len(text) <= maxFileSize {
		f.parse(text, t.kindOf(f))
	}
	return f.documents
}

func (f *file) parse(text []byte, kind result.PlaceKind) {
	read := yamledit.Parse
	if kind == result.InTemplate {
		read = yamledit.ParseTemplate
	}
	f.text = text
	documents, _ := read(text)
	for _, parsed := range documents {
		f.add(parsed, kind, nil)
		for i := range kube.List(parsed.Content, "items") {
			f.add(parsed, kind, yamledit.Fields("items").Then(yamledit.Item(i)))
		}
		if kind == result.InKustomization || kind == result.InApplication {
			f.addEmbedded(parsed, kind)
		}
	}
}

func (f *file) add(parsed *yamledit.Document, kind result.PlaceKind, root yamledit.Path) {
	key, _ := kube.KeyOf(kube.Map(yamledit.Get(parsed.Content, root)))
	if kind == result.InManifest && key.Kind == "" {
		// Kustomize reads such a file for a chart, or as a JSON patch.
		if kind = result.InValues; kube.List(parsed.Content) != nil {
			kind = result.InPatch
		}
	}
	f.documents = append(f.documents, &document{Document: parsed, file: f, kind: kind, root: root, key: key})
}

// addEmbedded adds inline patches and inline values.
func (f *file) addEmbedded(parsed *yamledit.Document, kind result.PlaceKind) {
	if kind == result.InKustomization {
		kind = result.InPatch
	}
	for path, node := range parsed.Nodes() {
		isYAML := slices.Contains([]string{"patch", "values"}, path[len(path)-1].Name) || path[0].Name == "patchesStrategicMerge"
		if isYAML && kube.String(node) != "" {
			if embedded, err := parsed.Embedded(path.Then()); err == nil {
				f.add(embedded, kind, nil)
			}
		}
	}
}

// overridesOf gives the Application's sources as documents.
func (t *Tracer) overridesOf() []*document {
	if t.overrides == nil {
		t.overrides = &file{}
		// They came from JSON.
		encoded, _ := json.Marshal(t.Specs)
		text, _ := yaml.JSONToYAML(encoded)
		t.overrides.parse(text, result.InApplication)
	}
	return t.overrides.documents
}

// documentsIn gives those of one source, in the order of reading.
func (t *Tracer) documentsIn(source int, wanted func(*file) bool) []*document {
	var documents []*document
	for _, f := range t.files {
		if f.from.Source == source && wanted(f) {
			documents = append(documents, t.documentsOf(f)...)
		}
	}
	return documents
}
