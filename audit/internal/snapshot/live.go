package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// liveSource reads API servers.
type liveSource struct {
	options Options
	tuning  tuning
	// own reaches Argo CD's cluster.
	own         *client
	credentials credentials

	// ControlPlane sets these.
	installations installations
	// applicationsIn is the one namespace in which Applications may be listed, or "" for all.
	applicationsIn string
	clusters       *directory

	arena kube.Arena

	mu      sync.Mutex
	readers map[*Cluster]*reader
}

// OpenLive prepares to read Argo CD's cluster and its destinations. It touches no network.
func OpenLive(options Options) (Source, error) { return openLive(options, defaultTuning) }

func openLive(options Options, tuning tuning) (Source, error) {
	options.Log = cmp.Or(options.Log, slog.New(slog.DiscardHandler))
	own, err := fromKubeconfig(options.Kubeconfig, options.Context)
	if err != nil {
		return nil, err
	}
	client, err := newClient(own.config, tuning, options.Log)
	if err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig: %s", describe(err))
	}
	options.ClusterContexts = maps.Clone(options.ClusterContexts)
	for destination, context := range options.ClusterContexts {
		switch context {
		case "":
			return nil, fmt.Errorf("clusterContexts gives no context for %s", destination)
		case own.context:
			options.ClusterContexts[destination] = localName
		}
	}
	return &liveSource{options: options, tuning: tuning, own: client, credentials: own, readers: map[*Cluster]*reader{}}, nil
}

func (s *liveSource) Cluster(ctx context.Context, destination Destination) *Cluster {
	return s.clusters.cluster(destination, func(e *entry) *Cluster {
		cluster := e.newCluster("")
		if err := s.connect(ctx, e, cluster); err != nil {
			cluster.Problem = fmt.Sprintf("cannot read the cluster %s: %s", cluster.Name, describe(err))
		}
		return cluster
	})
}

func (s *liveSource) connect(ctx context.Context, e *entry, cluster *Cluster) error {
	r := &reader{client: s.own, cluster: cluster, take: s.take}
	credentials, err := s.credentialsFor(e)
	if err != nil {
		return err
	}
	if !e.local {
		if r.client, err = newClient(credentials.config, s.tuning, s.options.Log); err != nil {
			return err
		}
	}
	if e.secret != nil {
		r.limits = limitsOf(e.secret)
		r.limits.binding = !e.local && e.context == ""
	}
	cluster.ReadBy = credentials.identity()
	if err := r.client.discover(ctx, cluster); err != nil {
		return err
	}
	cluster.UID = r.uid(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.readers[cluster] = r
	return nil
}

func (s *liveSource) credentialsFor(e *entry) (credentials, error) {
	switch {
	case e.local:
		return s.credentials, nil
	case e.context != "":
		return fromKubeconfig(s.options.Kubeconfig, e.context)
	default:
		return fromSecret(e.secret, s.options)
	}
}

func (s *liveSource) take(content kube.Content) (*kube.Object, error) {
	object, err := compact(s.options.Masker, content)
	return s.arena.Keep(object), err
}

// readerOf gives nil for a cluster that could not be reached.
func (s *liveSource) readerOf(cluster *Cluster) *reader {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.readers[cluster]
}

func (s *liveSource) List(ctx context.Context, cluster *Cluster, plan Plan) {
	if r := s.readerOf(cluster); r != nil {
		r.read(ctx, plan)
	}
}

// limits are the namespaces to which a cluster Secret confines Argo CD.
type limits struct {
	namespaces       []string
	clusterResources bool
	// binding is set where the Secret's credentials are used. Other credentials first try the whole cluster.
	binding bool
}

func limitsOf(secret *argoSecret) limits {
	namespaces := splitList(secret.data["namespaces"])
	slices.Sort(namespaces)
	return limits{namespaces: slices.Compact(namespaces), clusterResources: secret.data["clusterResources"] == "true"}
}

// confine reports whether nothing outside the namespaces is to be tried.
func (l limits) confine() bool { return l.binding && len(l.namespaces) > 0 }
