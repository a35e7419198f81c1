package workbook

import (
	"slices"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

type finding = result.Finding

func findingsSheet(res *result.Result) sheet {
	return newSheet("Findings", res.Findings, slices.Concat(identityColumns, whoColumn(res), []column[finding]{
		{"Status", func(f *finding) cell { return text(f.Status) }},
		{"Waived", func(f *finding) cell { return yesNo(f.Waived()) }},
		{"First seen (UTC)", func(f *finding) cell { return moment(f.FirstSeen) }},
		{"Age (days)", func(f *finding) cell { return number(present.Days(f.FirstSeen, res.Run.Time)) }},
		{"Worsened", func(f *finding) cell { return text(present.Worsening(f)) }},
		{"Since the last run", func(f *finding) cell { return text(present.MoveLabel(f.Move)) }},
		{"Times it came back", func(f *finding) cell { return number(f.CameBack) }},
	}, evidenceColumns, []column[finding]{
		{"Why", func(f *finding) cell { return text(f.Why) }},
		{"A sync would fix it", func(f *finding) cell { return yesNo(f.SyncWouldFix) }},
		{"Fix", func(f *finding) cell { return text(f.Fix.Text) }},
		{"Take care", func(f *finding) cell { return text(f.Fix.Warning) }},
		{"To paste", func(f *finding) cell { return each(f.Fix.Snippets, snippet).aside() }},
		{"Waived by", func(f *finding) cell { return lines(f.WaivedBy) }},
		{"Expired waivers", func(f *finding) cell { return lines(f.ExpiredWaivers) }},
		{"Outgrown waivers", func(f *finding) cell { return lines(f.OutgrownWaivers) }},
		{"In Git", func(f *finding) cell { return each(f.Places, place) }},
		{"Defined by", func(f *finding) cell { return text(present.Owner(f.Owner)) }},
	}))
}

// pastSheet lists findings that this run does not have.
func pastSheet(name string, findings []finding) sheet {
	return newSheet(name, findings, slices.Concat(identityColumns, []column[finding]{
		{"First seen (UTC)", func(f *finding) cell { return moment(f.FirstSeen) }},
		{"Last seen (UTC)", func(f *finding) cell { return moment(f.LastSeen) }},
		{"How it ended", func(f *finding) cell { return text(present.Ending(f.Ending)) }},
		{"Continued by", func(f *finding) cell { return text(orZero(f.Ending).Finding) }},
		{"Times it came back", func(f *finding) cell { return number(f.CameBack) }},
		{"Note", func(f *finding) cell { return text(f.StatusReason) }},
	}, evidenceColumns))
}

var identityColumns = []column[finding]{
	{"ID", func(f *finding) cell { return text(f.ID) }},
	{"Severity", func(f *finding) cell { return severity(f.Severity) }},
	{"Application", func(f *finding) cell { return text(f.Application) }},
	{"Check", func(f *finding) cell { return text(f.Check) }},
	{"Summary", func(f *finding) cell { return text(f.Summary) }},
	{"Team", func(f *finding) cell { return text(f.Team) }},
	{"Cluster", func(f *finding) cell { return text(f.Cluster) }},
}

var evidenceColumns = []column[finding]{
	{"Argo CD says", func(f *finding) cell { return text(f.ArgoCDSays) }},
	{"Category", func(f *finding) cell { return text(f.Category) }},
	{"Cause", func(f *finding) cell { return text(f.Cause) }},
	{"Group", func(f *finding) cell { return text(orZero(f.Resource).Group) }},
	{"Kind", func(f *finding) cell { return text(orZero(f.Resource).Kind) }},
	{"Namespace", func(f *finding) cell { return text(orZero(f.Resource).Namespace) }},
	{"Name", func(f *finding) cell { return text(orZero(f.Resource).Name) }},
	{"UID", func(f *finding) cell { return text(orZero(f.Resource).UID) }},
	// These three have one line for each field.
	{"Fields", func(f *finding) cell {
		return lines(present.FieldLines(f, func(x result.Field) string { return present.Line(x.Path) }))
	}},
	{"Git", func(f *finding) cell {
		return lines(present.FieldLines(f, func(x result.Field) string { return present.Value(x.Desired) }))
	}},
	{"Live", func(f *finding) cell {
		return lines(present.FieldLines(f, func(x result.Field) string { return present.Value(x.Live) }))
	}},
	{"Writer", func(f *finding) cell { return text(f.Writer) }},
	{"Rule", func(f *finding) cell { return text(orZero(f.Rule).DefinedIn) }},
	{"Commit", func(f *finding) cell { return text(orZero(f.Commit).SHA) }},
}

func snippet(s result.Snippet) string { return "# " + present.Caption(s) + "\n" + s.Text }

func place(p result.Place) string {
	return present.Line(present.Join(". ", present.Place(p), present.Sharing(p)))
}

func orZero[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}
