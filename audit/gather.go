package audit

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/secrecy"
	"github.com/driftaudit/driftaudit/audit/internal/snapshot"
	"github.com/driftaudit/driftaudit/gitsource"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
)

// clustersAtOnce bounds the clusters that are contacted together.
const clustersAtOnce = 8

// gatherer does a run's I/O.
type gatherer struct {
	Options
	masker   *mask.Masker
	source   snapshot.Source
	private  *snapshot.Private
	git      *gitsource.Client
	inputs   *Inputs
	settings *argocd.Settings
	projects map[string]argocd.Project
	entries  []*facts.Entry
	// byInstance holds the entries by the names under which they track objects.
	byInstance map[string]*facts.Entry
	// api is nil unless Argo CD's API is to be asked.
	api     *argoRenderer
	secrecy *secrecy.Keeper
	// apiVersions follows the snapshot's clusters.
	apiVersions [][]string
	// tracers holds a lockedTracer for each Application that defines others.
	tracers  sync.Map
	progress sync.Mutex
	arena    kube.Arena
}

// Gather reads the clusters and renders the Applications. If ctx ends after the Applications were read, it gives what
// it has, marked incomplete with context.Cause. It also judges each Application, as only here can that be stopped.
func Gather(ctx context.Context, options Options) (*Inputs, error) {
	return gatherThen(ctx, options, func(*gatherer) error { return nil })
}

// gatherThen calls then while the repositories are still open.
func gatherThen(ctx context.Context, options Options, then func(*gatherer) error) (*Inputs, error) {
	if err := options.checkAuditLogs(); err != nil {
		return nil, err
	}
	g, err := newGatherer(ctx, options)
	if err != nil {
		return nil, err
	}
	g.locate(ctx, g.entries)
	if err := g.openGit(); err != nil {
		return nil, err
	}
	defer g.closeGit()
	g.prepareSecrecy(ctx, g.entries)

	// Argo CD's status tells most of the kinds, so listing need not wait for the renders.
	var listing sync.WaitGroup
	audited := g.audited()
	ahead := planFor(audited, kindsInStatus)
	var later laterApplications
	listing.Go(func() {
		g.list(ctx, "", ahead)
		later = g.readApplicationsAgain(ctx)
	})
	g.each("rendering", audited, func(entry *facts.Entry) {
		g.renderEntry(ctx, entry)
		g.renderUpgraded(ctx, entry)
	})
	listing.Wait()
	needed := planFor(audited, kindsInRender)
	if g.list(ctx, "listing", needed); !covers(ahead, needed) {
		later = g.readApplicationsAgain(ctx)
	}
	g.noteChanges(ctx, later)
	g.maskLiveValues()
	if err := g.readAuditLogs(ctx); err != nil {
		return nil, err
	}
	g.judgeAll(ctx)
	g.rehearseUpgrade(ctx)
	g.dropUnusedTimelines()
	if ctx.Err() != nil {
		g.inputs.header.Incomplete = mask.Text(context.Cause(ctx).Error())
	}
	return g.inputs, then(g)
}

// newGatherer reads the Applications and settings.
func newGatherer(ctx context.Context, options Options) (*gatherer, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	g := &gatherer{Options: options, masker: mask.New(options.MaskKey)}
	if options.HideValues {
		g.masker.HideFreeForm()
	}
	if g.Log == nil {
		g.Log = slog.New(slog.DiscardHandler)
	}
	proposal, err := readProposal(options.WhatIf, g.masker)
	if err != nil {
		return nil, optionsError{err}
	}
	plane, private, err := g.readControlPlane(ctx)
	if err != nil {
		return nil, err
	}
	g.private, plane.FreeFormHidden = private, g.masker.HidesFreeForm()
	g.inputs = &Inputs{snapshot: &snapshot.Snapshot{ControlPlane: plane}, header: inputsHeader{
		Format: inputsFormat, Version: inputsVersion, ToolVersion: options.ToolVersion, Shard: options.Shard, Policy: options.Policy,
		ArgoCDVersion: cmp.Or(options.ArgoCDVersion, argocd.VersionOf(plane.Controller).String(), plane.Version),
		Proposal:      proposal, Applications: len(plane.Applications),
	}}
	g.settings = g.inputs.settings(nil)
	if !g.settings.Version.Known() {
		g.warn("Argo CD's version does not show in its controller's image, so the newest behaviour was assumed. Give it with --argocd-version.")
	}
	if caveat := g.settings.Version.Caveat(); caveat != "" {
		g.warn(caveat)
	}
	if err := g.planUpgrade(); err != nil {
		return nil, err
	}
	g.projects = g.settings.Projects(plane.Projects)
	g.entries, g.inputs.gathered = make([]*facts.Entry, len(plane.Applications)), make([]*facts.Gathered, len(plane.Applications))
	inParallel(len(g.entries), processors(), func(i int) {
		app, err := argocd.ParseApplication(plane.Applications[i])
		entry := &facts.Entry{Application: app, Gathered: facts.NewGathered()}
		entry.OtherShard = g.Shard.of(app.ID()) != g.Shard.Index
		if err != nil {
			entry.Failed = mask.Text(err.Error())
		}
		g.entries[i], g.inputs.gathered[i] = entry, entry.Gathered
	})
	g.warnOfAPI()
	g.secrecy = g.newSecrecy()
	return g, nil
}

