package argoapi

import (
	"context"
	"encoding/json"
	"net/url"
	"strconv"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// Applications gives visit each Application that the token may get, unmasked, as a cluster would give it.
func (c *Client) Applications(ctx context.Context, visit func(kube.Content) error) error {
	return c.list(ctx, applicationsRoute, "Application", visit)
}

// Projects does the same for AppProjects.
func (c *Client) Projects(ctx context.Context, visit func(kube.Content) error) error {
	return c.list(ctx, projectsRoute, "AppProject", visit)
}

func (c *Client) list(ctx context.Context, route, kind string, visit func(kube.Content) error) error {
	var list struct {
		Items []json.RawMessage `json:"items"`
	}
	if err := c.get(ctx, route, nil, &list); err != nil {
		return err
	}
	for _, item := range list.Items {
		content, err := kube.Decode(item)
		if err != nil || content == nil {
			return c.explain(errNotTheAPI)
		}
		content["apiVersion"], content["kind"] = "argoproj.io/v1alpha1", kind
		if err := visit(content); err != nil {
			return err
		}
	}
	return nil
}

// Cluster is a destination, without its credentials.
type Cluster struct {
	Name             string            `json:"name"`
	Server           string            `json:"server"`
	Namespaces       []string          `json:"namespaces"`
	ClusterResources bool              `json:"clusterResources"`
	Annotations      map[string]string `json:"annotations"`
}

// Clusters gives those that the token may get.
func (c *Client) Clusters(ctx context.Context) ([]Cluster, error) {
	var list struct {
		Items []Cluster `json:"items"`
	}
	err := c.get(ctx, clustersRoute, nil, &list)
	return list.Items, err
}

// Manifests has Argo CD render an Application's present spec, with each source at its revision where one is given.
// A Secret's values come as plus signs. Nothing else is masked.
func (c *Client) Manifests(ctx context.Context, namespace, name string, revisions []string) ([]kube.Content, error) {
	query := url.Values{"appNamespace": {namespace}}
	for i, revision := range revisions {
		if revision == "" {
			continue
		}
		// Argo CD reads this pair for spec.sources, even if that has one entry, and revision for spec.source.
		query.Add("sourcePositions", strconv.Itoa(i+1))
		query.Add("revisions", revision)
		if len(revisions) == 1 {
			query.Set("revision", revision)
		}
	}
	var answer struct {
		Manifests []string `json:"manifests"`
	}
	if err := c.get(ctx, applicationsRoute+"/"+url.PathEscape(name)+"/manifests", query, &answer); err != nil {
		return nil, err
	}
	var manifests []kube.Content
	for _, manifest := range answer.Manifests {
		content, err := kube.Decode([]byte(manifest))
		if err != nil {
			return nil, c.explain(errNotTheAPI)
		}
		if content != nil {
			manifests = append(manifests, content)
		}
	}
	return manifests, nil
}
