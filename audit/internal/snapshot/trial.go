package snapshot

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Trier is a Source that can try its permissions by listing one item of each kind. Files are not one.
type Trier interface {
	// Identity is the user that reads Argo CD's own cluster, as Cluster.ReadBy gives it.
	Identity() string
	// TryControlPlane tries what ControlPlane lists. It is called after ControlPlane, even where that failed.
	TryControlPlane(ctx context.Context) []Trial
	// TryCluster tries the kinds that List would read.
	TryCluster(ctx context.Context, cluster *Cluster, plan Plan) []Trial
}

// Trial is one permission that was tried.
type Trial struct {
	Kind     schema.GroupKind
	Resource schema.GroupResource
	// Namespace is empty for the whole cluster.
	Namespace string
	Forbidden bool
	// Problem is any other reason for which the list failed.
	Problem string
}

func trialOf(q query, err error) Trial {
	trial := Trial{Kind: q.kind.GroupKind(), Resource: q.groupResource(), Namespace: q.namespace, Forbidden: isForbidden(err)}
	if err != nil && !trial.Forbidden {
		trial.Problem = describe(err)
	}
	return trial
}

func (s *liveSource) Identity() string { return s.credentials.identity() }

func (s *liveSource) TryControlPlane(ctx context.Context) []Trial {
	namespace := cmp.Or(s.installations.chosen, s.options.ArgoCDNamespace, defaultNamespace)
	var trials []Trial
	for _, q := range slices.Concat([]query{s.query(applicationKind, "")}, s.settingsQueries(namespace), []query{s.secretsQuery(namespace)}) {
		q.firstItemOnly, q.metadataOnly = true, true
		_, err := s.own.list(ctx, q)
		if trials = append(trials, trialOf(q, err)); isTransient(err) {
			break
		}
	}
	return trials
}

func (s *liveSource) TryCluster(ctx context.Context, cluster *Cluster, plan Plan) []Trial {
	r := s.readerOf(cluster)
	if r == nil {
		return nil
	}
	served := slices.DeleteFunc(cluster.Kinds(), func(kind *Kind) bool {
		_, wanted := plan.Full[kind.GroupKind]
		return !wanted && (!plan.Rest || isShortLived(kind.GroupKind))
	})
	trials := make([][]Trial, len(served))
	var group errgroup.Group
	group.SetLimit(kindsAtOnce)
	for i, kind := range served {
		group.Go(func() error { trials[i] = r.try(ctx, kind); return nil })
	}
	_ = group.Wait() // Faults are kept with their trials.
	return slices.Concat(trials...)
}

func (r *reader) try(ctx context.Context, kind *Kind) []Trial {
	q := query{kind: kind.WithVersion(kind.Versions[0]), resource: kind.Resource, firstItemOnly: true, metadataOnly: true, take: r.take}
	_, allowed, err := r.list(ctx, kind, q)
	limitedToNamespaces := kind.Namespaced && len(r.limits.namespaces) > 0
	switch {
	case errors.Is(err, errOutsideLimits):
		return nil
	case !limitedToNamespaces || allowed == nil && !isForbidden(err):
		return []Trial{trialOf(q, err)}
	}
	var trials []Trial
	for _, q.namespace = range r.limits.namespaces {
		trial := trialOf(q, nil)
		trial.Forbidden = !slices.Contains(allowed, q.namespace)
		trials = append(trials, trial)
	}
	return trials
}
