package check

import (
	"fmt"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/argoversion"
)

func failedSelector(r *facts.Resource) string {
	return r.App.Settings.FailedSelector(r.Key, r.Target.Labels(), r.App.Cluster.Server)
}

func describeUnselected(g group) Finding {
	if g.StuckUnwatched() {
		return describeStuckUnwatched(g.Resource)
	}
	return Finding{
		Severity: higher(result.Medium, g.severity()),
		Summary:  fmt.Sprintf("%s, and Argo CD never applies it: its labels do not match %q in %s.", g.change(), failedSelector(g.Resource), argocd.SelectorsKey),
		Why:      "Argo CD neither watches, compares nor applies an object that " + argocd.SelectorsKey + " leaves out. It only adds a warning.",
		Cause:    fmt.Sprintf("%s is left out by %s", g.Key.Kind, argocd.SelectorsKey),
		Fix:      selectorFix(),
	}
}

// appliedAndUnwatched needs no difference: Argo CD does not see the live object, however well it matches Git.
func appliedAndUnwatched(app *facts.Application) []Finding {
	var findings []Finding
	for _, r := range app.Resources {
		if r.StuckUnwatched() && r.SyncStatus() == argocd.OutOfSync {
			findings = append(findings, describeStuckUnwatched(r))
		}
	}
	return findings
}

func describeStuckUnwatched(r *facts.Resource) Finding {
	return Finding{
		Severity: result.Medium, Resource: resourceOf(r),
		Summary: fmt.Sprintf("%s %s is OutOfSync for ever: its labels do not match %q in %s.", r.Key.Kind, r.Key.Name, failedSelector(r), argocd.SelectorsKey),
		Why:     "Before " + argoversion.SelectorsFilterTargets.Releases() + " Argo CD applies such an object and never sees it. Later releases do not apply it.",
		Cause:   fmt.Sprintf("%s is left out by %s", r.Key.Kind, argocd.SelectorsKey),
		Fix:     selectorFix(),
	}
}

func selectorFix() fix.Fix {
	return fix.Fix{Text: "Change its labels, or " + argocd.SelectorsKey + " in argocd-cm, so that they match. Or take the manifest out of Git."}
}
