package gitsource

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/gitsource/internal/job"
	"github.com/driftaudit/driftaudit/gitsource/spec"
)

// Plugin has a built-in renderer stand in for a config management plugin that does no more than run that tool.
type Plugin struct {
	// Name is the one in an Application's source.plugin. Empty means any plugin that Argo CD discovers by itself.
	Name string
	// Renderer is "kustomize", "helm" or "directory".
	Renderer string
	// BuildOptions are the flags of kustomize build. Those of argocd-cm do not reach a plugin.
	BuildOptions string
	// These are as in an Application's source. Only the Renderer's may be set.
	Kustomize *spec.Kustomize
	Helm      *spec.Helm
	Directory *spec.Directory
}

// Validate says what is wrong with the entry.
func (p Plugin) Validate() error {
	hasOptions := map[string]bool{"kustomize": p.Kustomize != nil || p.BuildOptions != "", "helm": p.Helm != nil, "directory": p.Directory != nil}
	if _, known := hasOptions[p.Renderer]; !known {
		return fmt.Errorf("%q is no renderer: use kustomize, helm or directory", p.Renderer)
	}
	for tool, given := range hasOptions {
		if given && tool != p.Renderer {
			return fmt.Errorf("it has options for %s, and its renderer is %s", tool, p.Renderer)
		}
	}
	return nil
}

// apply gives the source as if it named the tool, and the type that Argo CD would then report.
func (p Plugin) apply(source spec.Source) (_ spec.Source, sourceType string) {
	source.Plugin, source.Helm, source.Kustomize, source.Directory = nil, nil, nil, nil
	switch p.Renderer {
	case "kustomize":
		source.Kustomize = cmp.Or(p.Kustomize, &spec.Kustomize{})
		return source, "Kustomize"
	case "helm":
		source.Helm = cmp.Or(p.Helm, &spec.Helm{})
		return source, "Helm"
	default:
		source.Directory = cmp.Or(p.Directory, &spec.Directory{})
		return source, "Directory"
	}
}

// pluginOf reports whether a plugin renders a source, and gives its name if the source has that.
func (r Request) pluginOf(index int) (name string, isPlugin bool) {
	if plugin := r.Sources[index].Plugin; plugin != nil {
		return plugin.Name, true
	}
	return "", at(r.SourceTypes, index) == "Plugin"
}

// standIn gives the request with the mapped plugins replaced by their renderers, and those plugins by their source.
func (c *Client) standIn(request Request) (Request, map[int]Plugin) {
	mapped := map[int]Plugin{}
	request.Sources = slices.Clone(request.Sources)
	request.SourceTypes = slices.Concat(request.SourceTypes, make([]string, len(request.Sources)))[:len(request.Sources)]
	for i, source := range request.Sources {
		name, isPlugin := request.pluginOf(i)
		if found := slices.IndexFunc(*c.plugins, func(p Plugin) bool { return p.Name == name }); isPlugin && found >= 0 {
			mapped[i] = (*c.plugins)[found]
			request.Sources[i], request.SourceTypes[i] = mapped[i].apply(source)
		}
	}
	return request, mapped
}

func (p Plugin) describe() string {
	if p.Name == "" {
		return "a plugin"
	}
	return "the plugin " + p.Name
}

// blame makes a failure one of the mapping: it shows no fault in the source, which the plugin itself may render.
func (p Plugin) blame(err error) error {
	if err == nil {
		return nil
	}
	cause := strings.ReplaceAll(err.Error(), "kustomize.buildOptions of argocd-cm", "the mapping's buildOptions")
	return job.Unavailable("%s, standing in for %s, cannot render it: %s", p.Renderer, p.describe(), cause)
}
