package audit

import (
	"context"
	"slices"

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
)

// followUp compares once, and fetches what that asked for: earlier revisions, a second render, the newest revisions.
func (g *gatherer) followUp(ctx context.Context) {
	installation := facts.NewInstallation(g.inputs.snapshot, g.settings, g.Policy.tables(), g.entries)
	judged := make([]*verdict, len(g.entries))
	step := g.stage("comparing", len(g.entries))
	inParallel(len(g.entries), processors(), func(i int) {
		judged[i] = judgeEntry(installation, g.entries[i], g.Policy)
		step()
	})
	var unsure []*facts.Entry
	wants := map[*facts.Entry]facts.Wants{}
	for i, entry := range g.entries {
		if judged[i].wants.Any() {
			unsure, wants[entry], judged[i] = append(unsure, entry), judged[i].wants, nil
		}
	}
	g.each("reading history", unsure, func(entry *facts.Entry) {
		g.fetchWanted(ctx, entry, wants[entry])
		if entry.History != nil && len(entry.History.Commits) == commitsBack && judgeEntry(installation, entry, g.Policy).wants.OlderCommits {
			// An error would only shorten it, and has been logged if it was there before.
			if longer, _ := g.history(ctx, entry, wants[entry].History, commitsFarBack); len(longer.Commits) > commitsBack {
				entry.History = longer
			}
		}
		if ctx.Err() != nil {
			entry.Failed = "the run stopped before its differences could be explained"
		}
	})
	g.inputs.judged = judged
}

func (g *gatherer) fetchWanted(ctx context.Context, entry *facts.Entry, wants facts.Wants) {
	request := g.request(entry)
	note := func(what string, err error) {
		if err != nil && ctx.Err() == nil {
			g.Log.Warn(what+" could not be read", "application", entry.ID(), "error", mask.Text(err.Error()))
		}
	}
	if wants.Again {
		again := request
		again.Again = true
		var err error
		entry.Again, err = g.render(ctx, again, nil)
		note("a second render", err)
	}
	if wants.Heads {
		heads, err := g.git.Heads(ctx, request)
		note("the newest revision", err)
		for _, head := range heads {
			entry.Heads = append(entry.Heads, *commitOf(head))
		}
	}
	if len(wants.History) > 0 {
		var err error
		entry.History, err = g.history(ctx, entry, wants.History, commitsBack)
		note("some of the history", err)
	}
}

// history renders the wanted objects at earlier revisions. With an error it also gives what it could render.
func (g *gatherer) history(ctx context.Context, entry *facts.Entry, wanted map[kube.Key]bool, commits int) (*facts.History, error) {
	request, names := g.request(entry), map[kube.Key]bool{}
	for key := range wanted {
		key.Namespace = ""
		names[key] = true
	}
	at := func(sources []spec.Source, revisions []string) *facts.Version {
		earlier := request
		if earlier.Revisions = revisions; len(sources) > 0 {
			earlier.Sources = sources
		}
		if len(revisions) != len(earlier.Sources) {
			return nil
		}
		// A revision that no longer renders, or no longer exists, only shortens the history.
		render, err := g.render(ctx, earlier, func(key kube.Key) bool { key.Namespace = ""; return names[key] })
		if err != nil {
			return nil
		}
		return &facts.Version{Manifests: render.Manifests}
	}
	history, status := &facts.History{}, g.unmasked(entry).Status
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
	changes, err := g.git.History(ctx, request, commits)
	for _, change := range changes {
		version := at(nil, change.Revisions)
		if version == nil {
			break
		}
		version.Commit = commitOf(change)
		history.Commits = append(history.Commits, *version)
	}
	return history, err
}

func commitOf(change gitsource.Change) *result.Commit {
	return &result.Commit{RepoURL: mask.Text(change.RepoURL), SHA: change.SHA, Subject: mask.Text(change.Subject), Time: change.Time.UTC()}
}
