package fix

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/yamledit"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// Annotate sets annotations on an object's manifest in Git.
type Annotate struct {
	Title       string
	Object      kube.Key
	Annotations map[string]string
	// Without names annotations that go.
	Without []string
}

// SetSyncOptions gives one manifest further sync options.
func SetSyncOptions(title string, object kube.Key, options string) Annotate {
	return Annotate{Title: title, Object: object, Annotations: map[string]string{kube.ArgoCDPrefix + "sync-options": options}}
}

func (a Annotate) change(site Site) Change {
	change := Change{Object: a.Object, BeyondModel: true}
	for _, name := range slices.Sorted(maps.Keys(a.Annotations)) {
		if strings.Contains(a.Annotations[name], "Force=true") {
			change.Warning = "Take the annotation off again after that one sync."
		}
		change.Manifest = append(change.Manifest, annotation(site.git(a.Object), name, a.Annotations[name]))
	}
	for _, name := range a.Without {
		if path := yamledit.Fields("metadata", "annotations", name); yamledit.Get(site.git(a.Object), path) != nil {
			change.Manifest = append(change.Manifest, yamledit.Op{Verb: yamledit.Remove, Path: path})
		}
	}
	return change
}

func (a Annotate) snippets(site Site) []result.Snippet {
	return site.inManifest(a.Title, site.git(a.Object), a.change(site))
}

// Declare makes an object's manifest in Git say at some fields what the cluster has. A field that the cluster lacks is
// taken out.
type Declare struct {
	Title  string
	Object kube.Key
	Fields []diff.Difference
	// Restates says that the cluster has what the server makes of Git's own values, so that nothing changes there.
	Restates bool
}

func (d Declare) change(Site) Change {
	change := Change{Object: d.Object, Manifest: declarations(d.Fields), Consent: Adoption}
	if d.Restates {
		change.Consent = Harmless
	}
	return change
}

func (d Declare) snippets(site Site) []result.Snippet {
	// Of a text with several lines, a report shows only those that differ.
	showsEqualLines := func(field diff.Difference) bool { return field.Git() != nil && diff.HasLines(field.Live()) }
	if len(d.Fields) == 0 || slices.ContainsFunc(d.Fields, showsEqualLines) {
		return nil
	}
	return site.inManifest(d.Title, kube.Map(d.Fields[0].Path[0].Git), d.change(site))
}

// inManifest prints a change to a manifest as a Kustomize patch or, where a values file holds all of it, as values.
func (s Site) inManifest(title string, manifest kube.Content, change Change) []result.Snippet {
	var to Destination
	if s.Objects != nil {
		to = s.Objects.Destination(change)
	}
	ops := change.Manifest
	if to.Values != nil {
		manifest, ops = to.Before, to.Values
	}
	content, err := yamledit.Fragment(manifest, ops)
	if err != nil || len(content) == 0 {
		return nil
	}
	if to.Values == nil {
		key := change.Object
		_, version := kube.KeyOf(manifest)
		key.Name, key.Namespace = cmp.Or(to.Name, key.Name), to.Namespace
		content = identified(content, key, version)
	}
	snippets := fragment(title, content)
	if len(snippets) > 0 {
		snippets[0].Place, snippets[0].Note = to.Place, to.note()
	}
	return snippets
}

// note says what to do with a fragment that cannot simply be merged into its file.
func (d Destination) note() string {
	switch {
	case d.Place == nil || d.Values != nil:
		return ""
	case d.Place.Key != "":
		return "This is what should be rendered. The value comes from " + d.Place.Key + "."
	case d.Place.Kind == result.InKustomization:
		return "Add it to this kustomization's patches, so that no other overlay changes."
	case d.Place.Kind == result.InTemplate:
		return "This is what should be rendered. No values key was found for it."
	}
	return ""
}
