package check

import (
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/result"
)

// group is the differences of one resource that share a check, a rule and a writer: one finding.
type group struct {
	*facts.Resource
	check       *Check
	rule        *argocd.Rule
	writer      *facts.Writer
	differences []*facts.Difference
	// jobs are the same writer's differences that are its own job, where they were left out for graver ones.
	jobs []*facts.Difference
}

// withoutJobs keeps a controller's own additions out of a finding about something else, and so out of its fix.
func (g group) withoutJobs() group {
	graver := slices.DeleteFunc(slices.Clone(g.differences), (*facts.Difference).IsJob)
	if g.check == unmanagedField && len(graver) > 0 {
		g.jobs = slices.DeleteFunc(slices.Clone(g.differences), func(d *facts.Difference) bool { return !d.IsJob() })
		g.differences = graver
	}
	return g
}

func (g group) first() *facts.Difference { return g.differences[0] }

func (g group) writerName() string {
	if g.writer == nil {
		return ""
	}
	return g.writer.Name
}

func (g group) plain() []diff.Difference {
	plain := make([]diff.Difference, len(g.differences))
	for i, d := range g.differences {
		plain[i] = d.Difference
	}
	return plain
}

// severity ranks the group as a change made outside Git.
func (g group) severity() result.Severity {
	severity := result.Info
	for _, d := range g.differences {
		severity = higher(severity, d.Severity())
	}
	return severity
}

// commit is the newest that is behind one of the differences.
func (g group) commit() *result.Commit {
	var newest *result.Commit
	for _, d := range g.differences {
		if commit := d.Commit(); commit != nil && (newest == nil || commit.Time.After(newest.Time)) {
			newest = commit
		}
	}
	return newest
}
