package check

import (
	"fmt"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

var orphanedResource = &Check{
	ID: "orphaned-resource", Category: result.SilentDrift,
	Title:    "Gone from Git, still running",
	Meaning:  "The Application made the object, Git no longer has it, and Argo CD will never prune it or says nothing of it.",
	Evidence: "Argo CD wrote it, and it has IgnoreExtraneous, an owner reference, a mark of a former tracking method, or no mark at all because it is a CRD. For a CRD, the Application's history shows whose it was.",
	Remedy:   "Delete it by hand, or put it back in Git.",

	ignoresWriter: true,
	explains: func(d *facts.Difference) bool {
		r := d.Resource
		if r.Role != facts.Extraneous || r.Verdict.InGit() {
			return r.Role == facts.Abandoned
		}
		unlisted := r.App.HasFreshVerdict() && !r.App.Status.Resources.Empty() && !r.Verdict.RequiresPruning
		return r.IgnoredAsExtraneous() || (unlisted && r.AppliedByArgoCD())
	},
	describe: func(g group) Finding {
		commit, severity := g.commit(), result.Low
		if g.IsWorkload() || argocd.IsCRD(g.Key) || g.first().Stake().Severity != "" {
			severity = result.Medium
		}
		cause, why := whyOrphaned(g.Resource)
		return Finding{
			Severity: severity,
			Summary:  fmt.Sprintf("%s was removed from Git%s, and is still in the cluster.", g.subject(), inCommit(commit)),
			Why:      why,
			Cause:    cause,
			Commit:   commit,
			Fix:      fix.Fix{Text: "Delete it, or put it back in Git.", Warning: deletionWarning(g.Key), Edits: []fix.Edit{deletion(g.Resource)}},
		}
	},
}

func whyOrphaned(r *facts.Resource) (cause, why string) {
	switch {
	case argocd.IsCRD(r.Key):
		return "CRDs are never pruned", "Argo CD puts no tracking mark on a CRD, so it forgets one that leaves Git."
	case r.IgnoredAsExtraneous():
		return "IgnoreExtraneous keeps removed objects alive", "Its annotation argocd.argoproj.io/compare-options: IgnoreExtraneous keeps the Application Synced."
	case r.Live.Owned:
		return "Owned objects are never pruned", "It has an owner reference, and Argo CD does not count such an object as its own."
	case r.TrackedBy == "":
		return "Objects with a former tracking mark", "Its mark is not of the tracking method in force, so Argo CD no longer knows it."
	}
	return "Objects that Argo CD no longer watches", "Argo CD does not list it: the project or the settings leave its kind or namespace out."
}

func deletionWarning(key kube.Key) string {
	switch key.Kind {
	case "CustomResourceDefinition":
		return "Deleting a CRD deletes every object of its kind."
	case "Namespace":
		return "Deleting a namespace deletes everything in it."
	case "PersistentVolumeClaim", "PersistentVolume":
		return "Deleting it may delete its data."
	}
	return ""
}

// Ownerless is the finding for an object that Argo CD made for an Application that cannot be told, or is gone.
func Ownerless(object *kube.Object) result.Finding {
	finding := Finding{
		Check: orphanedResource, Severity: result.Info, Resource: Named(object.Key()),
		Summary: fmt.Sprintf("Argo CD made %s, and no Application has it now.", object.Key()),
		Why:     "Its Application was deleted without its resources, dropped it longer ago than its history reaches, or belongs to another Argo CD.",
		Cause:   "Objects that Argo CD made and no Application has",
		Fix: fix.Fix{
			Text: "Delete it if nothing needs it, or add it to an Application.", Warning: deletionWarning(object.Key()),
			Edits: []fix.Edit{fix.Delete{Title: "Delete it", Object: object.Key()}},
		},
	}
	printed := finding.Print()
	printed.Fix = finding.Fix.PrintFor(object)
	return printed
}
