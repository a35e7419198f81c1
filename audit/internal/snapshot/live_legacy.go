package snapshot

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// legacyLists are the keys under which argocd-cm may list repositories before 3.0, and whether their URLs are prefixes.
var legacyLists = map[string]bool{"repositories": false, "helm.repositories": false, "repository.credentials": true}

// legacyNames maps the keys of such an entry to those of a repository Secret, where they differ by more than "Secret".
var legacyNames = map[string]string{ //nolint:gosec // The names of keys.
	"certSecret": "tlsClientCertData", "keySecret": "tlsClientCertKey", "enableOci": "enableOCI", "insecureIgnoreHostKey": "insecure",
}

// legacyRepositories reads the repositories that argocd-cm lists, with the values of the Secrets that they refer to.
func (s *liveSource) legacyRepositories(ctx context.Context, plane *ControlPlane) []RepositorySecret {
	var repositories []RepositorySecret
	read := map[string]kube.Content{}
	for _, key := range slices.Sorted(maps.Keys(legacyLists)) {
		if kube.String(plane.ConfigMaps[settingsName].Content(), "data", key) == "" {
			continue
		}
		var entries []kube.Content
		listed := kube.String(s.unmasked(ctx, s.configMapQuery(plane.Namespace, settingsName)), "data", key)
		if yaml.Unmarshal([]byte(listed), &entries, func(d *json.Decoder) *json.Decoder { d.UseNumber(); return d }) != nil {
			plane.warn("The key %s of argocd-cm does not load, so the repositories that it lists have no credentials.", key)
		}
		for _, entry := range entries {
			data := legacyData(entry, func(name string) kube.Content {
				if _, tried := read[name]; !tried {
					q := s.query(secretKind, plane.Namespace)
					q.name = name
					read[name] = s.unmasked(ctx, q)
				}
				return read[name]
			})
			repositories = append(repositories, RepositorySecret{Template: legacyLists[key], Data: data, InConfigMap: true})
		}
	}
	return repositories
}

func legacyData(entry kube.Content, secret func(name string) kube.Content) map[string]string {
	data := map[string]string{}
	for field, value := range entry {
		text := fmt.Sprint(value)
		if reference := kube.Map(value); reference != nil {
			name := kube.String(reference, "name")
			if name == "" {
				continue
			}
			decoded, _ := base64.StdEncoding.DecodeString(kube.String(secret(name), "data", kube.String(reference, "key")))
			text = strings.TrimSpace(string(decoded))
		}
		data[cmp.Or(legacyNames[field], strings.TrimSuffix(field, "Secret"))] = text
	}
	return data
}

// unmasked gives the one object that a query names, or nil. A repository that then lacks its credentials says so when it is fetched.
func (s *liveSource) unmasked(ctx context.Context, q query) kube.Content {
	q.take = kube.NewObject
	if found, err := s.own.list(ctx, q); err == nil && len(found.objects) == 1 {
		return found.objects[0].Content()
	}
	return nil
}
