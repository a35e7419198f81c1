package check

import (
	"fmt"
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

var duplicateDefinition = &Check{
	ID: "duplicate-definition", Category: result.SilentDrift,
	Title:    "Git defines it twice",
	Meaning:  "Git has one object twice, or one key twice in a list such as env. Only one of the two takes effect, and not always the one that would on a fresh install.",
	Evidence: "The render has two objects with the same group, kind, namespace and name, or a keyed list has two items with the same key. To a client-side apply, ports that differ only in protocol have the same key.",
	Remedy:   "Keep one definition.",

	ignoresWriter: true,
	explains:      func(d *facts.Difference) bool { return d.Kind == diff.Repeated || sharesItsPortNumber(d) },
	describe: func(g group) Finding {
		if g.first().Kind != diff.Repeated {
			return describeSharedPortNumber(g)
		}
		severity, outcome := result.Low, "The last one wins."
		if slices.ContainsFunc(g.differences, func(d *facts.Difference) bool { return !d.LiveAgreesWith(g.Target.Content) }) {
			severity, outcome = result.Medium, "The last one should win, and the cluster does not have it."
		}
		return Finding{
			Severity: severity,
			Summary:  fmt.Sprintf("%s has %s more than once in Git. %s", g.subject(), g.paths(), outcome),
			Why:      "An apply merges this list by its key, so it cannot tell the items apart: it keeps one, or loses both when one is removed. Server-side apply refuses the object.",
			Cause:    "A list has one key twice",
			Fix:      fix.Fix{Text: "Keep one of the items in Git, then sync.", Warning: "The sync that removes the duplicate may remove both items. Sync a second time if it does."},
		}
	},
	inspect: func(app *facts.Application, _ []Finding) []Finding {
		var findings []Finding
		for _, r := range app.Resources {
			if r.Target != nil && len(r.Target.Overridden) > 0 {
				findings = append(findings, describeRepeatedObject(r))
			}
		}
		return findings
	},
}

// sharesItsPortNumber is true for a change from Git that a client-side apply loses, as it knows a port by its number alone.
func sharesItsPortNumber(d *facts.Difference) bool {
	r := d.Resource
	port := d.Path.UpTo(func(s diff.Step) bool { return len(s.Keys) == 2 && s.Keys[1] == "protocol" })
	if port == nil || d.Writer != nil || d.Nature != diff.RealChange {
		return false
	}
	mergedByNumber := !r.View.AppliesServerSide() && !r.View.SyncOption("Replace=true") && diff.InClientGo(r.Key.GroupKind().WithVersion(r.Target.Version))
	hadItsSync := r.SyncStatus() == argocd.Synced || r.App.SyncedThisRevision()
	if !mergedByNumber || !hadItsSync {
		return false
	}
	numberOf := func(item any) string { return fmt.Sprint(kube.Get(item, port.Last().Keys[0])) }
	inGit := facts.Once(r, "port numbers of "+port.Parent().GitPointer(), func() map[string]int {
		counts := map[string]int{}
		for _, item := range kube.List(port.Parent().Last().Git) {
			counts[numberOf(item)]++
		}
		return counts
	})
	appliedByArgoCD := d.OwnedByArgoCD() && len(r.Mutators) == 0
	return inGit[numberOf(port.Last().Value())] > 1 && (cameFromGit(d) || appliedByArgoCD)
}

func describeSharedPortNumber(g group) Finding {
	commit := g.commit()
	return Finding{
		Severity: result.High, Commit: commit,
		Summary: fmt.Sprintf("%s. Git changed%s, and the change never arrived: it has that port's number twice.", g.change(), inCommit(commit)),
		Why:     "A client-side apply knows a port by its number alone, so it cannot tell two protocols apart. Server-side apply can.",
		Cause:   "One port number has two protocols",
		Fix:     fix.Fix{Text: "Use ServerSideApply=true for this object, then sync.", Edits: []fix.Edit{fix.SetSyncOptions("On the manifest", g.Key, "ServerSideApply=true")}},
	}
}

func describeRepeatedObject(r *facts.Resource) Finding {
	severity, files := result.Low, []string{}
	for _, loser := range r.Target.Overridden {
		if !diff.Equal(loser.Content, r.Target.Content) {
			severity = result.Medium
		}
		if loser.File != "" {
			files = append(files, loser.File)
		}
	}
	outcome := "The last one wins."
	if r.Target.File != "" && len(files) > 0 {
		outcome = fmt.Sprintf("The last one, in %s, wins over %s.", r.Target.File, enumerate(files, 3))
	}
	return Finding{
		Severity: severity, Resource: resourceOf(r),
		Summary: fmt.Sprintf("Git defines %s %s %d times. %s", r.Key.Kind, r.Key.Name, len(r.Target.Overridden)+1, outcome),
		Why:     "Argo CD keeps the last definition, adds a RepeatedResourceWarning and can stay Synced. A change to the others never arrives.",
		Cause:   "An object is defined twice",
		Fix:     fix.Fix{Text: "Keep one definition. If one source overrides another on purpose, waive this finding."},
	}
}
