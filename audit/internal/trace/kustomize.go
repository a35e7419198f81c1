package trace

import (
	"path"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/yamledit"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

func anyFile(*file) bool { return true }

// inKustomization finds an object's manifest and patches by kind and name, as Kustomize does not say where it read it.
func (t *Tracer) inKustomization(o *object) *object {
	var fallback *object
	for source := range t.Specs {
		if !t.renderedBy(source, "Kustomize") {
			continue
		}
		found, documents := *o, t.documentsIn(source, anyFile)
		top := slices.IndexFunc(documents, func(d *document) bool { return d.kind == result.InKustomization })
		if top < 0 {
			continue
		}
		markPatches(documents)
		found.source, found.overlay = source, documents[top]
		if found.findAmong(documents); found.place.File != "" {
			return &found
		}
		if fallback == nil {
			found.place, fallback = spot{document: found.overlay}.place(), &found
		}
	}
	return fallback
}

// markPatches tells patch files from resources, by the kustomizations that list them.
func markPatches(documents []*document) {
	patches := map[string]bool{}
	for _, d := range documents {
		if d.kind != result.InKustomization {
			continue
		}
		for _, list := range []string{"patches", "patchesJson6902", "patchesStrategicMerge"} {
			for _, entry := range kube.List(d.Content, list) {
				patches[path.Join(path.Dir(d.file.path), kube.String(entry)+kube.String(entry, "path"))] = true
			}
		}
	}
	for _, d := range documents {
		if d.kind == result.InManifest && patches[d.file.path] {
			d.kind = result.InPatch
		}
	}
}

func (o *object) findAmong(documents []*document) {
	key, best := o.manifest.Object.Key(), 0
	for _, d := range documents {
		switch {
		case d.key.Kind != key.Kind || d.kind == result.InKustomization:
		case d.kind == result.InPatch:
			o.patches = append(o.patches, d)
		case likeness(d.key, key) > best:
			o.own, best = d, likeness(d.key, key)
		}
	}
	if o.own != nil {
		o.place = spot{document: o.own, path: o.own.root}.place()
		return
	}
	generators := strings.ToLower(key.Kind[:1]) + key.Kind[1:] + "Generator"
	for _, d := range documents {
		for i, generator := range kube.List(d.Content, generators) {
			if alike := likeness(kube.Key{Name: kube.String(generator, "name")}, key); alike > best {
				o.place, best = spot{document: d, path: yamledit.Fields(generators).Then(yamledit.Item(i))}.place(), alike
			}
		}
	}
}

// likeness is 0 where no prefix and suffix make the written name the rendered one, and else grows with what they share.
func likeness(written, rendered kube.Key) int {
	switch {
	case written.Name == "" || !strings.Contains(rendered.Name, written.Name):
		return 0
	case written.Namespace == rendered.Namespace:
		return 2*len(written.Name) + 1
	}
	return 2 * len(written.Name)
}

// isAbout reports whether a document names the object. A patch with a target may have any name.
func (o *object) isAbout(d *document) bool {
	if o.own == nil {
		return likeness(d.key, o.manifest.Object.Key()) > 0
	}
	return strings.Contains(d.key.Name, o.own.key.Name) && strings.Contains(o.manifest.Object.Key().Name, d.key.Name)
}
