package audit

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/offer"
	"github.com/driftaudit/driftaudit/audit/internal/trace"
	"github.com/driftaudit/driftaudit/audit/internal/yamledit"
	"github.com/driftaudit/driftaudit/gitsource"
	"github.com/driftaudit/driftaudit/gitsource/spec"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
)

// rendersToPlace bounds the renders that are spent on finding one Application's fields.
const rendersToPlace = 24

// findPlaces looks in Git for what an Application's findings are about. What cannot be found is left out.
func (g *gatherer) findPlaces(ctx context.Context, installation *facts.Installation, entry *facts.Entry, questions offer.Questions) *facts.Places {
	if entry.Excluded != "" || ctx.Err() != nil {
		return nil
	}
	var places facts.Places
	if entry.Render != nil && len(questions.Objects) > 0 {
		tracer := g.newTracer(ctx, entry, entry.Render)
		tracer.Limit(rendersToPlace)
		for _, key := range slices.SortedFunc(maps.Keys(questions.Objects), kube.Key.Compare) {
			if found := tracer.Places(key, questions.Objects[key]); found != nil {
				places.Objects = append(places.Objects, *found)
			}
		}
	}
	if parent := installation.ParentOf(entry); parent != nil && questions.Definition != nil {
		g.findDefinition(ctx, &places, parent, questions.Definition)
		if parent.IsSet() && places.Template == nil {
			places.Template = templateOf(installation.AtHome(parent.Definition))
		}
	}
	if places.Objects == nil && places.Definition == nil && places.Template == nil {
		return nil
	}
	return &places
}

func (g *gatherer) findDefinition(ctx context.Context, places *facts.Places, parent *facts.Parent, paths []yamledit.Path) {
	tracer, done := g.sharedTracer(ctx, parent.Entry)
	defer done()
	if tracer == nil {
		return
	}
	moved := make([]yamledit.Path, len(paths))
	for i, path := range paths {
		moved[i] = offer.InDefinition(parent, path)
	}
	places.Definition = tracer.Places(parent.Definition, moved)
	if set, has := trace.ManifestOf(tracer.Render.Manifests, parent.Definition); has && parent.IsSet() {
		places.Template = templateOf(set.Object)
	}
}

// templateOf cuts an ApplicationSet down to its template, as its generators may list a whole fleet.
func templateOf(set *kube.Object) *kube.Object {
	content := set.Content()
	template := kube.Map(content, "spec", "template")
	if template == nil {
		return nil
	}
	// It has the apiVersion and the kind that an object needs.
	cut, _ := kube.NewObject(kube.Content{"apiVersion": content["apiVersion"], "kind": content["kind"], "spec": kube.Content{"template": template}})
	return cut
}

// lockedTracer is one that the children of an Application take turns with.
type lockedTracer struct {
	sync.Mutex
	tried  bool
	tracer *trace.Tracer
}

// sharedTracer renders an Application that this run or shard has passed over. It gives nil where that fails.
func (g *gatherer) sharedTracer(ctx context.Context, entry *facts.Entry) (tracer *trace.Tracer, done func()) {
	if entry == nil || g.NoGit || g.disowns(entry) != "" {
		return nil, func() {}
	}
	stored, _ := g.tracers.LoadOrStore(entry, &lockedTracer{})
	locked, _ := stored.(*lockedTracer)
	render := entry.Render
	locked.Lock()
	if !locked.tried && render == nil && len(entry.Plugins()) == 0 {
		// Its own audit says why it does not render.
		render, _ = g.render(ctx, g.request(entry), nil)
	}
	if !locked.tried && render != nil {
		locked.tracer = g.newTracer(ctx, entry, render)
	}
	locked.tried = true
	return locked.tracer, locked.Unlock
}

func (g *gatherer) newTracer(ctx context.Context, entry *facts.Entry, render *facts.Render) *trace.Tracer {
	request := g.requestAt(entry, render)
	return trace.New(trace.Sources{
		Specs: request.Sources, Render: render,
		Read: func(from facts.Files, path string) ([]byte, error) {
			return g.git.ReadFile(ctx, request, gitsource.Files(from), path)
		},
		RenderAgain: func(sources []spec.Source, edits []gitsource.Edit) ([]argocd.Manifest, error) {
			changed := request
			changed.Sources, changed.Edits = sources, edits
			again, err := g.render(ctx, changed, nil)
			if err != nil {
				return nil, err
			}
			return again.Manifests, nil
		},
	})
}

// requestAt asks for an Application at the revisions of a render.
func (g *gatherer) requestAt(entry *facts.Entry, render *facts.Render) gitsource.Request {
	request := g.request(entry)
	request.Revisions = nil
	for _, source := range render.Sources {
		request.Revisions = append(request.Revisions, source.Revision)
	}
	return request
}

func filesOf(rendering *gitsource.Rendering) []facts.Files {
	var all []facts.Files
	for _, files := range rendering.Files {
		files.RepoURL = mask.Text(files.RepoURL)
		all = append(all, facts.Files(files))
	}
	return all
}
