// Package trace finds where in an Application's sources an object or a field is written, and rewrites it there.
// Where the text leaves doubt, it changes a value and renders again. It does its I/O through Sources.
package trace

import (
	"math"
	"path"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/yamledit"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/gitsource"
	"github.com/driftaudit/driftaudit/gitsource/spec"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
)

// Sources is what one Application is rendered from.
type Sources struct {
	Specs  []spec.Source
	Render *facts.Render
	// Read gives one of the Render's files.
	Read func(from facts.Files, path string) ([]byte, error)
	// RenderAgain renders with other sources, or with some files changed.
	RenderAgain func([]spec.Source, []gitsource.Edit) ([]argocd.Manifest, error)
}

// Tracer reads each file once. It is not safe for concurrent use.
type Tracer struct {
	Sources
	files []*file
	// overrides holds the Specs as if they were a file, so that their values are found in the same way.
	overrides *file
	// rendersLeft is what the present question may still cost.
	rendersLeft int
	// rendersInAll is what all further ones may.
	rendersInAll int
}

// maxRenders bounds the renders that are spent on one object.
const maxRenders = 8

// New reads nothing yet.
func New(sources Sources) *Tracer {
	t := &Tracer{Sources: sources, rendersInAll: math.MaxInt}
	for _, from := range sources.Render.Files {
		for _, name := range from.Paths {
			t.files = append(t.files, &file{from: from, path: name})
		}
	}
	return t
}

// Limit bounds the renders that are spent from now on. What they would have settled is then placed by the text alone.
func (t *Tracer) Limit(renders int) { t.rendersInAll = renders }

// object is a rendered object, and what is known of its origin.
type object struct {
	manifest argocd.Manifest
	content  kube.Content
	// source indexes the Specs.
	source int
	// own is the document that defines it, and is nil where none could be read. patches may change it.
	own     *document
	patches []*document
	// place is where it is defined.
	place result.Place
	// overlay is the Application's own kustomization, or nil.
	overlay *document
}

// Places finds an object and some of its nodes. It gives nil where the object's origin is unknown.
func (t *Tracer) Places(key kube.Key, paths []yamledit.Path) *facts.ObjectPlaces {
	o := t.objectOf(key)
	if o == nil {
		return nil
	}
	places := &facts.ObjectPlaces{Key: key, Place: o.place, Fields: map[string]facts.FieldPlace{}}
	if o.overlay != nil {
		places.Overlay = new(spot{document: o.overlay}.place())
	}
	if o.own != nil && !o.own.Address.Template {
		places.Name, places.Namespace = o.own.key.Name, o.own.key.Namespace
	}
	for _, path := range paths {
		_, depth := yamledit.Reach(o.content, path)
		if _, known := places.Fields[path[:depth].String()]; known || depth == 0 {
			continue
		}
		if found := t.find(o, path[:depth]); found != nil {
			place := facts.FieldPlace{Place: found.place()}
			if found.kind == result.InValues && found.verbatim {
				place.Values = found.path
			}
			places.Fields[path[:depth].String()] = place
		}
	}
	return places
}

// ManifestOf finds an object in a render, where its namespace may be left out. Of two, the last counts.
func ManifestOf(manifests []argocd.Manifest, key kube.Key) (found argocd.Manifest, has bool) {
	for _, manifest := range manifests {
		written := manifest.Object.Key()
		if written.Namespace == "" || key.Namespace == "" {
			written.Namespace = key.Namespace
		}
		if written == key {
			found, has = manifest, true
		}
	}
	return found, has
}

func (t *Tracer) objectOf(key kube.Key) *object {
	manifest, has := ManifestOf(t.Render.Manifests, key)
	if !has {
		return nil
	}
	t.rendersLeft = maxRenders
	o := &object{manifest: manifest, content: manifest.Object.Content()}
	if manifest.File == "" {
		return t.inKustomization(o)
	}
	if at := slices.IndexFunc(t.files, func(f *file) bool { return f.path == manifest.File }); at >= 0 {
		return t.inFile(o, t.files[at])
	}
	return t.inChart(o)
}

func (t *Tracer) renderedBy(source int, tool string) bool {
	return source < len(t.Render.Sources) && strings.HasPrefix(t.Render.Sources[source].Renderer, tool)
}

// inFile is for a plain manifest, a Jsonnet file or the template of a chart in Git.
func (t *Tracer) inFile(o *object, f *file) *object {
	o.source, o.place = f.from.Source, f.place(result.InManifest)
	if path.Ext(f.path) == ".jsonnet" || t.isTemplate(f) {
		o.place.Kind = result.InTemplate
	}
	key := o.manifest.Object.Key()
	for _, d := range t.documentsOf(f) {
		if d.key.Kind == key.Kind && yamledit.Fits(d.key.Name, key.Name) && yamledit.Fits(d.key.Namespace, key.Namespace) {
			o.own, o.place = d, spot{document: d, path: d.root}.place()
		}
	}
	return o
}

// inChart is for a template that is in no Git repository.
func (t *Tracer) inChart(o *object) *object {
	var charts []int
	for i := range t.Specs {
		if t.renderedBy(i, "Helm") {
			charts = append(charts, i)
		}
	}
	if len(charts) == 0 {
		return nil
	}
	o.source, o.place = charts[0], result.Place{Kind: result.InTemplate, File: o.manifest.File}
	if source := t.Specs[o.source]; len(charts) == 1 && source.Chart != "" {
		o.place.RepoURL, o.place.Chart, o.place.Revision = mask.Text(source.RepoURL), source.Chart, t.Render.Sources[o.source].Revision
	}
	return o
}
