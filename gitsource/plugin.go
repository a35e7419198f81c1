package gitsource

import (
	"encoding/json"
	"errors"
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
	// Options is JSON, with the keys of that tool's block in an Application's source.
	Options string
	// BuildOptions are the flags of kustomize build. Those of argocd-cm do not reach a plugin.
	BuildOptions string
}

// Validate says what is wrong with the entry.
func (p Plugin) Validate() error {
	if p.BuildOptions != "" && p.Renderer != "kustomize" {
		return errors.New("buildOptions are for the renderer kustomize")
	}
	_, _, err := p.apply(spec.Source{})
	return err
}

// apply gives the source as if it named the tool, and the type that Argo CD would then report.
func (p Plugin) apply(source spec.Source) (_ spec.Source, sourceType string, err error) {
	source.Plugin, source.Helm, source.Kustomize, source.Directory = nil, nil, nil, nil
	var block any
	switch p.Renderer {
	case "kustomize":
		source.Kustomize = &spec.Kustomize{}
		block, sourceType = source.Kustomize, "Kustomize"
	case "helm":
		source.Helm = &spec.Helm{}
		block, sourceType = source.Helm, "Helm"
	case "directory":
		source.Directory = &spec.Directory{}
		block, sourceType = source.Directory, "Directory"
	default:
		return source, "", fmt.Errorf("%q is no renderer: use kustomize, helm or directory", p.Renderer)
	}
	if p.Options == "" {
		return source, sourceType, nil
	}
	decoder := json.NewDecoder(strings.NewReader(p.Options))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(block); err != nil {
		return source, "", fmt.Errorf("options takes the keys of an Application's source.%s: %w", p.Renderer, err)
	}
	return source, sourceType, nil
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
		if found := slices.IndexFunc(c.plugins, func(p Plugin) bool { return p.Name == name }); isPlugin && found >= 0 {
			mapped[i] = c.plugins[found]
			request.Sources[i], request.SourceTypes[i], _ = mapped[i].apply(source) // Open has validated it.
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
	return job.Unavailable("%s, standing in for %s, cannot render it: %w", p.Renderer, p.describe(), err)
}