func (g *gatherer) warn(warning string) {
	g.progress.Lock()
	defer g.progress.Unlock()
	if !slices.Contains(g.inputs.header.Warnings, warning) {
		g.inputs.header.Warnings = append(g.inputs.header.Warnings, warning)
	}
}

// locate finds each Application's cluster, and with that whether it is selected.
func (g *gatherer) locate(ctx context.Context, entries []*facts.Entry) {
	destinationOf := func(entry *facts.Entry) snapshot.Destination {
		return snapshot.Destination{Server: entry.Spec.Destination.Server, Name: entry.Spec.Destination.Name}
	}
	var destinations []snapshot.Destination
	for _, entry := range entries {
		if !slices.Contains(destinations, destinationOf(entry)) {
			destinations = append(destinations, destinationOf(entry))
		}
	}
	found := make([]*snapshot.Cluster, len(destinations))
	inParallel(len(destinations), clustersAtOnce, func(i int) { found[i] = g.source.Cluster(ctx, destinations[i]) })
	read := g.inputs.snapshot
	for _, entry := range entries {
		cluster := found[slices.Index(destinations, destinationOf(entry))]
		if !slices.Contains(read.Clusters, cluster) {
			read.Clusters = append(read.Clusters, cluster)
			g.apiVersions = append(g.apiVersions, slices.Sorted(slices.Values(cluster.APIVersions())))
		}
		entry.Cluster, entry.Excluded = slices.Index(read.Clusters, cluster), cmp.Or(g.disowns(entry), g.Policy.Select.excludes(entry.Application, cluster))
		if cluster.Problem != "" && entry.Failed == "" {
			entry.Failed = "its cluster cannot be read: " + cluster.Problem
		}
	}
}

// disowns says why Argo CD would not render an Application. Anyone who can create one in any namespace must not have
// it rendered with Argo CD's credentials.
func (g *gatherer) disowns(entry *facts.Entry) string {
	return g.settings.Disowns(entry.Application, g.projects[entry.Spec.Project])
}

// audited gives the Applications that this run or shard has to compare.
func (g *gatherer) audited() []*facts.Entry {
	return slices.DeleteFunc(slices.Clone(g.entries), func(entry *facts.Entry) bool {
		return entry.Excluded != "" || entry.OtherShard || entry.Failed != ""
	})
}

// each runs one stage for each Application. More goroutines than processors keep those busy while others fetch.
func (g *gatherer) each(stage string, entries []*facts.Entry, work func(*facts.Entry)) {
	step := g.stage(stage, len(entries))
	inParallel(len(entries), 3*processors(), func(i int) {
		if err := contained(func() error { work(entries[i]); return nil }); err != nil {
			entries[i].Failed = mask.Text(err.Error())
		}
		step()
	})
}

// stage gives the function that reports one more step done. A stage with no name is not reported.
func (g *gatherer) stage(name string, total int) func() {
	done, started := 0, time.Now()
	return func() {
		g.progress.Lock()
		defer g.progress.Unlock()
		if done++; g.Progress != nil && name != "" {
			g.Progress(name, done, total)
		}
		if done == total {
			g.Log.Debug("stage done", "stage", cmp.Or(name, "listing ahead"), "steps", total, "took", time.Since(started))
		}
	}
}
