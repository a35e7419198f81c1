package snapshot

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
)

// discover fills in the cluster's version and kinds. A broken aggregated API leaves only its own group uncertain.
func (c *client) discover(ctx context.Context, cluster *Cluster) error {
	err := c.retry(ctx, "version", func(ctx context.Context) error {
		version, err := c.discovery.ServerVersionWithContext(ctx)
		if err == nil {
			cluster.KubeVersion = version.GitVersion
		}
		return err
	})
	if err != nil && !isForbidden(err) {
		return err
	}
	var groups []*metav1.APIGroup
	var lists []*metav1.APIResourceList
	partial := &discovery.ErrGroupDiscoveryFailed{}
	err = c.retry(ctx, "discovery", func(ctx context.Context) (err error) {
		groups, lists, err = c.discovery.ServerGroupsAndResourcesWithContext(ctx)
		if errors.As(err, &partial) {
			return nil
		}
		return err
	})
	if err != nil {
		return err
	}
	for _, l := range listingsOf(groups, lists) {
		cluster.store(l)
	}
	cluster.scope.Unwatchable = unwatchableKinds(lists)
	cluster.scope.UncertainGroups = map[string]string{}
	for groupVersion := range partial.Groups {
		cluster.scope.UncertainGroups[groupVersion.Group] = fmt.Sprintf(
			"the API group %q does not answer discovery: see kubectl get apiservices", groupVersion.Group)
	}
	// Were this let through, every object of Git would be of a kind that is not served.
	if cluster.Kind(namespaceKind) == nil {
		return errors.New("discovery lists no core API")
	}
	return nil
}

func unwatchableKinds(lists []*metav1.APIResourceList) []string {
	var kinds []string
	for _, list := range lists {
		for _, resource := range list.APIResources {
			if !strings.Contains(resource.Name, "/") && slices.Contains(resource.Verbs, "list") && !slices.Contains(resource.Verbs, "watch") {
				kinds = append(kinds, schema.FromAPIVersionAndKind(list.GroupVersion, resource.Kind).GroupKind().String())
			}
		}
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}

func listingsOf(groups []*metav1.APIGroup, lists []*metav1.APIResourceList) map[schema.GroupKind]*listing {
	resources := map[string][]metav1.APIResource{}
	for _, list := range lists {
		resources[list.GroupVersion] = list.APIResources
	}
	listings := map[schema.GroupKind]*listing{}
	for _, group := range groups {
		for _, version := range slices.Concat([]metav1.GroupVersionForDiscovery{group.PreferredVersion}, group.Versions) {
			for _, resource := range resources[version.GroupVersion] {
				if strings.Contains(resource.Name, "/") || !slices.Contains(resource.Verbs, "list") {
					continue
				}
				kind := schema.GroupKind{Group: group.Name, Kind: resource.Kind}
				if listings[kind] == nil {
					listings[kind] = &listing{Kind: Kind{GroupKind: kind, Resource: resource.Name, Namespaced: resource.Namespaced}}
				}
				if l := listings[kind]; !slices.Contains(l.Versions, version.Version) {
					l.Versions = append(l.Versions, version.Version)
				}
			}
		}
	}
	return listings
}
