package kustomize

import (
	"path"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/resource"
)

// restoreOrigin corrects the build metadata that a kustomization can ask for, which would otherwise name our made-up
// paths and no version of Kustomize.
func (b *build) restoreOrigin(object *resource.Resource) error {
	if labels := object.GetLabels(); strings.HasPrefix(labels[konfig.ManagedbyLabelKey], "kustomize-") && b.labelsManagedBy {
		labels[konfig.ManagedbyLabelKey] = "kustomize-v" + b.job.ArgoCD.Tools().Kustomize
		if err := object.SetLabels(labels); err != nil {
			return err
		}
	}
	origin, _ := object.GetOrigin()
	if origin == nil || !strings.Contains(origin.Path+origin.ConfiguredIn, "@") {
		return nil
	}
	name := &origin.Path
	if origin.Path == "" {
		name = &origin.ConfiguredIn
	}
	full := path.Join(ownMount, b.job.Dir(), *name)
	mount, inner := split(full)
	if added, ok := b.origins[full]; ok {
		*origin = added
	} else if mount != ownMount {
		*name, origin.Repo, origin.Ref = inner, b.mounts[mount].URL, b.mounts[mount].Revision
	}
	return object.SetOrigin(origin)
}
