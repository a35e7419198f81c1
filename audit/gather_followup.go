package audit

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/gitsource"
	"github.com/driftaudit/driftaudit/gitsource/spec"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
)

// commitsBack bounds how many of the commits that changed an Application are rendered. commitsFarBack is the bound where
// an ignore rule seems to have swallowed a change that is older than those.
const (
	commitsBack    = 10
	commitsFarBack = 100
	// revisionsOfArgoCD is the bound where each render costs Argo CD's repo-server a run of a plugin.
	revisionsOfArgoCD = 30
)

// fetch gets what a first comparison leaves open: earlier revisions, a second render, the newest revisions.
func (g *gatherer) fetch(ctx context.Context, entry *facts.Entry, plan facts.Plan) {
	request := g.request(entry)
	note := func(what string, err error) {
		if err != nil && ctx.Err() == nil {
			g.Log.Warn(what+" could not be read", "application", entry.ID(), "error", mask.Text(err.Error()))
		}
	}
	if plan.SecondRender {
		again := request
		again.Again = true
		var err error
		entry.SecondRender, err = g.render(ctx, again, nil)
		note("a second render", err)
	}
	if plan.Heads {
		heads, err := g.git.Heads(ctx, request)
		note("the newest revision", err)
		for _, head := range heads {
			entry.Heads = append(entry.Heads, *commitOf(head))
		}
	}
	if len(plan.History) > 0 {
		var err error
		entry.History, err = g.history(ctx, entry, plan.History, commitsBack)
		note("some of the history", err)
	}
}

// history renders the wanted objects at earlier revisions. With an error it also gives what it could render.
func (g *gatherer) history(ctx context.Context, entry *facts.Entry, objects []kube.Key, commits int) (*facts.History, error) {
	request, history := g.request(entry), facts.NewHistory(objects)
	// The latest sync and the latest commit are mostly at today's revisions, and the earlier ones often meet too.
	unasked := func(manifest argocd.Manifest) bool { return !history.Holds(manifest.Object.Key()) }
	rendered := map[string][]argocd.Manifest{
		strings.Join(request.Revisions, " "): slices.Clone(slices.DeleteFunc(slices.Clone(entry.Render.Manifests), unasked)),
	}
	at := func(sources []spec.Source, revisions []string) *facts.Version {
		earlier := request
		if earlier.Revisions = revisions; len(sources) > 0 {
			earlier.Sources = sources
		}
		if len(revisions) != len(earlier.Sources) {
			return nil
		}
		name, sameSources := strings.Join(revisions, " "), reflect.DeepEqual(earlier.Sources, request.Sources)
		if manifests, known := rendered[name]; known && sameSources {
			return &facts.Version{Manifests: manifests}
		}
		// A revision that no longer renders, or no longer exists, only shortens the history.
		render, err := g.render(ctx, earlier, history.Holds)
		if err != nil {
			return nil
		}
		if sameSources {
			rendered[name] = render.Manifests
		}
		return &facts.Version{Manifests: render.Manifests}
	}
	status := g.unmasked(entry).Status
	for _, deployment := range slices.Backward(status.History) {
		version := at(deployment.AllSources(), deployment.AllRevisions())
		if version == nil {
			break
		}
		version.DeployedAt = deployment.DeployedAt
		history.Deployed = append(history.Deployed, *version)
	}
	if attempt := status.Operation; attempt.Failed() || attempt.Retrying() {
		history.Attempted = at(attempt.Result.AllSources(), attempt.Result.AllRevisions())
	}
	changes, err := g.changes(ctx, entry, request, commits)
	for _, change := range changes {
		version := at(nil, change.Revisions)
		if version == nil {
			break
		}
		if change.SHA != "" {
			version.Commit = commitOf(change)
		}
		history.Commits = append(history.Commits, *version)
	}
	return history, err
}

// changes gives the revisions worth rendering. What Argo CD's own render read is not known, so there it goes by the folder.
func (g *gatherer) changes(ctx context.Context, entry *facts.Entry, request gitsource.Request, commits int) ([]gitsource.Change, error) {
	if !entry.Render.FromArgoCD() {
		return g.git.History(ctx, request, commits)
	}
	changes, err := g.git.FolderHistory(ctx, request, revisionsOfArgoCD)
	if errors.Is(err, gitsource.ErrUnavailable) {
		return changes, nil // That the repository cannot be read is why Argo CD was asked.
	}
	return changes, err
}

func commitOf(change gitsource.Change) *result.Commit {
	return &result.Commit{RepoURL: mask.Text(change.RepoURL), SHA: change.SHA, Subject: mask.Text(change.Subject), Time: change.Time.UTC()}
}
