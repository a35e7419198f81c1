// Package testapp builds the evidence on one small Application from a story: what was committed, synced and edited, and
// what Argo CD says in the end. It needs no server. Kubernetes' own libraries do the patching and keep managedFields.
//
// Manifests and patches are YAML. An object is named "Kind/name", or "Kind" where there is only one.
package testapp

import (
	"fmt"
	"slices"
	"time"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// Story is what happens to the Application argocd/shop, which deploys to the namespace shop. Each method gives a longer
// story and leaves this one as it is, so tests can share a beginning. The zero value has an empty repository.
type Story struct{ steps []func(*world) }

func (s Story) then(step func(*world)) Story { return Story{append(slices.Clip(s.steps), step)} }

// Deployed starts a story in which these manifests were committed and synced.
func Deployed(manifests ...string) Story { return Story{}.Commit(manifests...).Sync() }

// Commit makes these manifests all that Git holds. The commits are named c1, c2 and so on.
func (s Story) Commit(manifests ...string) Story {
	return s.then(func(w *world) { w.commit(manifests) })
}

// Sync applies what Git holds, server-side if the Application asks for that. It prunes nothing.
func (s Story) Sync() Story { return s.SyncKeeping("", "") }

// SyncKeeping is a sync that puts live values into what it applies, as RespectIgnoreDifferences=true does.
func (s Story) SyncKeeping(object, patch string) Story {
	return s.then(func(w *world) { w.sync(object, patch) })
}

// SyncFails is a sync in which the cluster refuses one object, and nothing is applied.
func (s Story) SyncFails(object, message string) Story {
	return s.then(func(w *world) { w.failSync(object, message) })
}

// SyncRuns starts a sync that does not end.
func (s Story) SyncRuns(message string) Story {
	return s.then(func(w *world) { w.startOperation("Running", message, nil) })
}

// Create makes a live object as a field manager other than Argo CD.
func (s Story) Create(manager, manifest string) Story {
	return s.then(func(w *world) { w.update(manager, w.placed(parse(manifest))) })
}

// Edit patches a live object as a field manager. A null removes a field.
func (s Story) Edit(manager, object, patch string) Story {
	return s.then(func(w *world) { w.update(manager, patched(w.live[w.find(object)], parse(patch))) })
}

// Scale sets the Deployment's replicas through its scale subresource.
func (s Story) Scale(manager string, replicas int) Story {
	return s.then(func(w *world) { w.scale(manager, replicas) })
}

// Unrecorded patches a live object and leaves managedFields alone, as defaulting and admission do.
func (s Story) Unrecorded(object, patch string) Story {
	return s.then(func(w *world) { w.live[w.find(object)] = patched(w.live[w.find(object)], parse(patch)) })
}

// Delete deletes a live object.
func (s Story) Delete(object string) Story {
	return s.then(func(w *world) { delete(w.live, w.find(object)) })
}

// Wait lets time pass, beyond the ten minutes that each step takes.
func (s Story) Wait(length time.Duration) Story {
	return s.then(func(w *world) { w.now = w.now.Add(length) })
}

// App patches the Application.
func (s Story) App(patch string) Story { return s.Edit("kubectl-patch", "Application", patch) }

// SyncOptions sets the Application's sync options, separated by commas.
func (s Story) SyncOptions(options string) Story {
	return s.App("spec: {syncPolicy: {syncOptions: [" + options + "]}}")
}

// AutoSync sets the fields of syncPolicy.automated.
func (s Story) AutoSync(fields string) Story {
	return s.App("spec: {syncPolicy: {automated: {" + fields + "}}}")
}

// Ignore gives the Application one ignore rule for Deployments, with these entries.
func (s Story) Ignore(entries string) Story {
	return s.Rule("group: apps, kind: Deployment, " + entries)
}

// Rule gives the Application one ignore rule, with these fields.
func (s Story) Rule(fields string) Story {
	return s.App("spec: {ignoreDifferences: [{" + fields + "}]}")
}

// Setting sets a key of argocd-cm.
func (s Story) Setting(key, value string) Story {
	return s.then(func(w *world) { w.configMap[key] = value })
}

// Version sets Argo CD's version, which is otherwise 3.5.1.
func (s Story) Version(version string) Story { return s.then(func(w *world) { w.version = version }) }

// OtherApplication adds an Application that has these manifests in Git, and has not synced them.
func (s Story) OtherApplication(name string, manifests ...string) Story {
	return s.then(func(w *world) { w.others[name] = manifests })
}

// OutOfSync makes Argo CD say so of these objects in the end. Of the others it says Synced. One that Git lacks is to
// be pruned.
func (s Story) OutOfSync(objects ...string) Story {
	return s.then(func(w *world) {
		for _, object := range objects {
			w.outOfSync = append(w.outOfSync, w.find(object))
		}
	})
}

// CannotCompare makes Argo CD say Unknown, with a ComparisonError.
func (s Story) CannotCompare(message string) Story {
	return s.Status(fmt.Sprintf("{sync: {status: %s}, conditions: [{type: ComparisonError, message: %q}]}", argocd.Unknown, message))
}

// LastCompared makes this the moment of Argo CD's last comparison, which is otherwise the end of the story.
func (s Story) LastCompared() Story {
	return s.then(func(w *world) { w.statusPatches = append(w.statusPatches, kube.Content{"reconciledAt": stamp(w.now)}) })
}

// Status patches the status that the Application has in the end.
func (s Story) Status(patch string) Story {
	return s.then(func(w *world) { w.statusPatches = append(w.statusPatches, parse(patch)) })
}

// RendersAgainAs makes the source a chart, whose second render gives these manifests.
func (s Story) RendersAgainAs(manifests ...string) Story {
	return s.then(func(w *world) { w.secondRender = manifests })
}

// Live makes the audit one of an API server, and not of files.
func (s Story) Live() Story { return s.then(func(w *world) { w.liveRun = true }) }

// WithoutManagedFields makes the dump one that lacks managedFields.
func (s Story) WithoutManagedFields() Story {
	return s.then(func(w *world) { w.noManagedFields = true })
}

// WithoutGit audits with --no-git.
func (s Story) WithoutGit() Story {
	return s.Gathered(func(g *facts.Gathered) { g.Render, g.Unrendered = nil, "Git was not read" })
}

// WithoutHistory makes the earlier revisions fail to render.
func (s Story) WithoutHistory() Story { return s.Gathered(func(g *facts.Gathered) { g.History = nil }) }

// Gathered changes what was fetched. change runs before each comparison.
func (s Story) Gathered(change func(*facts.Gathered)) Story {
	return s.then(func(w *world) { w.changes = append(w.changes, change) })
}
