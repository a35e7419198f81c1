package argocd

import (
	"cmp"
	"maps"

	"github.com/driftaudit/driftaudit/audit/internal/apply"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/internal/argoversion"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// Synced gives the live object as the next sync leaves it, if the server takes it, and before the server adds defaults.
// It has no managedFields and no last-applied. The caller must not change it.
func (v *View) Synced() kube.Content { return v.synced() }

// Applied gives what the next sync sends: the target, with what RespectIgnoreDifferences copies into it. The caller must
// not change it.
func (v *View) Applied() kube.Content {
	if v.app.RespectsIgnoreRules() {
		return with(v.respecting(), nil, lastAppliedPath...)
	}
	return v.target.Content
}

func (v *View) sync() kube.Content {
	target, live := v.Applied(), with(v.stored(), nil, lastAppliedPath...)
	switch {
	case v.SyncOption("Replace=true"):
		return target
	case v.AppliesServerSide():
		return v.serverSide(v.ownedInSync, target, live)
	}
	// What kubectl applies always has an annotation, last-applied itself.
	if kube.Map(target, "metadata", "annotations") == nil {
		target = with(target, kube.Content{}, "metadata", "annotations")
	}
	last := v.LastApplied
	if last == nil {
		last = kube.Content{}
	}
	synced, err := apply.ThreeWay{Kind: v.kind(), LastApplied: last, Config: target, Current: live}.Onto(live)
	if err != nil {
		return v.roughlyApplied(target, live)
	}
	return synced
}

// ownedInSync counts the client-side appliers whose fields are handed over to Argo CD's server-side apply.
func (v *View) ownedInSync(m diff.Manager) bool {
	if m.Operation == "Apply" || m.Subresource != "" {
		return isOwnApply(m)
	}
	former := cmp.Or(v.app.Object.ArgoCDAnnotations().Get(kube.ArgoCDPrefix+"client-side-apply-migration-manager"), "kubectl-client-side-apply")
	migrates := argoversion.ClientSideApplyMigration.In(v.settings.Version) && !v.app.SyncOption("ClientSideApplyMigration=false")
	return (migrates && m.Name == former) || m.Lists(lastAppliedPath...)
}

// respecting gives the target with the patch that would put back into live what the rules take out of it.
func (v *View) respecting() kube.Content {
	original, stored := v.target.Content, with(v.stored(), nil, "status")
	target, live := v.prepared(v.Rules)
	target, live = v.withoutIgnored(v.Rules, target), v.withoutIgnored(v.Rules, with(live, nil, "status"))
	putBack := apply.ThreeWay{Kind: v.kind(), LastApplied: stored, Config: stored, Current: live}
	if !v.typed {
		putBack.LastApplied = live
	}
	patched, err := putBack.Onto(target)
	switch {
	case err != nil:
		return original
	case argoversion.RespectRestoresUntouched.In(v.settings.Version):
		return restoreUntouched(patched, original, target, live)
	}
	return patched
}

// restoreUntouched undoes the patch where no rule was at work. It walks maps only: a list is one value.
func restoreUntouched(patched, original, target, live kube.Content) kube.Content {
	restored := maps.Clone(patched)
	for name := range patched {
		_, inGit := original[name]
		if _, compared := live[name]; compared && !inGit {
			delete(restored, name)
		}
	}
	for name, value := range original {
		left, isLeft := target[name]
		switch {
		case kube.Map(patched, name) != nil && kube.Map(value) != nil && kube.Map(left) != nil:
			restored[name] = restoreUntouched(kube.Map(patched, name), kube.Map(value), kube.Map(left), kube.Map(live, name))
		case isLeft && diff.Equal(left, value):
			restored[name] = value
		}
	}
	return restored
}
