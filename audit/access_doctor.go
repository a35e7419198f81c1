package audit

import (
	"context"
	"fmt"
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/snapshot"
	"github.com/driftaudit/driftaudit/gitsource/spec"
	"github.com/driftaudit/driftaudit/internal/mask"
)

// Outcome says how one of Diagnose's trials went.
type Outcome string

// A warning leaves the audit with gaps or less to go on. A failure stops it, or leaves whole Applications unaudited.
const (
	OutcomeOK      Outcome = "ok"
	OutcomeWarning Outcome = "warning"
	OutcomeFailure Outcome = "failure"
)

// Diagnosis is the result of trying one thing that an audit needs.
type Diagnosis struct {
	// Subject is what was tried, such as "cluster prod" or "repository https://git.example.com/shop.git".
	Subject string  `json:"subject"`
	Outcome Outcome `json:"outcome"`
	Message string  `json:"message"`
	// Fix says what to do, and may span lines: missing RBAC rules follow its first line as YAML.
	Fix string `json:"fix,omitempty"`
}

const argoSubject = "Argo CD"

// Diagnose tries each permission, destination cluster and repository that an audit would use, without auditing.
func Diagnose(ctx context.Context, options Options) []Diagnosis {
	options.Shard = Shard{}
	g, err := newGatherer(ctx, options)
	if err != nil {
		return []Diagnosis{diagnoseUnreadable(ctx, options.Access, err)}
	}
	g.locate(ctx, g.entries)
	return slices.Concat(g.diagnoseArgoCD(ctx), g.diagnoseAPI(), g.diagnoseClusters(ctx), g.diagnoseRepositories(ctx), g.diagnosePlugins(),
		options.diagnoseAuditLogs(ctx))
}

// diagnoseUnreadable explains why not even the Applications could be read.
func diagnoseUnreadable(ctx context.Context, access Access, cause error) Diagnosis {
	diagnosis := Diagnosis{Subject: argoSubject, Outcome: OutcomeFailure, Message: mask.Text(cause.Error())}
	if len(access.Snapshots) > 0 || access.ArgoCDAPI.Hosted {
		return diagnosis
	}
	source, _ := access.open(mask.New(nil), nil) // Its error, if any, is the cause.
	if trier, isLive := source.(snapshot.Trier); isLive {
		if trials := trier.TryControlPlane(ctx); trials[0].Forbidden {
			diagnosis.Fix = grant("driftaudit-argocd", trier.Identity(), trialsWhere(trials, isForbiddenKind))
		}
	}
	return diagnosis
}

func (g *gatherer) diagnoseArgoCD(ctx context.Context) []Diagnosis {
	plane := g.inputs.snapshot.ControlPlane
	diagnoses := []Diagnosis{{
		Subject: argoSubject, Outcome: OutcomeOK, Message: fmt.Sprintf("%s, in the namespace %s", counted(len(plane.Applications), "Application"), plane.Namespace),
	}}
	var denied []Diagnosis
	if trier, isLive := g.source.(snapshot.Trier); isLive {
		denied = diagnosePermissions(argoSubject, trier.Identity(), trier.TryControlPlane(ctx), []permissionGroup{
			{"driftaudit-argocd", "some Applications or settings are not known", isForbiddenKind},
			{"driftaudit-argocd-secrets", "private repositories and other clusters need credentials of their own. " +
				"This is optional: Argo CD's credentials can often write", isForbiddenSecret},
		})
	}
	// What is forbidden is among the control plane's warnings too, without the fix.
	warnings := g.inputs.header.Warnings
	if len(denied) == 0 {
		warnings = slices.Concat(plane.Warnings, warnings)
	}
	for _, warning := range warnings {
		diagnoses = append(diagnoses, Diagnosis{Subject: argoSubject, Outcome: OutcomeWarning, Message: warning})
	}
	return append(diagnoses, denied...)
}

