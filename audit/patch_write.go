package audit

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/internal/offer"
	"github.com/driftaudit/driftaudit/audit/internal/trace"
	"github.com/driftaudit/driftaudit/audit/internal/yamledit"
	"github.com/driftaudit/driftaudit/gitsource"
	"github.com/driftaudit/driftaudit/gitsource/spec"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// rewriting is a change to one object in one Application's Git, and the test of a render that should have it.
type rewriting struct {
	entry  *facts.Entry
	object kube.Key
	ops    []yamledit.Op
	judge  func(before, after []argocd.Manifest) error
}

// write takes the first way of writing a change whose render ends the finding, and harms no other Application.
func (p *patcher) write(ctx context.Context, s subject, change fix.Change) (Patch, error) {
	r, err := p.rewritingOf(s, change)
	if err != nil {
		return Patch{}, err
	}
	tracer := p.tracerOf(ctx, r.entry)
	if tracer == nil || len(tracer.Render.Sources) == 0 || tracer.Render.Files == nil {
		return Patch{}, fmt.Errorf("%s is not rendered here from files in Git", r.entry.ID())
	}
	problem := errors.New("no file was found to make it in")
	for files, err := range tracer.Rewrites(r.object, r.ops, change.Consent != fix.Harmless) {
		if err == nil {
			err = p.verify(ctx, r, tracer, files)
		}
		if err == nil {
			return p.patchOf(ctx, p.requestAt(r.entry, tracer.Render), files)
		}
		problem = err
	}
	return Patch{}, problem
}

// tracerOf needs no lock, as patches are made one after another.
func (p *patcher) tracerOf(ctx context.Context, entry *facts.Entry) *trace.Tracer {
	tracer, done := p.sharedTracer(ctx, entry)
	done()
	return tracer
}

func (p *patcher) rewritingOf(s subject, change fix.Change) (rewriting, error) {
	if change.Application == nil {
		return rewriting{s.entry, change.Object, change.Manifest, func(_, after []argocd.Manifest) error {
			if failure := s.bench.TryRender(s.finding, change, after).Failure; failure != "" {
				return errors.New("with the patch, " + failure)
			}
			return nil
		}}, nil
	}
	parent := p.installation.ParentOf(s.entry)
	if parent == nil || parent.Entry == nil {
		return rewriting{}, errors.New("its fix is in the Application, which no Application has in Git")
	}
	r := rewriting{entry: parent.Entry, object: parent.Definition, ops: yamledit.Under(offer.InDefinition(parent, nil), change.Application)}
	r.judge = func(before, after []argocd.Manifest) error {
		definition, _ := trace.ManifestOf(before, r.object)
		written := kube.List(yamledit.Get(definition.Object.Content(), offer.InDefinition(parent, fix.RulesPath)))
		live := kube.List(yamledit.Get(s.bench.Site.Application, fix.RulesPath))
		// The change was tried on the live rules, and knows one by its place among them.
		if len(written) != len(live) || (!parent.IsSet() && !diff.Equal(written, live)) {
			return errors.New("the Application has other ignore rules in the cluster than in Git")
		}
		if !r.isAllThatChanged(before, after) {
			return errors.New("the patch does not render as it was meant")
		}
		return nil
	}
	return r, nil
}

func (r rewriting) isAllThatChanged(before, after []argocd.Manifest) bool {
	target, _ := trace.ManifestOf(before, r.object)
	return slices.EqualFunc(before, after, func(was, is argocd.Manifest) bool {
		if was.Object != target.Object {
			return bytes.Equal(was.Object.JSON(), is.Object.JSON())
		}
		want, err := yamledit.Apply(was.Object.Content(), r.ops...)
		return err == nil && diff.Equal(want, is.Object.Content())
	})
}

func sameObjects(a, b []argocd.Manifest) bool {
	return slices.EqualFunc(a, b, func(a, b argocd.Manifest) bool { return bytes.Equal(a.Object.JSON(), b.Object.JSON()) })
}

func (p *patcher) verify(ctx context.Context, r rewriting, tracer *trace.Tracer, files []trace.Rewritten) error {
	var edits []gitsource.Edit
	for _, file := range files {
		edits = append(edits, gitsource.Edit{RepoURL: file.From.RepoURL, Path: file.Path, Content: file.After})
	}
	after, err := tracer.RenderAgain(tracer.Specs, edits)
	switch {
	case err != nil:
		return fmt.Errorf("with the patch it does not render: %w", err)
	case sameObjects(tracer.Render.Manifests, after):
		return fmt.Errorf("a patch to %s changes nothing that is rendered", files[0].Path)
	}
	if err := r.judge(tracer.Render.Manifests, after); err != nil {
		return err
	}
	for _, other := range p.entries {
		if other == r.entry {
			continue
		}
		if harm := p.harmTo(ctx, other, files); harm != "" {
			return fmt.Errorf("%s also reads %s, and %s", other.ID(), files[0].Path, harm)
		}
	}
	return nil
}

// harmTo renders another Application with the patch, if it reads one of the files. That includes those not selected.
func (p *patcher) harmTo(ctx context.Context, other *facts.Entry, files []trace.Rewritten) string {
	from, repository := files[0].From, facts.RepositoryID(files[0].From.RepoURL)
	sources := slices.DeleteFunc(slices.Clone(other.SpecSources()), func(s spec.Source) bool { return facts.RepositoryID(s.RepoURL) != repository })
	if (other.Render == nil && len(sources) == 0) || p.disowns(other) != "" {
		return ""
	}
	tracer := p.tracerOf(ctx, other)
	if tracer == nil || len(tracer.Render.Files) == 0 {
		holdsFile := func(s spec.Source) bool {
			return strings.HasPrefix("/"+files[0].Path, strings.TrimSuffix(path.Clean("/"+s.Path), "/")+"/") && s.Path != ""
		}
		if slices.ContainsFunc(sources, holdsFile) {
			return "cannot be rendered here"
		}
		return ""
	}
	var edits []gitsource.Edit
	for _, theirs := range tracer.Render.Files {
		sameBranch := cmp.Or(theirs.TargetRevision, "HEAD") == cmp.Or(from.TargetRevision, "HEAD") || theirs.Revision == from.Revision
		for _, file := range files {
			if sameBranch && facts.RepositoryID(theirs.RepoURL) == repository && slices.Contains(theirs.Paths, file.Path) {
				edits = append(edits, gitsource.Edit{RepoURL: theirs.RepoURL, Path: file.Path, Content: file.After})
			}
		}
	}
	if edits == nil {
		return ""
	}
	return p.harmOfEdits(other, tracer, edits)
}

func (p *patcher) harmOfEdits(other *facts.Entry, tracer *trace.Tracer, edits []gitsource.Edit) string {
	after, err := tracer.RenderAgain(tracer.Specs, edits)
	switch {
	case err != nil:
		return "would no longer render"
	case sameObjects(tracer.Render.Manifests, after):
		return ""
	case other.Render == nil || other.Failed != "":
		return "was not audited, so what the patch does to it is unknown"
	}
	if harm := offer.NewBench(p.installation, other, p.installation.Examine(other)).HarmOfRender(after); harm != "" {
		return "there " + harm
	}
	return ""
}
