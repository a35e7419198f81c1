package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// query lists a built-in kind, for which no discovery is needed.
func (s *liveSource) query(kind schema.GroupKind, namespace string) query {
	builtin := builtinKinds()[kind]
	return query{kind: kind.WithVersion(builtin.Versions[0]), resource: builtin.Resource, namespace: namespace, take: s.take}
}

func (s *liveSource) configMapQuery(namespace, name string) query {
	q := s.query(configMapKind, namespace)
	q.name = name
	return q
}

func (s *liveSource) secretsQuery(namespace string) query {
	q := s.query(secretKind, namespace)
	q.labels = secretTypeLabel + " in (repository,repo-creds,cluster)"
	return q
}

func (s *liveSource) ControlPlane(ctx context.Context) (*ControlPlane, *Private, error) {
	started, in := time.Now().UTC().Truncate(time.Second), newIntake(s.options.Masker)
	settings, err := s.own.list(ctx, s.configMapQuery("", settingsName))
	if err != nil && !isForbidden(err) {
		return nil, nil, s.failed("configmaps", err)
	}
	applications, err := s.findApplications(ctx, settings.objects, in)
	if err != nil {
		return nil, nil, err
	}
	if s.installations, err = findInstallations(slices.Concat(settings.objects, applications), s.options.ArgoCDNamespace); err != nil {
		return nil, nil, err
	}
	objects, forbidden, err := s.readSettings(ctx)
	if err != nil {
		return nil, nil, err
	}
	plane, err := s.installations.controlPlane(append(objects, applications...), "the cluster at "+s.own.base.Host)
	if err != nil {
		return nil, nil, err
	}
	plane.Time, plane.Live, plane.MaskKeyID = started, true, s.options.Masker.KeyID()
	plane.teach(s.options.Masker)
	for _, resource := range forbidden {
		if resource.Group != statefulSetKind.Group || plane.Controller == nil {
			plane.warn("Listing %s in the namespace %s is forbidden, so some of Argo CD's settings are not known.", resource, plane.Namespace)
		}
	}
	if plane.OtherNamespacesUnread = s.applicationsIn != ""; plane.OtherNamespacesUnread {
		plane.warn("Applications may be listed only in the namespace %s. Any in other namespaces were not audited.", s.applicationsIn)
	}
	s.readCredentials(ctx, plane, in)
	private := in.private(plane.Namespace)
	private.Repositories = append(private.Repositories, s.legacyRepositories(ctx, plane)...)
	return plane, private, nil
}

func (s *liveSource) failed(resource string, err error) error {
	return fmt.Errorf("cannot list %s at %s: %s", resource, s.own.base.Host, describe(err))
}

// likelyNamespaces are where Argo CD may be, for an account that cannot look everywhere.
func (s *liveSource) likelyNamespaces(settings []*kube.Object) []string {
	if s.options.ArgoCDNamespace != "" {
		return []string{s.options.ArgoCDNamespace}
	}
	return append(namespacesOf(settings, isSettings), cmp.Or(s.credentials.namespace, defaultNamespace), defaultNamespace)
}

func (s *liveSource) findApplications(ctx context.Context, settings []*kube.Object, in *intake) ([]*kube.Object, error) {
	var firstErr error
	for _, namespace := range slices.Concat([]string{""}, s.likelyNamespaces(settings)) {
		q := s.query(applicationKind, namespace)
		q.take = in.take
		found, err := s.own.list(ctx, q)
		switch {
		case err == nil:
			s.applicationsIn = namespace
			return found.objects, nil
		case statusOf(err) == http.StatusNotFound:
			return nil, fmt.Errorf("the cluster at %s has %w: it does not serve that kind, so Argo CD is not installed there",
				s.own.base.Host, ErrNoApplications)
		case !isForbidden(err):
			return nil, s.failed("Applications", err)
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return nil, fmt.Errorf("%w; driftaudit doctor prints the rules to grant, and --argocd-namespace names a namespace to try",
		s.failed("Applications", firstErr))
}

func (s *liveSource) settingsQueries(namespace string) []query {
	queries := []query{s.query(projectKind, namespace), s.query(statefulSetKind, namespace), s.query(deploymentKind, namespace)}
	for _, name := range configMapNames {
		queries = append(queries, s.configMapQuery(namespace, name))
	}
	return queries
}

// readSettings goes on without what is forbidden. Any other fault ends the run: judged by default settings for one
// week, findings would come and go for no reason.
func (s *liveSource) readSettings(ctx context.Context) (objects []*kube.Object, forbidden []schema.GroupResource, err error) {
	queries := s.settingsQueries(s.installations.chosen)
	found, errs := make([]page, len(queries)), make([]error, len(queries))
	var group errgroup.Group
	group.SetLimit(kindsAtOnce)
	for i, q := range queries {
		group.Go(func() error { found[i], errs[i] = s.own.list(ctx, q); return nil })
	}
	_ = group.Wait() // Faults are kept with their queries.
	for i, q := range queries {
		switch err := errs[i]; {
		case isForbidden(err):
			forbidden = append(forbidden, q.groupResource())
		case err != nil && statusOf(err) != http.StatusNotFound:
			return nil, nil, s.failed(q.groupResource().String(), err)
		}
		objects = append(objects, found[i].objects...)
	}
	return objects, forbidden, nil
}

func (s *liveSource) readCredentials(ctx context.Context, plane *ControlPlane, in *intake) {
	q := s.secretsQuery(plane.Namespace)
	q.take = in.take
	whyUnknown := "has no cluster Secret in Argo CD: " + mapItInstead
	if _, err := s.own.list(ctx, q); err != nil {
		clear(in.secrets)
		reason := describe(err)
		if isForbidden(err) {
			reason = "forbidden"
		}
		plane.warn("Argo CD's repository and cluster credentials could not be read (listing secrets in the namespace %s: %s). "+
			"Private repositories and other clusters need credentials of their own.", plane.Namespace, reason)
		whyUnknown = "is not known, as Argo CD's cluster Secrets could not be read: " + mapItInstead
	}
	s.clusters = newDirectory(in.secretsOf(plane.Namespace, "cluster"), s.options.ClusterContexts, whyUnknown)
}

func (s *liveSource) Applications(ctx context.Context) ([]*kube.Object, error) {
	found, err := s.own.list(ctx, s.query(applicationKind, s.applicationsIn))
	if err != nil {
		return nil, s.failed("Applications", err)
	}
	return s.installations.applications(found.objects), nil
}
