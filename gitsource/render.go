package gitsource

import (
	"cmp"
	"context"
	"strings"

	"github.com/driftaudit/driftaudit/gitsource/internal/job"
	"github.com/driftaudit/driftaudit/gitsource/internal/renderer"
)

// Render renders an Application's sources.
func (c *Client) Render(ctx context.Context, request Request) (*Rendering, error) {
	renders, err := c.renderAll(ctx, request)
	if err != nil {
		return nil, presentable(ctx, err)
	}
	rendering := &Rendering{Files: filesOf(request, renders)}
	for _, render := range renders {
		source := render.source.RenderedSource
		source.Renderer = render.result.Renderer
		rendering.Sources = append(rendering.Sources, source)
		for _, manifest := range render.result.Manifests {
			rendering.Manifests = append(rendering.Manifests, Manifest(manifest))
		}
		for _, missed := range render.result.Missed {
			rendering.Missed = append(rendering.Missed, MissedObject(missed))
		}
	}
	return rendering, nil
}

// sourceRender is one source's output, and what was read to make it.
type sourceRender struct {
	source *openSource
	result job.Result
	steps  []step
	// folder is set where nothing was rendered, and anything in it may matter.
	folder string
}

func (c *Client) renderAll(ctx context.Context, request Request) ([]sourceRender, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	request, standIns := c.standIn(request)
	request = request.normalized()
	for i, source := range request.Sources {
		if _, isPlugin := request.pluginOf(i); isPlugin {
			return nil, request.blame(i, renderer.NeedsPlugin(source))
		}
	}
	sources, err := c.openAll(ctx, request)
	if err != nil {
		return nil, err
	}
	renders := make([]sourceRender, len(sources))
	for i, source := range request.Sources {
		renders[i].source = sources[i]
		if request.rendersNothing(source) {
			continue
		}
		host := &host{ctx: ctx, client: c, request: request, sources: sources, own: sources[i]}
		work := request.job(i)
		plugin, standsIn := standIns[i]
		if standsIn {
			work.Settings = map[string]string{"kustomize.buildOptions": plugin.BuildOptions}
		}
		renders[i].result, renders[i].steps, err = c.renderSource(ctx, work, host)
		if standsIn {
			renders[i].result.Renderer += " in place of " + plugin.describe()
			err = plugin.blame(err)
		}
		if err != nil {
			return nil, request.blame(i, err)
		}
	}
	return renders, nil
}

func (r Request) job(index int) job.Job {
	work := job.Job{
		Source:       r.Sources[index],
		Name:         r.Name,
		InstanceName: cmp.Or(r.InstanceName, r.Name),
		Project:      r.Project,
		Namespace:    r.Namespace,
		KubeVersion:  r.KubeVersion,
		APIVersions:  r.APIVersions,
		ArgoCD:       r.argoCD(),
		Settings:     map[string]string{},
		ShiftClock:   r.Again,
	}
	for _, source := range r.Sources {
		if source.Ref != "" {
			work.Refs = append(work.Refs, source.Ref)
		}
	}
	for key, value := range r.Settings {
		if tool, _, _ := strings.Cut(key, "."); tool == "helm" || tool == "kustomize" || tool == "jsonnet" {
			work.Settings[key] = value
		}
	}
	return work
}
