// Package sample makes results for the tests of the reports.
package sample

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/driftaudit/driftaudit/audit/result"
)

// Monday is the time of the first run.
var Monday = time.Date(2030, time.January, 7, 6, 0, 0, 0, time.UTC)

// Week gives the time of the run that many weeks after the first.
func Week(n int) time.Time { return Monday.AddDate(0, 0, 7*n) }

// Run is a complete run in which Applications "argocd/NAME" of teams "team-NAME" deploy to namespaces NAME.
func Run(at time.Time, names ...string) *result.Result {
	res := &result.Result{SchemaVersion: result.SchemaVersion, Run: result.Run{
		Time: at, Started: at, Finished: at.Add(42 * time.Second), ToolVersion: "v1.0.0", Live: true, MaskKeyID: "0123abcd",
		ArgoCD:   result.ArgoCD{Version: "v3.5.0", Namespace: "argocd", TrackingMethod: "annotation", URL: "https://argocd.example.com"},
		Clusters: []result.Cluster{{Name: "in-cluster", Server: "https://kubernetes.default.svc", UID: "uid-1", KubeVersion: "v1.35.0"}},
	}}
	for _, name := range names {
		res.Applications = append(res.Applications, Application(name))
	}
	return res
}

// Application is one that was audited in full.
func Application(name string) result.Application {
	return result.Application{
		ID: ID(name), Cluster: "in-cluster", Namespace: name, Project: "default", Team: "team-" + name, ArgoCDSays: "Synced",
		Coverage: result.Audited, DiffMode: "three-way", Resources: 12,
		Sources: []result.Source{{
			RepoURL: "https://git.example.com/platform/apps.git", Path: "apps/" + name, TargetRevision: "main",
			Revision: strings.Repeat("5e1f09ab", 5), Renderer: "directory",
		}},
	}
}

// ID gives the ID of the Application with this name.
func ID(name string) result.ApplicationID { return result.ApplicationID("argocd/" + name) }

// Finding is about fields that were added by hand to an Application's Deployment.
func Finding(id, application string, severity result.Severity, paths ...string) result.Finding {
	finding := result.Finding{
		ID: id, Check: "unmanaged-field", Category: result.SilentDrift, Severity: severity,
		Application: ID(application), Cluster: "in-cluster", Team: "team-" + application, ArgoCDSays: "Synced",
		Resource: &result.Resource{Group: "apps", Kind: "Deployment", Namespace: application, Name: application},
		Summary:  "Deployment " + application + " has fields that Git lacks, written by kubectl-edit.",
		Why:      "Argo CD compares the cluster with what an apply would leave, and an apply keeps fields that it does not own.",
		Cause:    "Cause of " + id, Writer: "kubectl-edit",
		Fix: result.Fix{Text: "Add the fields to Git, or remove them from the cluster.", Snippets: []result.Snippet{
			{Title: "Remove them", Language: "sh", Text: "kubectl -n " + application + " edit deployment " + application},
		}},
	}
	for _, path := range paths {
		finding.Fields = append(finding.Fields, result.Field{
			Pointer: "/" + strings.ReplaceAll(path, ".", "/"), Path: path, Live: json.RawMessage(`"by hand"`),
			Managers: []result.Manager{{Name: "kubectl-edit", Operation: "Update", Time: Monday.Add(-time.Hour)}},
		})
	}
	return finding
}

// Waiver covers these paths of one finding until the end of a week.
func Waiver(findingID string, severity result.Severity, lastWeek int, paths ...string) result.Waiver {
	return result.Waiver{
		ID: findingID, Severity: severity, Fields: paths,
		Reason: "Needed during the migration", Approver: "platform-lead@example.com", Expires: Week(lastWeek).Add(18*time.Hour - time.Second),
	}
}
