package workbook

import (
	"slices"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

// whoColumn is left out where no audit log was read.
func whoColumn(res *result.Result) []column[finding] {
	if !present.UsesAuditLog(res) {
		return nil
	}
	return []column[finding]{{"Who", func(f *finding) cell { return text(present.Who(f)) }}}
}

func auditLogSheets(res *result.Result) []sheet {
	if !present.UsesAuditLog(res) {
		return nil
	}
	return []sheet{actorsSheet(res), eventsSheet(res)}
}

// actorsSheet has a row for each request that a finding names, so that it can be filtered by person.
func actorsSheet(res *result.Result) sheet {
	type row struct {
		result.Actor
		finding *finding
	}
	var rows []row
	for _, findings := range [][]finding{res.Findings, res.Unverified, res.Resolved, res.PastEvents} {
		for i := range findings {
			for _, actor := range findings[i].Actors {
				rows = append(rows, row{actor, &findings[i]})
			}
		}
	}
	return newSheet("People", rows, []column[row]{
		{"Finding", func(r *row) cell { return text(r.finding.ID) }},
		{"Severity", func(r *row) cell { return severity(r.finding.Severity) }},
		{"User", func(r *row) cell { return text(r.User) }},
		{"Confidence", func(r *row) cell { return text(r.Confidence) }},
		{"Time (UTC)", func(r *row) cell { return moment(r.Time) }},
		{"Application", func(r *row) cell { return text(r.finding.Application) }},
		{"Resource", func(r *row) cell { return text(present.Resource(r.finding.Resource)) }},
		{"Check", func(r *row) cell { return text(r.finding.Check) }},
		{"Status", func(r *row) cell { return text(r.finding.Status) }},
		{"Fields", func(r *row) cell { return lines(r.Paths) }},
		{"Client", func(r *row) cell { return text(r.Client) }},
		{"Impersonated", func(r *row) cell { return text(r.Impersonated) }},
		{"ARN", func(r *row) cell { return text(r.ARN) }},
		{"Session", func(r *row) cell { return text(r.Session) }},
		{"Through", func(r *row) cell { return text(r.Through) }},
		{"Audit ID", func(r *row) cell { return text(r.AuditID) }},
		{"From an earlier run", func(r *row) cell { return yesNo(r.Carried) }},
	})
}

// eventsSheet has this run's events, and then those that it remembers.
func eventsSheet(res *result.Result) sheet {
	events := slices.DeleteFunc(slices.Concat(res.Findings, res.PastEvents), func(f finding) bool { return f.Event == nil })
	return newSheet("Reverted changes", events, slices.Concat(identityColumns, whoColumn(res), []column[finding]{
		{"Changed (UTC)", func(f *finding) cell { return moment(f.Event.Time) }},
		{"Undone (UTC)", func(f *finding) cell { return moment(f.Event.UndoneAt) }},
		{"Undone by", func(f *finding) cell { return text(present.Undoing(f.Event)) }},
		{"Reported (UTC)", func(f *finding) cell { return moment(f.FirstSeen) }},
	}))
}
