package audit

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/snapshot"
	"github.com/driftaudit/driftaudit/gitsource"
	"github.com/driftaudit/driftaudit/internal/argoversion"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
)

// openGit adds Argo CD's credentials, host keys and certificates to the user's own.
func (g *gatherer) openGit() (err error) {
	if g.NoGit {
		return nil
	}
	if argoversion.NoRepositoriesInConfigMap.In(g.settings.Version) {
		g.private.Repositories = slices.DeleteFunc(g.private.Repositories, func(secret snapshot.RepositorySecret) bool { return secret.InConfigMap })
	}
	if g.git, err = gitsource.Open(gitOptions(g.Git, g.inputs.snapshot.ControlPlane, g.private, g.Log)); err != nil {
		return optionsError{err}
	}
	return nil
}

func (g *gatherer) closeGit() {
	if g.git == nil {
		return
	}
	if err := g.git.Close(); err != nil {
		g.Log.Warn("temporary files were left behind", "error", err)
	}
}

func gitOptions(own gitsource.Options, plane *snapshot.ControlPlane, private *snapshot.Private, log *slog.Logger) gitsource.Options {
	options := own
	options.Log = cmp.Or(own.Log, log)
	options.Credentials = slices.Clone(own.Credentials)
	for _, secret := range private.Repositories {
		options.Credentials = append(options.Credentials, gitsource.Credential{Template: secret.Template, Data: secret.Data})
	}
	options.KnownHosts += "\n" + argocd.ConfigMapData(plane.ConfigMaps["argocd-ssh-known-hosts-cm"])["ssh_known_hosts"]
	options.TLSCertificates = argocd.ConfigMapData(plane.ConfigMaps["argocd-tls-certs-cm"])
	maps.Copy(options.TLSCertificates, own.TLSCertificates)
	return options
}

// unmasked gives the Application with the values that rendering needs.
func (g *gatherer) unmasked(entry *facts.Entry) *argocd.Application {
	if object := g.private.Applications[entry.Object.Key()]; object != nil {
		if app, err := argocd.ParseApplication(object); err == nil {
			return app
		}
	}
	return entry.Application
}

// request asks for an Application as Argo CD last compared it.
func (g *gatherer) request(entry *facts.Entry) gitsource.Request {
	sources, revisions := g.unmasked(entry).Compared()
	if entry.Render != nil {
		revisions = nil
		for _, source := range entry.Render.Sources {
			revisions = append(revisions, source.Revision)
		}
	}
	return gitsource.Request{
		Name: entry.Metadata.Name, InstanceName: g.settings.InstanceName(entry.Application), Project: entry.Spec.Project,
		Namespace: entry.Spec.Destination.Namespace, Sources: sources, Revisions: revisions, SourceTypes: entry.Status.Types(),
		KubeVersion:   cmp.Or(g.inputs.snapshot.Clusters[entry.Cluster].KubeVersion, g.KubeVersion),
		APIVersions:   g.apiVersions[entry.Cluster],
		ArgoCDVersion: g.settings.Version.String(), Settings: g.settings.Data,
	}
}

var errMaskedSource = errors.New("its source has values that are masked in the snapshot")

func (g *gatherer) renderEntry(ctx context.Context, entry *facts.Entry) {
	if g.NoGit {
		entry.Unrendered = "Git was not read (--no-git)"
		return
	}
	request := g.request(entry)
	var err error
	switch entry.Render, err = g.render(ctx, request, nil); {
	case err == nil:
		entry.Render.KeepIn(&g.arena)
		if request.KubeVersion == "" && entry.Render.UsesHelm() {
			g.warn("The snapshot does not say the cluster's version, which Helm charts can depend on. Give it with --kube-version.")
		}
		g.renderProposal(ctx, entry)
	case ctx.Err() != nil:
		entry.Failed = "the run stopped before it was rendered"
	case errors.Is(err, gitsource.ErrUnavailable) || errors.Is(err, errMaskedSource) || errors.Is(err, errOtherMaskKey):
		entry.Unrendered = mask.Text(err.Error())
	default:
		entry.Failed = "it cannot be rendered: " + mask.Text(err.Error())
	}
}

// render renders and masks. Where keep is set, it gives only the objects that pass.
func (g *gatherer) render(ctx context.Context, request gitsource.Request, keep func(kube.Key) bool) (*facts.Render, error) {
	if len(request.Sources) == 0 {
		return nil, errors.New("it has no source")
	}
	if sources, err := json.Marshal(request.Sources); err != nil || mask.Masked(string(sources)) {
		return nil, errMaskedSource
	}
	entry := g.byInstance[request.InstanceName]
	if g.maskedWithOtherKey(entry) {
		return nil, errOtherMaskKey
	}
	rendering, err := g.renderSomehow(ctx, entry, request)
	if err != nil {
		return nil, err
	}
	render := &facts.Render{Manifests: []argocd.Manifest{}}
	if keep == nil && !request.Again {
		render.Files = filesOf(rendering)
	}
	for _, source := range rendering.Sources {
		render.Sources = append(render.Sources, facts.RenderedSource(source))
	}
	for _, missed := range rendering.Missed {
		render.Missed = append(render.Missed, facts.MissedObject{
			Key:  kube.Key{Group: missed.Group, Kind: missed.Kind, Namespace: missed.Namespace, Name: missed.Name},
			File: missed.File, Reason: missed.Reason, Include: missed.Include, Recurse: missed.Recurse,
		})
	}
	for _, manifest := range rendering.Manifests {
		content, err := kube.Decode(manifest.JSON)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", manifest.File, err)
		}
		if key, _ := kube.KeyOf(content); keep != nil && !keep(key) {
			continue
		}
		g.masker.Object(content)
		g.secrecy.MaskRendered(entry.Application, g.clusterOf(entry), content)
		object, err := kube.NewObject(content)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", manifest.File, err)
		}
		render.Manifests = append(render.Manifests, argocd.Manifest{Object: object, File: manifest.File})
	}
	return render, nil
}
