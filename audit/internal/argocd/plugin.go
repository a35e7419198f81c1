package argocd

import (
	"slices"
	"strings"
)

// Plugins names the plugins that render the Application. One that Argo CD discovered has the empty name, and so has a
// Helm plugin, such as the one behind a secrets:// values file.
func (a *Application) Plugins() []string {
	var names []string
	compared, _ := a.Compared()
	for i, source := range compared {
		if types := a.Status.Types(); source.Plugin == nil && i < len(types) && types[i] == "Plugin" {
			names = append(names, "")
		}
	}
	for _, source := range slices.Concat(compared, a.SpecSources()) {
		switch {
		case source.Plugin != nil:
			names = append(names, source.Plugin.Name)
		case source.Helm != nil && slices.ContainsFunc(source.Helm.ValueFiles, needsHelmPlugin):
			names = append(names, "")
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func needsHelmPlugin(valueFile string) bool {
	scheme, _, isURL := strings.Cut(valueFile, "://")
	return isURL && scheme != "http" && scheme != "https"
}
