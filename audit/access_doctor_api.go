package audit

import (
	"fmt"
	"maps"
	"slices"

	"github.com/driftaudit/driftaudit/gitsource"
)

// asksArgoCD reports whether Argo CD renders what we cannot.
func (g *gatherer) asksArgoCD() bool { return g.api != nil && g.api.problem == nil }

func (g *gatherer) diagnoseAPI() []Diagnosis {
	const subject = "Argo CD's API"
	switch {
	case g.api == nil:
		return nil
	case g.api.problem != nil:
		return []Diagnosis{{Subject: subject, Outcome: OutcomeFailure, Message: g.api.problem.Error()}}
	}
	message := fmt.Sprintf("version %s at %s, read as %s", g.api.session.Version, g.api.client.Host(), g.api.session.User)
	return []Diagnosis{{Subject: subject, Outcome: OutcomeOK, Message: message}}
}

// diagnosePlugins says of each plugin in use who will render its Applications.
func (g *gatherer) diagnosePlugins() []Diagnosis {
	users := map[string]int{}
	for _, entry := range g.entries {
		for _, plugin := range entry.Plugins() {
			if entry.Excluded == "" && !g.NoGit {
				users[plugin]++
			}
		}
	}
	var diagnoses []Diagnosis
	for _, plugin := range slices.Sorted(maps.Keys(users)) {
		diagnosis, applications := Diagnosis{Subject: "plugin " + plugin, Outcome: OutcomeOK}, counted(users[plugin], "Application")
		if plugin == "" {
			diagnosis.Subject = "plugins with no name"
		}
		switch mapped := slices.IndexFunc(g.Git.Plugins, func(p gitsource.Plugin) bool { return p.Name == plugin }); {
		case mapped >= 0:
			diagnosis.Message = g.Git.Plugins[mapped].Renderer + " stands in for it in " + applications
		case g.asksArgoCD():
			diagnosis.Message = "Argo CD renders its " + applications
		default:
			diagnosis.Outcome, diagnosis.Message = OutcomeWarning, "its "+applications+" will be partial"
			diagnosis.Fix = "Give --argocd-server and a read-only token, or map the plugin to a built-in renderer under plugins."
		}
		if !slices.Contains(g.ShowPluginValues, plugin) {
			diagnosis.Message += "; values are masked, unless its entry under plugins has showValues"
		}
		diagnoses = append(diagnoses, diagnosis)
	}
	return diagnoses
}
