package audit

import (
	"bytes"
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/snapshot"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
)

// kindsOf yields the kinds and versions that an Application needs in full.
type kindsOf func(entry *facts.Entry, need func(key kube.Key, version string))

func kindsInStatus(entry *facts.Entry, need func(kube.Key, string)) {
	for resource := range entry.Status.Resources.All() {
		need(resource.Key, resource.Version)
	}
}

func kindsInRender(entry *facts.Entry, need func(kube.Key, string)) {
	renders := []*facts.Render{entry.Render, entry.Proposed}
	if entry.Upgraded != nil {
		renders = append(renders, entry.Upgraded.Render)
	}
	for _, render := range renders {
		for i := 0; render != nil && i < len(render.Manifests); i++ {
			need(render.Manifests[i].Object.Key(), render.Manifests[i].Object.Version())
		}
	}
}

// list carries out each cluster's plan.
func (g *gatherer) list(ctx context.Context, stage string, plans map[int]snapshot.Plan) {
	indexes := slices.Sorted(maps.Keys(plans))
	step := g.stage(stage, len(indexes))
	inParallel(len(indexes), clustersAtOnce, func(i int) {
		g.source.List(ctx, g.inputs.snapshot.Clusters[indexes[i]], plans[indexes[i]])
		step()
	})
}

// planFor gives, by cluster, the kinds that these Applications need in full, and what judging needs beside those.
func planFor(entries []*facts.Entry, kinds kindsOf) map[int]snapshot.Plan {
	plans := map[int]snapshot.Plan{}
	for _, entry := range entries {
		plan, begun := plans[entry.Cluster]
		if !begun {
			plan = snapshot.Plan{Full: map[schema.GroupKind][]string{}, Rest: true}
			plans[entry.Cluster] = plan
		}
		kinds(entry, func(key kube.Key, version string) {
			if versions := plan.Full[key.GroupKind()]; version != "" && !slices.Contains(versions, version) {
				plan.Full[key.GroupKind()] = append(versions, version)
			}
		})
	}
	for _, plan := range plans {
		for _, kind := range facts.KindsToReadWhole() {
			if _, planned := plan.Full[kind]; !planned {
				plan.Full[kind] = nil
			}
		}
	}
	return plans
}

// covers reports whether carrying out some plans has left nothing to read for others.
func covers(done, plans map[int]snapshot.Plan) bool {
	for index, plan := range plans {
		for kind, versions := range plan.Full {
			read, wasPlanned := done[index].Full[kind]
			unread := func(version string) bool { return !slices.Contains(read, version) }
			// With no version, a plan asks for the preferred one.
			if !wasPlanned || slices.ContainsFunc(versions, unread) || (len(versions) == 0 && len(read) > 0) {
				return false
			}
		}
	}
	return true
}

// laterApplications are the Applications as they were after the last listing.
type laterApplications struct {
	objects []*kube.Object
	err     error
}

// readApplicationsAgain is needed as a sync since they were first read would look like drift.
func (g *gatherer) readApplicationsAgain(ctx context.Context) (later laterApplications) {
	if g.inputs.snapshot.ControlPlane.Live {
		later.objects, later.err = g.source.Applications(ctx)
	}
	return later
}

func (g *gatherer) noteChanges(ctx context.Context, again laterApplications) {
	plane := g.inputs.snapshot.ControlPlane
	if !plane.Live || (again.err != nil && ctx.Err() != nil) {
		return
	}
	if err := again.err; err != nil {
		g.warn("The Applications could not be read a second time, so a sync during the audit may show as drift: " + mask.Text(err.Error()))
		return
	}
	later := map[kube.Key]*kube.Object{}
	for _, object := range again.objects {
		later[object.Key()] = object
	}
	for i, entry := range g.entries {
		object := later[entry.Object.Key()]
		if object == nil {
			entry.ChangedMeanwhile = true
		} else if !bytes.Equal(object.JSON(), entry.Object.JSON()) {
			now, _ := argocd.ParseApplication(object)
			noteChange(entry, now)
			plane.Applications[i] = entry.Object
		}
	}
}

// noteChange lets a new revision pass where nothing synced it: the old verdict, render and objects still fit together.
func noteChange(entry *facts.Entry, now *argocd.Application) {
	before := entry.Status
	sources, _ := entry.Compared()
	sourcesNow, _ := now.Compared()
	sameTarget := slices.Equal(before.Sync.AllRevisions(), now.Status.Sync.AllRevisions()) && argocd.SameSources(sources, sourcesNow)
	synced := !before.Operation.StartedAt.Equal(now.Status.Operation.StartedAt) || before.Operation.Phase != now.Status.Operation.Phase
	switch {
	case !sameTarget:
		entry.ChangedMeanwhile = synced
	case synced || before.Resources != now.Status.Resources:
		entry.Application, entry.StatusChanged = now, true
	}
}
