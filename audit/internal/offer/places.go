package offer

import (
	"path"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/check"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/internal/yamledit"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// maxPlaced bounds the fields of one finding that are looked for in Git.
const maxPlaced = 20

// Questions are what to look for in Git, so that an Application's findings can say where they come from.
type Questions struct {
	// Objects holds the nodes of each object.
	Objects map[kube.Key][]yamledit.Path
	// Definition holds those of the Application itself. It is nil where there is no finding.
	Definition []yamledit.Path
}

// Empty reports whether there is nothing to look for.
func (q Questions) Empty() bool { return len(q.Objects) == 0 && q.Definition == nil }

// QuestionsFor is empty for an Application with no finding, unless it manages argocd-cm, whose findings are nobody's.
// explained is what check.Explain gave.
func QuestionsFor(app *facts.Application, explained []check.Finding) Questions {
	if len(app.Resources) == 0 && app.OtherShard {
		return Questions{}
	}
	questions, findings := Questions{Objects: map[kube.Key][]yamledit.Path{}}, withRuleFindings(app, explained)
	if settings := SettingsKey(app.Settings); slices.ContainsFunc(app.Resources, func(r *facts.Resource) bool { return r.Key == settings }) {
		questions.Objects[settings] = nil
		for _, rule := range app.Settings.Rules {
			questions.Objects[settings] = append(questions.Objects[settings], yamledit.Fields("data", rule.SettingKey))
		}
	}
	if len(findings) == 0 {
		return questions
	}
	questions.Definition = []yamledit.Path{yamledit.Fields("spec")}
	for _, finding := range findings {
		if finding.Resource != nil {
			key := check.KeyOf(finding.Resource)
			questions.Objects[key] = append(questions.Objects[key], pathsOf(finding)...)
		} else if path := rulePath(app, finding); path != nil {
			questions.Definition = append(questions.Definition, path)
		}
	}
	return questions
}

// SettingsKey is that of argocd-cm.
func SettingsKey(settings *argocd.Settings) kube.Key {
	return kube.Key{Kind: "ConfigMap", Namespace: settings.Namespace, Name: "argocd-cm"}
}

func pathsOf(finding check.Finding) []yamledit.Path {
	var paths []yamledit.Path
	for _, d := range finding.Differences[:min(len(finding.Differences), maxPlaced)] {
		paths = append(paths, fix.PathInGit(d.Path))
	}
	return paths
}

// rulePath finds the rule that a finding is about in the Application, or gives nil.
func rulePath(app *facts.Application, finding check.Finding) yamledit.Path {
	at := slices.IndexFunc(app.OwnRules, func(rule *argocd.Rule) bool { return finding.Rule != nil && rule.ID == finding.Rule.ID })
	if at < 0 {
		return nil
	}
	return fix.RulePath(app.Object.Content(), app.OwnRules[at])
}

// InDefinition moves a path in an Application to where its parent has it.
func InDefinition(parent *facts.Parent, path yamledit.Path) yamledit.Path {
	if parent.IsSet() {
		return fix.TemplatePath.Then(path...)
	}
	return path
}

func (b *Bench) owner() *result.Owner {
	if b.parent == nil {
		return nil
	}
	owner := &result.Owner{Kind: result.ApplicationSet, Namespace: b.parent.Definition.Namespace, Name: b.parent.Definition.Name}
	if b.parent.Entry != nil {
		owner.ManagedBy = result.ApplicationID(b.parent.Entry.ID())
	}
	if !b.parent.IsSet() {
		owner.Kind, owner.Namespace, owner.Name = result.ParentApplication, b.parent.Entry.Metadata.Namespace, b.parent.Entry.Metadata.Name
	}
	owner.Place = b.inDefinition(yamledit.Fields("spec"))
	return owner
}

func (b *Bench) inDefinition(path yamledit.Path) *result.Place {
	if b.parent == nil || b.entry.Places == nil || b.entry.Places.Definition == nil {
		return nil
	}
	nearest, _ := b.entry.Places.Definition.Nearest(InDefinition(b.parent, path))
	return &nearest.Place
}

// placesOf gives each place once, in the order of the finding's fields.
func (b *Bench) placesOf(finding check.Finding) []result.Place {
	key := check.KeyOf(finding.Resource)
	object, paths := b.entry.Places.Of(key), pathsOf(finding)
	if finding.Resource == nil || (key == b.app.Object.Key() && object == nil) {
		path := rulePath(b.app, finding)
		if path == nil {
			path = yamledit.Fields("spec")
		}
		if place := b.inDefinition(path); place != nil {
			return []result.Place{*place}
		}
	}
	if object == nil {
		return nil
	}
	if len(paths) == 0 {
		return []result.Place{object.Place}
	}
	var places []result.Place
	for _, path := range paths {
		nearest, _ := object.Nearest(path)
		place := b.withFile(nearest.Place)
		if !slices.ContainsFunc(places, func(other result.Place) bool {
			return other.File == place.File && other.Line == place.Line && other.Key == place.Key
		}) {
			places = append(places, place)
		}
	}
	return places
}

// withFile gives an override the file that defines the Application.
func (b *Bench) withFile(place result.Place) result.Place {
	if definition := b.inDefinition(yamledit.Fields("spec")); definition != nil && place.Kind == result.InApplication {
		place.RepoURL, place.Revision, place.File, place.Line = definition.RepoURL, definition.Revision, definition.File, definition.Line
	}
	return place
}

// Destination keeps a change that means something out of a Kustomize base, which other overlays have or may get.
func (o objects) Destination(change fix.Change) fix.Destination {
	object := o.entry.Places.Of(change.Object)
	if object == nil || len(change.Manifest) == 0 {
		return fix.Destination{}
	}
	nearest, _ := object.Nearest(change.Manifest[0].Path)
	to := fix.Destination{Place: new(o.withFile(nearest.Place)), Name: object.Name, Namespace: object.Namespace}
	if overlay := object.Overlay; overlay != nil && change.Consent != fix.Harmless && nearest.Key == "" && !isBeside(nearest.Place, *overlay) {
		to.Place = overlay
	}
	to.Values, to.Before = asValues(object, o.Git(change.Object), change.Manifest)
	return to
}

func isBeside(place, kustomization result.Place) bool {
	return place.RepoURL == kustomization.RepoURL && strings.HasPrefix(place.File, strings.TrimPrefix(path.Dir(kustomization.File)+"/", "./"))
}

// asValues puts operations in terms of one values file, or gives nil. before is the part of it that they change.
func asValues(object *facts.ObjectPlaces, manifest kube.Content, ops []yamledit.Op) (moved []yamledit.Op, before kube.Content) {
	first, _ := object.Nearest(ops[0].Path)
	for _, op := range ops {
		nearest, depth := object.Nearest(op.Path)
		inList := slices.ContainsFunc(nearest.Values, func(s yamledit.Step) bool { return s.IsItem })
		if nearest.Values == nil || nearest.File != first.File || inList {
			return nil, nil
		}
		// Only keys are set, which cannot fail.
		grown, _ := yamledit.Apply(before, yamledit.Op{Path: nearest.Values, Value: yamledit.Get(manifest, op.Path[:depth])})
		op.Path = nearest.Values.Then(op.Path[depth:]...)
		for i := range op.Path {
			// Helm merges no list.
			op.Path[i].Keys = nil
		}
		moved, before = append(moved, op), kube.Map(grown)
	}
	return moved, before
}
