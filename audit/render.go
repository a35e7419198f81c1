package audit

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/result"
)

// Render gives the objects that Argo CD compares for one Application: namespace and tracking set, hooks left out,
// secret values masked.
func Render(ctx context.Context, options Options, id result.ApplicationID) ([]json.RawMessage, error) {
	options.NoGit = false
	g, err := newGatherer(ctx, options)
	if err != nil {
		return nil, err
	}
	entry, err := g.find(string(id))
	if err != nil {
		return nil, optionsError{err}
	}
	g.locate(ctx, []*facts.Entry{entry})
	if disowned := g.disowns(entry); disowned != "" {
		return nil, fmt.Errorf("%s is not rendered, as %s", entry.ID(), disowned)
	}
	if entry.Failed != "" {
		return nil, fmt.Errorf("%s: %s", entry.ID(), entry.Failed)
	}
	if err := g.openGit(); err != nil {
		return nil, err
	}
	defer g.closeGit()
	g.prepareSecrecy(ctx, []*facts.Entry{entry})
	render, err := g.render(ctx, g.request(entry), nil)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be rendered: %w", entry.ID(), err)
	}
	cluster, objects := g.inputs.snapshot.Clusters[entry.Cluster], []json.RawMessage{}
	for _, target := range g.settings.Targets(entry.Application, render.Manifests, facts.ScopeIn(cluster, render)) {
		if argocd.HookOf(target.Content).Is() || g.settings.LeavesOut(target, cluster.Server) != "" {
			continue
		}
		encoded, err := json.Marshal(target.Content)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", target.Key, err)
		}
		objects = append(objects, encoded)
	}
	return objects, nil
}

// find takes "namespace/name", or a name in Argo CD's namespace.
func (g *gatherer) find(id string) (*facts.Entry, error) {
	var namesakes []string
	for _, entry := range g.entries {
		if entry.ID() == id || entry.ID() == g.settings.Namespace+"/"+id {
			return entry, nil
		}
		if entry.Metadata.Name == path.Base(id) {
			namesakes = append(namesakes, entry.ID())
		}
	}
	if len(namesakes) > 0 {
		return nil, fmt.Errorf("there is no Application %s; did you mean %s?", id, strings.Join(namesakes, " or "))
	}
	return nil, fmt.Errorf("there is no Application %s", id)
}
