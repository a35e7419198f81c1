package sample

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/driftaudit/driftaudit/audit/result"
)

var (
	teams    = []string{"payments", "search", "platform", "identity", "checkout", "data", "mobile"}
	services = []string{"ledger", "gateway", "indexer", "billing", "catalog", "mailer", "sessions", "exporter"}
)

// drifts are the kinds of finding that a fleet has.
var drifts = []struct {
	check, cause, path, desired, live string
	category                          result.Category
	severity                          result.Severity
}{
	{"unmanaged-field", "An environment variable was added with kubectl", "spec.template.spec.containers[app].env[SKIP_TLS_VERIFY]",
		"null", `{"name":"SKIP_TLS_VERIFY","value":"true"}`, result.SilentDrift, result.Medium},
	{"unmanaged-field", "A webhook adds a label", "metadata.labels.policy.example.com/tier", "null", `"gold"`, result.SilentDrift, result.Low},
	{"ignored-git-change", "An ignore rule hides a new image in Git", "spec.template.spec.containers[app].image",
		`"registry.example.com/app:1.8.0"`, `"registry.example.com/app:1.7.2"`, result.SilentDrift, result.High},
	{"ignored-cluster-change", "An autoscaler sets the replicas", "spec.replicas", "2", "7", result.SilentDrift, result.Info},
	{"controller-fight", "A controller rewrites the memory limit", "spec.template.spec.containers[app].resources.limits.memory",
		`"512Mi"`, `"1Gi"`, result.Stuck, result.Low},
}

// Fleet is a week's run of a large installation, with twelve clusters. Each week a few findings end and a few begin.
// Every tenth finding has a cause of its own.
func Fleet(week, applications, findings int) *result.Result {
	res := Run(Week(week))
	for i := range 11 {
		res.Run.Clusters = append(res.Run.Clusters, result.Cluster{Name: fmt.Sprintf("prod-%02d", i+1), Server: fmt.Sprintf("https://prod-%02d.example.com", i+1)})
	}
	for i := range applications {
		application := Application(fmt.Sprintf("%s-%d", services[i%len(services)], i))
		application.Team, application.Cluster = teams[i*i%11%len(teams)], res.Run.Clusters[i%len(res.Run.Clusters)].Name
		res.Applications = append(res.Applications, application)
	}
	for i := range findings {
		n := i + week*findings/20
		res.Findings = append(res.Findings, fleetFinding(n, res.Applications[n*7%applications]))
	}
	return res
}

func fleetFinding(n int, application result.Application) result.Finding {
	drift := drifts[n%11%len(drifts)]
	digest := sha256.Sum256(fmt.Append(nil, n))
	finding := Finding(fmt.Sprintf("%x", digest[:8]), application.Namespace, drift.severity, drift.path)
	finding.Check, finding.Category, finding.Cause = drift.check, drift.category, drift.cause
	finding.Team, finding.Cluster = application.Team, application.Cluster
	finding.Fields[0].Desired, finding.Fields[0].Live = json.RawMessage(drift.desired), json.RawMessage(drift.live)
	finding.Commit = &result.Commit{RepoURL: application.Sources[0].RepoURL, SHA: fmt.Sprintf("%x", digest[:20]), Subject: "Release", Time: Monday}
	// With these, a finding is about as long as those of the demo.
	finding.Summary = fmt.Sprintf("Deployment %s has %s = %s where Git has %s.", application.Namespace, drift.path, drift.live, drift.desired)
	finding.Fix.Warning = "Before you change the ignore rule, see what else it hides: the next sync may roll the workload."
	finding.Fix.Snippets[0].Text = fmt.Sprintf(`kubectl patch deployment.apps/%[1]s --namespace=%[1]s --type=json --patch `+
		`'[{"op":"test","path":%[2]q,"value":%[3]s},{"op":"remove","path":%[2]q}]'`, application.Namespace, finding.Fields[0].Pointer, drift.live)
	if n%10 == 0 {
		finding.Cause += fmt.Sprintf(" (variant %d)", n)
	}
	return finding
}
