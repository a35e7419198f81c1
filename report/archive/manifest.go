package archive

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report"
)

// Manifest describes a run. Its JSON form is the body of manifest.json.
type Manifest struct {
	// Number counts from 1, with no gaps.
	Number int `json:"number"`
	// Previous is the digest of the manifest before, and empty in the first.
	Previous string `json:"previous"`
	// Folder is the path of the run's folder in the archive.
	Folder   string    `json:"folder"`
	Started  time.Time `json:"started"`
	Finished time.Time `json:"finished"`
	Schedule Schedule  `json:"schedule,omitzero"`
	// Baseline is the number of the run that this one was reviewed against.
	Baseline    int    `json:"baseline,omitempty"`
	ToolVersion string `json:"toolVersion"`
	Image       string `json:"image,omitempty"`
	// A run has either a Failure or an Audit.
	Failure string `json:"failure,omitempty"`
	Audit   *Audit `json:"audit,omitempty"`
	// Files gives each file's SHA-256 by its name.
	Files map[string]string `json:"files"`
}

func (Manifest) documentKind() string { return "run" }

// Schedule says when the job is meant to run, so that Verify can report the runs that are missing.
type Schedule struct {
	Cron     string `json:"cron"`
	TimeZone string `json:"timeZone,omitempty"`
}

// Audit says what a run read, as whom, and how much it found.
type Audit struct {
	// Time is the snapshot's.
	Time       time.Time     `json:"time"`
	Live       bool          `json:"live"`
	Incomplete string        `json:"incomplete,omitempty"`
	ArgoCD     result.ArgoCD `json:"argocd"`
	MaskKeyID  string        `json:"maskKeyId"`
	// Clusters leave their Kinds to report.json.
	Clusters []result.Cluster `json:"clusters"`
	// Sources has each commit and chart once, with no Path or TargetRevision.
	Sources []result.Source `json:"sources"`
	// Totals are those of report.json.
	Totals result.Totals `json:"totals"`
}

func auditOf(r *result.Result) (*Audit, error) {
	// Reviewing against nothing changes no reviewed result, and gives any other the totals that its reports have.
	r, err := report.Review(r, report.ReviewOptions{})
	if err != nil {
		return nil, err
	}
	audit := &Audit{
		Time: r.Run.Time.UTC(), Live: r.Run.Live, Incomplete: r.Run.Incomplete, ArgoCD: r.Run.ArgoCD, MaskKeyID: r.Run.MaskKeyID,
		Clusters: []result.Cluster{}, Sources: sourcesOf(r.Applications), Totals: r.Totals,
	}
	for _, cluster := range r.Run.Clusters {
		cluster.Kinds = nil
		audit.Clusters = append(audit.Clusters, cluster)
	}
	return audit, nil
}

func sourcesOf(applications []result.Application) []result.Source {
	sources := []result.Source{}
	for _, application := range applications {
		for _, source := range application.Sources {
			source.Path, source.TargetRevision = "", ""
			sources = append(sources, source)
		}
	}
	slices.SortFunc(sources, func(a, b result.Source) int {
		return cmp.Or(cmp.Compare(a.RepoURL, b.RepoURL), cmp.Compare(a.Chart, b.Chart), cmp.Compare(a.Revision, b.Revision),
			cmp.Compare(a.Digest, b.Digest), cmp.Compare(a.Renderer, b.Renderer))
	})
	return slices.Compact(sources)
}

// validate keeps a forged manifest from sending a reader outside the run's folder.
func (m Manifest) validate() error {
	if !runFolder.MatchString(m.Folder) {
		return fmt.Errorf("%q is no name for a run's folder", m.Folder)
	}
	for name := range m.Files {
		if !plainName.MatchString(name) || name == manifestName {
			return fmt.Errorf("%q is no name for a run's file", name)
		}
	}
	if m.Audit == nil {
		return nil
	}
	if _, ok := m.Files[ReportJSON]; !ok {
		return fmt.Errorf("the run has a result but no %s", ReportJSON)
	}
	if p := m.Audit.Totals.Applications; p.Discovered != p.Audited+p.Partial+p.Failed+p.Excluded {
		return fmt.Errorf("its counts of Applications do not add up: %+v", p)
	}
	return nil
}
