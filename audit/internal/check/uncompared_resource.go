package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

var uncomparedResource = &Check{
	ID: "uncompared-resource", Category: result.SilentDrift,
	Title:    "Argo CD never compares it",
	Meaning:  "An object in Git differs from the cluster or is absent from it, and Argo CD never looks.",
	Evidence: "The object is a hook that lasts or has no valid phase, its kind is under resource.exclusions or outside resource.inclusions, its labels do not match resource.selectors, it is the namespace that managedNamespaceMetadata describes, or directory.include misses its file by a slip: a blank after a comma, a file name where a path is needed, or a folder without recurse. Or it is a StatefulSet whose claims were made from an earlier, smaller template.",
	Remedy:   "Make a lasting hook an ordinary resource with a sync wave, narrow the exclusion, commit a Namespace manifest, or correct the pattern.",

	inspect: func(app *facts.Application, found []Finding) []Finding {
		return slices.Concat(missedByInclude(app, found), appliedAndUnwatched(app), smallClaims(app))
	},
	explains: func(d *facts.Difference) bool {
		role := d.Resource.Role
		return (role == facts.Hook && !d.RemadeByHook()) || role == facts.Excluded || role == facts.ManagedNamespace
	},
	describe: func(g group) Finding {
		switch g.Role {
		case facts.Hook:
			return describeHook(g)
		case facts.Excluded:
			return describeExcluded(g)
		default:
			return describeNamespace(g)
		}
	},
}

func describeHook(g group) Finding {
	hook := argocd.HookOf(g.Target.Content)
	if hook.HasNoPhase() {
		return describeHookWithNoPhase(g, hook)
	}
	finding := Finding{
		Severity:     g.severity(),
		Summary:      g.change() + ", and it is a hook.",
		Why:          fmt.Sprintf("%s: %s makes it a hook. Argo CD applies hooks during a sync and never compares them, so a change to one starts no sync.", hook.Annotation, strings.Join(hook.Phases, ",")),
		Cause:        "A hook differs from Git",
		SyncWouldFix: hook.RunsInEverySync(),
		Fix: fix.Fix{
			Text: "Sync to run the hook again. If the object is meant to last, drop the hook annotation and order it with a sync wave, so that Argo CD compares it.",
			Edits: []fix.Edit{syncCommand(g.App), fix.Annotate{
				Title: "Or make it an ordinary resource", Object: g.Key, Annotations: map[string]string{kube.ArgoCDPrefix + "sync-wave": "-1"},
				Without: []string{hook.Annotation},
			}},
		},
	}
	switch {
	case g.writer != nil:
		finding.Summary += " " + g.wrote()
	case !hook.RunsInEverySync() || g.App.Status.Verdict() == argocd.OutOfSync:
		// Nothing is due to run it, or the sync that is due will.
		finding.Severity = result.Info
	case g.Key.Kind == "Job" || g.Key.Kind == "Pod":
		finding.Severity, finding.Commit = result.Low, g.commit()
	default:
		finding.Severity, finding.Commit = higher(result.Medium, finding.Severity), g.commit()
	}
	return finding
}

func describeHookWithNoPhase(g group, hook argocd.Hook) Finding {
	value := kube.String(g.Target.Content, "metadata", "annotations", hook.Annotation)
	return Finding{
		Severity: higher(result.Medium, g.severity()),
		Summary:  fmt.Sprintf("%s, and Argo CD passes over it: %s is %q, which is no phase.", g.change(), hook.Annotation, value),
		Why:      "The annotation makes it a hook whatever its value. With no phase to run in, it is neither applied nor compared, and there is no warning.",
		Cause:    "A hook annotation has no valid phase",
		Fix:      fix.Fix{Text: "Take the annotation out of the manifest, or give it a phase such as PreSync. Then sync."},
	}
}

func describeExcluded(g group) Finding {
	setting := g.App.Settings.ExcludedBy(g.Key, g.App.Cluster.Server)
	if setting == "" {
		return describeUnselected(g)
	}
	finding := Finding{
		Severity: higher(result.Medium, g.severity()),
		Summary:  fmt.Sprintf("%s, and Argo CD never applies it because of %s.", g.change(), setting),
		Why:      fmt.Sprintf("Argo CD neither watches, compares nor applies a kind that %s leaves out. It only adds a warning, and stays Synced.", setting),
		Cause:    fmt.Sprintf("%s is left out by %s", g.Key.Kind, setting),
		Fix:      fix.Fix{Text: fmt.Sprintf("Change %s in argocd-cm so that Argo CD manages %s, or take the manifest out of Git.", setting, g.Key.GroupKind())},
	}
	if setting == argocd.BuiltInExclusions {
		finding.Fix.Text = "No setting brings this kind back. Take the manifest out of Git, and create the object in another way."
	}
	if slices.IndexFunc(g.differences, func(d *facts.Difference) bool { return !d.KnownJob() }) < 0 {
		finding.Severity = result.Info
	}
	return finding
}

func describeNamespace(g group) Finding {
	return Finding{
		Severity:     higher(result.Low, g.severity()),
		Summary:      fmt.Sprintf("%s differs from the Application's managedNamespaceMetadata in %s. %s", g.subject(), g.paths(), g.wrote()),
		Why:          "Argo CD checks managedNamespaceMetadata against its own last sync, never against the live namespace.",
		Cause:        "A namespace differs from managedNamespaceMetadata",
		SyncWouldFix: true,
		Fix: fix.Fix{
			Text:  "Sync to put it back. To have it compared from now on, commit a Namespace manifest instead.",
			Edits: []fix.Edit{syncCommand(g.App), g.undo()},
		},
	}
}
