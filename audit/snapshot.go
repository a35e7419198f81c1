package audit

import (
	"context"
	"io"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/snapshot"
)

// Snapshot saves the installation and its clusters, masked, as JSON for Access.Snapshots.
func Snapshot(ctx context.Context, options Options, w io.Writer) error {
	options.Shard = Shard{}
	g, err := newGatherer(ctx, options)
	if err != nil {
		return err
	}
	g.locate(ctx, g.entries)
	g.prepareSecrecy(ctx, g.entries)
	plans := planFor(g.audited(), kindsInStatus)
	g.list(ctx, "listing", plans)
	g.list(ctx, "", g.planApplied(plans))
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	g.maskLiveValues()
	return snapshot.Write(w, g.inputs.snapshot)
}

// planApplied asks in full for the kinds that were read as metadata only and that Argo CD has applied all the same:
// those of hooks, and of Applications whose status lists no resources.
func (g *gatherer) planApplied(listed map[int]snapshot.Plan) map[int]snapshot.Plan {
	plans := map[int]snapshot.Plan{}
	for index := range listed {
		cluster, plan := g.inputs.snapshot.Clusters[index], snapshot.Plan{Full: map[schema.GroupKind][]string{}}
		for _, kind := range cluster.Kinds() {
			if kind.MetadataOnly && slices.ContainsFunc(cluster.OfKind(kind.GroupKind), facts.AppliedByArgoCD) {
				plan.Full[kind.GroupKind] = nil
			}
		}
		plans[index] = plan
	}
	return plans
}