func (g *gatherer) diagnoseClusters(ctx context.Context) []Diagnosis {
	clusters := g.inputs.snapshot.Clusters
	selected := make([][]*facts.Entry, len(clusters))
	for _, entry := range g.entries {
		if entry.Excluded == "" {
			selected[entry.Cluster] = append(selected[entry.Cluster], entry)
		}
	}
	diagnoses := make([][]Diagnosis, len(clusters))
	inParallel(len(clusters), clustersAtOnce, func(i int) {
		if len(selected[i]) > 0 {
			diagnoses[i] = g.diagnoseCluster(ctx, clusters[i], selected[i])
		}
	})
	return slices.Concat(diagnoses...)
}

func (g *gatherer) diagnoseCluster(ctx context.Context, cluster *snapshot.Cluster, entries []*facts.Entry) []Diagnosis {
	subject, applications := "cluster "+cluster.Name, counted(len(entries), "Application")
	if cluster.Problem != "" {
		return []Diagnosis{{
			Subject: subject, Outcome: OutcomeFailure, Message: cluster.Problem,
			Fix: "Make it readable, or leave out its " + applications + " with select.clusters.",
		}}
	}
	trier, isLive := g.source.(snapshot.Trier)
	if !isLive {
		return []Diagnosis{{Subject: subject, Outcome: OutcomeOK, Message: "it is in the snapshot, with " + applications}}
	}
	needed := planFor(entries, kindsInStatus)[entries[0].Cluster]
	isNeeded := func(trial snapshot.Trial) bool { _, whole := needed.Full[trial.Kind]; return whole }
	reached := Diagnosis{
		Subject: subject, Outcome: OutcomeOK,
		Message: fmt.Sprintf("Kubernetes %s with %s, read as %s", cluster.KubeVersion, applications, cluster.ReadBy),
	}
	return append([]Diagnosis{reached}, diagnosePermissions(subject, cluster.ReadBy, trier.TryCluster(ctx, cluster, needed), []permissionGroup{
		{"driftaudit-kinds", "those kinds are gaps", func(t snapshot.Trial) bool { return isForbiddenKind(t) && isNeeded(t) }},
		{"driftaudit-secrets", "Secrets are a gap. This is optional: it lets the account read every Secret", isForbiddenSecret},
		{"driftaudit-other-kinds", "leftover objects of those kinds are not found",
			func(t snapshot.Trial) bool { return isForbiddenKind(t) && !isNeeded(t) }},
	})...)
}

// repositoryTrial is one repository as one project sees it, as credentials may be scoped to a project.
type repositoryTrial struct {
	project string
	source  spec.Source
	err     error
}

func (g *gatherer) diagnoseRepositories(ctx context.Context) []Diagnosis {
	if err := g.openGit(); err != nil {
		return []Diagnosis{{Subject: "repositories", Outcome: OutcomeFailure, Message: mask.Text(err.Error())}}
	}
	defer g.closeGit()
	if g.git == nil {
		return nil
	}
	trials := g.repositoryTrials()
	const repositoriesAtOnce = 8
	inParallel(len(trials), repositoriesAtOnce, func(i int) { trials[i].err = g.git.Probe(ctx, trials[i].project, trials[i].source) })
	var diagnoses []Diagnosis
	for _, trial := range trials {
		diagnosis := Diagnosis{Subject: "repository " + mask.Text(trial.source.RepoURL), Outcome: OutcomeOK, Message: "it answers"}
		if trial.err != nil {
			diagnosis.Outcome, diagnosis.Message = OutcomeFailure, mask.Text(trial.err.Error())
			diagnosis.Fix = "Give credentials for it under repositories, or another address with --repo-map."
			if g.asksArgoCD() {
				diagnosis.Outcome, diagnosis.Fix = OutcomeWarning, "Argo CD will render its Applications. With credentials under repositories, findings also name commits."
			}
		}
		if !slices.Contains(diagnoses, diagnosis) {
			diagnoses = append(diagnoses, diagnosis)
		}
	}
	return diagnoses
}

func (g *gatherer) repositoryTrials() []repositoryTrial {
	var trials []repositoryTrial
	seen := map[[2]string]bool{}
	for _, entry := range g.entries {
		for _, source := range g.unmasked(entry).SpecSources() {
			if key := [2]string{entry.Spec.Project, source.RepoURL}; entry.Excluded == "" && !seen[key] {
				seen[key], trials = true, append(trials, repositoryTrial{project: entry.Spec.Project, source: source})
			}
		}
	}
	return trials
}

func counted(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}
