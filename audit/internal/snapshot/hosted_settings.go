package snapshot

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/argoapi"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// configMaps writes what the API and the user tell as the two ConfigMaps, so that a snapshot holds it as any other.
func (s *hostedSource) configMaps(settings argoapi.Settings, applicationNamespaces []string) []kube.Content {
	data := map[string]string{
		// The API lists only the Applications that are Argo CD's.
		"application.namespaces": strings.Join(applicationNamespaces, ","),
		// With a guessed period, a verdict could be called stale that is not.
		"timeout.reconciliation": "0s",
	}
	maps.Copy(data, settings.Data)
	maps.Copy(data, s.Settings)
	named := func(name string) kube.Content {
		return kube.Content{"apiVersion": "v1", "kind": "ConfigMap", "metadata": kube.Content{"namespace": settings.Namespace, "name": name}}
	}
	main, parameters := named(settingsName), named("argocd-cmd-params-cm")
	for key, value := range data {
		if part, _, _ := strings.Cut(key, "."); part == "controller" || part == "reposerver" || key == "application.namespaces" {
			kube.Set(parameters, value, "data", key)
		} else {
			kube.Set(main, value, "data", key)
		}
	}
	return []kube.Content{main, parameters}
}

func (s *hostedSource) warnOfUnseen(ctx context.Context, plane *ControlPlane) {
	unseen := slices.DeleteFunc(slices.Clone(argoapi.UnseenSettings), func(key string) bool { _, given := s.Settings[key]; return given })
	if len(unseen) > 0 {
		plane.warn("Argo CD's API does not give these settings, so they were taken to be unset: %s. Give them in argocdSettings; "+
			"an empty value says that one is unset.", strings.Join(unseen, ", "))
	}
	if all, err := s.API.MayGetAll(ctx); err != nil || !all {
		plane.warn("The account %s may not get every Application, and the API silently leaves out the others. Any such were not audited, "+
			"and their objects may be reported as having no Application.", s.Session.User)
	}
}
