package audit

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"regexp"
	"sync"

	"github.com/driftaudit/driftaudit/audit/internal/argoapi"
	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/gitsource"
	"github.com/driftaudit/driftaudit/gitsource/spec"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
)

// argoRenderer has Argo CD render what we cannot.
type argoRenderer struct {
	client  *argoapi.Client
	session argoapi.Session
	// problem says why it could not be reached.
	problem error

	once sync.Once
	// applications holds what the API would render, by ID.
	applications map[string]apiApplication
	listErr      error
}

type apiApplication struct {
	uid  string
	spec argocd.Spec
}

// renderSomehow renders here or, where that is not possible, has Argo CD do it. If Argo CD cannot either, the error
// has both reasons and is still ErrUnavailable.
func (g *gatherer) renderSomehow(ctx context.Context, entry *facts.Entry, request gitsource.Request) (*gitsource.Rendering, error) {
	rendering, err := g.git.Render(ctx, request)
	switch {
	case !errors.Is(err, gitsource.ErrUnavailable), g.api == nil && len(entry.Plugins()) == 0:
		return rendering, err
	case g.api == nil:
		return nil, fmt.Errorf("%w (with --argocd-server, Argo CD would render it)", err)
	case g.mayRunKustomizePlugin(entry):
		g.secrecy.Add(entry.Application, g.clusterOf(entry))
	}
	rendering, apiErr := g.askArgoCD(ctx, entry, request)
	refusal, refused := errors.AsType[*argoapi.RefusalError](apiErr)
	switch {
	case apiErr == nil:
		return rendering, nil
	case refused && refusal.Code != http.StatusForbidden && g.secrecy.Has(entry.Application):
		return nil, fmt.Errorf("%w; Argo CD's render failed with HTTP %d, and its message may hold what the plugin printed", err, refusal.Code)
	}
	return nil, fmt.Errorf("%w; Argo CD's render could not be had: %s", err, apiErr.Error())
}

func (g *gatherer) askArgoCD(ctx context.Context, entry *facts.Entry, request gitsource.Request) (*gitsource.Rendering, error) {
	if !differsOnlyInSources(request, g.request(entry)) {
		return nil, errors.New("it renders an Application only as it is")
	}
	revisions, err := g.api.revisionsFor(ctx, entry, request)
	if err != nil {
		return nil, err
	}
	manifests, err := g.api.client.Manifests(ctx, entry.Metadata.Namespace, entry.Metadata.Name, revisions)
	if err != nil {
		return nil, err
	}
	rendering := &gitsource.Rendering{}
	for i := range request.Sources {
		source := gitsource.RenderedSource{Renderer: facts.ByArgoCD + g.api.session.Version}
		if i < len(request.Revisions) {
			source.Revision = request.Revisions[i]
		}
		rendering.Sources = append(rendering.Sources, source)
	}
	for _, manifest := range manifests {
		markWithheld(manifest)
		encoded, err := json.Marshal(manifest)
		if err != nil {
			return nil, err
		}
		rendering.Manifests = append(rendering.Manifests, gitsource.Manifest{JSON: encoded})
	}
	return rendering, nil
}

// differsOnlyInSources is false for a second render, another version or another destination, which the API has no way to ask for.
func differsOnlyInSources(request, present gitsource.Request) bool {
	request.Sources, request.Revisions, request.SourceTypes = present.Sources, present.Revisions, present.SourceTypes
	return reflect.DeepEqual(request, present)
}

// revisionsFor gives the revisions at which the Application's present spec is the request, if there are any.
func (a *argoRenderer) revisionsFor(ctx context.Context, entry *facts.Entry, request gitsource.Request) ([]string, error) {
	a.once.Do(func() { a.list(ctx) })
	app, listed := a.applications[entry.ID()]
	sources, uid := app.spec.AllSources(), kube.String(entry.Object.Content(), "metadata", "uid")
	switch {
	case a.listErr != nil:
		return nil, a.listErr
	case !listed:
		return nil, fmt.Errorf("the API at %s has no such Application that %s may get", a.client.Host(), a.session.User)
	case uid != "" && uid != app.uid:
		return nil, fmt.Errorf("the Application of this name at %s is another one: is that another Argo CD?", a.client.Host())
	case app.spec.SourceHydrator != nil:
		return nil, errors.New("for a hydrator it may render the dry source, which is not what it compares")
	case len(sources) != len(request.Sources):
		return nil, errOtherSources
	}
	revisions := make([]string, len(sources))
	copy(revisions, request.Revisions)
	for i, source := range request.Sources {
		if !sameButForRevision(source, sources[i]) {
			return nil, errOtherSources
		}
		revisions[i] = cmp.Or(revisions[i], source.TargetRevision, "HEAD")
	}
	return revisions, nil
}

var errOtherSources = errors.New("it renders only the sources that the Application has now, and those are others")

func (a *argoRenderer) list(ctx context.Context) {
	if a.listErr = a.problem; a.listErr != nil {
		return
	}
	a.applications = map[string]apiApplication{}
	a.listErr = a.client.Applications(ctx, func(content kube.Content) error {
		delete(content, "status")
		object, err := kube.NewObject(content)
		if err == nil {
			app, _ := argocd.ParseApplication(object) // What does not parse matches no request.
			a.applications[app.ID()] = apiApplication{kube.String(content, "metadata", "uid"), app.Spec}
		}
		return err
	})
}

// sameButForRevision compares as JSON, where an empty list is an absent one, as it is after Argo CD has read it.
func sameButForRevision(a, b spec.Source) bool {
	a.TargetRevision, a.TagPrefix = b.TargetRevision, b.TagPrefix
	first, _ := json.Marshal(a) // Both were decoded from JSON.
	second, _ := json.Marshal(b)
	return string(first) == string(second) && reflect.DeepEqual(a.Plugin, b.Plugin)
}

var hiddenByAPI = regexp.MustCompile(`^\+{8,}$`)

// markWithheld replaces the plus signs that stand for a Secret's values and sensitive annotations.
func markWithheld(manifest kube.Content) {
	if key, _ := kube.KeyOf(manifest); key.Group != "" || key.Kind != "Secret" {
		return
	}
	for _, values := range []kube.Content{kube.Map(manifest, "data"), kube.Map(manifest, "stringData"), kube.Map(manifest, "metadata", "annotations")} {
		for name := range values {
			if hiddenByAPI.MatchString(kube.String(values, name)) {
				values[name] = mask.Withheld
			}
		}
	}
}
