package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// reader lists the kinds of one live cluster.
type reader struct {
	client  *client
	cluster *Cluster
	limits  limits
	take    func(kube.Content) (*kube.Object, error)

	// reading lets one Plan be read at a time.
	reading sync.Mutex
	// down is set once the server has stopped answering, so that the remaining kinds do not each wait for it.
	down atomic.Pointer[error]
}

func (r *reader) read(ctx context.Context, plan Plan) {
	r.reading.Lock()
	defer r.reading.Unlock()
	var group errgroup.Group
	group.SetLimit(kindsAtOnce)
	listings := r.cluster.sortedListings()
	// The kinds of Git come first, in case the run is stopped.
	for _, l := range listings {
		if versions, wanted := plan.Full[l.GroupKind]; wanted && l.Problem == "" {
			group.Go(func() error { r.cluster.store(r.readWhole(ctx, l, versions)); return nil })
		}
	}
	for _, l := range listings {
		_, wantedWhole := plan.Full[l.GroupKind]
		untried := !wantedWhole && l.Problem == "" && len(l.read) == 0
		if plan.Rest && untried && !isShortLived(l.GroupKind) {
			group.Go(func() error { r.cluster.store(r.readVersion(ctx, l, l.Versions[0], true)); return nil })
		}
	}
	_ = group.Wait() // Faults are kept with their kinds.
}

func (r *reader) readWhole(ctx context.Context, l *listing, wanted []string) *listing {
	if l.MetadataOnly {
		l = l.emptied("")
	}
	var failed *listing
	for _, version := range l.Versions {
		// The preferred version stands in for one that is not served.
		isFallback := version == l.Versions[0] &&
			(len(wanted) == 0 || slices.ContainsFunc(wanted, func(v string) bool { return !slices.Contains(l.Versions, v) }))
		if slices.Contains(l.read, version) || !isFallback && !slices.Contains(wanted, version) {
			continue
		}
		if next := r.readVersion(ctx, l, version, false); next.Problem == "" {
			l = next
		} else {
			failed = cmp.Or(failed, next)
		}
	}
	// One version that cannot be converted does not undo the others: Get then gives the version that was read.
	if failed != nil && len(l.read) == 0 {
		return failed
	}
	return l
}

func (r *reader) readVersion(ctx context.Context, l *listing, version string, metadataOnly bool) *listing {
	found, namespaces, err := r.list(ctx, &l.Kind, query{
		kind: l.WithVersion(version), resource: l.Resource, metadataOnly: metadataOnly, take: r.take,
		// Pods are many, and only one that was made by hand can matter.
		unownedOnly: metadataOnly && l.GroupKind == schema.GroupKind{Kind: "Pod"},
	})
	if err != nil {
		r.client.log.Debug("cannot list", "cluster", r.cluster.Name, "kind", l.resourceName(), "version", version, "error", describe(err))
		return l.emptied(fmt.Sprintf("cannot list %s: %s", l.resourceName(), describe(err)))
	}
	next := l.with(found.objects)
	if len(l.read) == 0 {
		next.MetadataOnly, next.ResourceVersion, next.namespaces = metadataOnly, found.resourceVersion, namespaces
	}
	next.read = append(slices.Clone(l.read), version)
	return next
}

var errOutsideLimits = errors.New("the cluster Secret limits Argo CD to some namespaces, without clusterResources")

// list reads a kind in the whole cluster or else in the Secret's namespaces, and then says in which.
func (r *reader) list(ctx context.Context, kind *Kind, q query) (found page, namespaces []string, err error) {
	switch {
	case r.limits.confine() && !kind.Namespaced && !r.limits.clusterResources:
		return page{}, nil, errOutsideLimits
	case !r.limits.confine() || !kind.Namespaced:
		if found, err = r.ask(ctx, q); !isForbidden(err) || !kind.Namespaced {
			return found, nil, err
		}
	}
	for _, namespace := range r.limits.namespaces {
		q.namespace = namespace
		part, partErr := r.ask(ctx, q)
		switch {
		case partErr == nil:
			found.objects, found.resourceVersion = append(found.objects, part.objects...), part.resourceVersion
			namespaces = append(namespaces, namespace)
		case !isForbidden(partErr):
			return page{}, nil, partErr
		}
		err = cmp.Or(partErr, err)
	}
	if len(namespaces) == 0 {
		return page{}, nil, err
	}
	return found, namespaces, nil
}

// ask lists, and tells a kind that is broken from a server that is.
func (r *reader) ask(ctx context.Context, q query) (page, error) {
	if err := r.down.Load(); err != nil {
		return page{}, *err
	}
	found, err := r.client.list(ctx, q)
	if isTransient(err) && ctx.Err() == nil && r.down.Load() == nil {
		if _, probeErr := r.client.list(ctx, r.systemNamespaceQuery()); isTransient(probeErr) && ctx.Err() == nil {
			r.down.Store(new(fmt.Errorf("the API server stopped answering: %s", describe(probeErr))))
		}
	}
	return found, err
}

func (r *reader) systemNamespaceQuery() query {
	return query{kind: namespaceKind.WithVersion("v1"), resource: "namespaces", name: systemNamespace, metadataOnly: true, take: r.take}
}

// uid gives "" where namespaces cannot be read.
func (r *reader) uid(ctx context.Context) string {
	found, err := r.client.list(ctx, r.systemNamespaceQuery())
	if err != nil || len(found.objects) == 0 {
		return ""
	}
	return kube.String(found.objects[0].Content(), "metadata", "uid")
}
