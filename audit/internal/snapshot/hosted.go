package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/driftaudit/driftaudit/audit/internal/argoapi"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// ownContext stands for "in-cluster" as a context of a hosted Argo CD's destination: it is our cluster, and not Argo CD's.
const ownContext = "(our own cluster)"

// Hosted is an Argo CD that is known only by its API.
type Hosted struct {
	API     *argoapi.Client
	Session argoapi.Session
	// Settings holds keys of argocd-cm and argocd-cmd-params-cm. They come before what the API gives.
	Settings map[string]string
}

// hostedSource reads the control plane from Argo CD's API, and the clusters by their kubeconfig contexts.
type hostedSource struct {
	*liveSource
	Hosted
}

// OpenHosted prepares to read a hosted Argo CD and its destinations. It touches no network.
func OpenHosted(options Options, hosted Hosted) Source {
	options.Log = cmp.Or(options.Log, slog.New(slog.DiscardHandler))
	options.ClusterContexts = maps.Clone(options.ClusterContexts)
	for destination, context := range options.ClusterContexts {
		if context == localName {
			options.ClusterContexts[destination] = cmp.Or(options.Context, ownContext)
		}
	}
	return &hostedSource{&liveSource{options: options, tuning: defaultTuning, readers: map[*Cluster]*reader{}}, hosted}
}

func (s *hostedSource) ControlPlane(ctx context.Context) (*ControlPlane, *Private, error) {
	started, in := time.Now().UTC().Truncate(time.Second), newIntake(s.options.Masker)
	settings, err := s.API.Settings(ctx)
	if err != nil {
		return nil, nil, err
	}
	s.installations = installations{chosen: settings.Namespace}
	var objects []*kube.Object
	collect := func(content kube.Content) error {
		object, err := in.take(content)
		objects = append(objects, object)
		return err
	}
	if err := errors.Join(s.API.Applications(ctx, collect), s.API.Projects(ctx, collect), s.readClusters(ctx)); err != nil {
		return nil, nil, err
	}
	for _, configMap := range s.configMaps(settings, namespacesOf(objects, isApplication)) {
		if err := collect(configMap); err != nil {
			return nil, nil, err
		}
	}
	plane, err := s.installations.controlPlane(objects, fmt.Sprintf("the API at %s, as %s may see it,", s.API.Host(), s.Session.User))
	if err != nil {
		return nil, nil, err
	}
	plane.Time, plane.Live, plane.MaskKeyID, plane.Version = started, true, s.options.Masker.KeyID(), s.Session.Version
	plane.teach(s.options.Masker)
	s.warnOfUnseen(ctx, plane)
	return plane, in.private(plane.Namespace), nil
}

// readClusters links names to servers. The API gives no credentials.
func (s *hostedSource) readClusters(ctx context.Context) error {
	clusters, err := s.API.Clusters(ctx)
	var secrets []argoSecret
	for _, cluster := range clusters {
		secrets = append(secrets, argoSecret{
			skipReconcile: strings.EqualFold(cluster.Annotations[kube.ArgoCDPrefix+"skip-reconcile"], "true"),
			data: map[string]string{
				"name": cluster.Name, "server": cluster.Server,
				"namespaces": strings.Join(cluster.Namespaces, ","), "clusterResources": strconv.FormatBool(cluster.ClusterResources),
			},
		})
	}
	s.clusters = newDirectory(secrets, s.options.ClusterContexts, needsContext)
	return err
}

const needsContext = "has no entry in clusterContexts, which a hosted Argo CD needs for each destination"

// Cluster reads nothing without a context: kubernetes.default.svc is the host's cluster, and not the one that we run in.
func (s *hostedSource) Cluster(ctx context.Context, destination Destination) *Cluster {
	return s.clusters.cluster(destination, func(e *entry) *Cluster {
		cluster := e.newCluster("")
		if e.context == "" {
			cluster.Problem = fmt.Sprintf("the cluster %s %s", cluster.Name, needsContext)
		} else if err := s.connect(ctx, e, cluster); err != nil {
			cluster.Problem = fmt.Sprintf("cannot read the cluster %s: %s", cluster.Name, describe(err))
		}
		return cluster
	})
}

func (s *hostedSource) Applications(ctx context.Context) ([]*kube.Object, error) {
	var objects []*kube.Object
	err := s.API.Applications(ctx, func(content kube.Content) error {
		object, err := s.take(content)
		objects = append(objects, object)
		return err
	})
	if err != nil {
		return nil, err
	}
	return s.installations.applications(objects), nil
}

func (s *hostedSource) Identity() string { return s.Session.User }

func (*hostedSource) TryControlPlane(context.Context) []Trial { return nil }
