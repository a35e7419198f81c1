package workbook

import (
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

func applicationsSheet(res *result.Result) sheet {
	type app = result.Application
	columns := []column[app]{
		{"Application", func(a *app) cell { return text(a.ID) }},
		{"Team", func(a *app) cell { return text(a.Team) }},
		{"Project", func(a *app) cell { return text(a.Project) }},
		{"Cluster", func(a *app) cell { return text(a.Cluster) }},
		{"Namespace", func(a *app) cell { return text(a.Namespace) }},
		{"Argo CD says", func(a *app) cell { return text(a.ArgoCDSays) }},
		{"Coverage", func(a *app) cell { return text(a.Coverage) }},
		{"Reason", func(a *app) cell { return text(a.Reason) }},
	}
	open := present.OpenByApplication(res.Findings)
	for _, s := range present.WorstFirst() {
		columns = append(columns, column[app]{"Open " + string(s), func(a *app) cell {
			n := open[a.ID].Of(s)
			if n == 0 && (a.Coverage == result.Failed || a.Coverage == result.Excluded) {
				return text("") // A zero would say that it is clean.
			}
			return number(n)
		}})
	}
	sources := func(word func(result.Source) string) func(*app) cell {
		return func(a *app) cell { return each(a.Sources, word) }
	}
	return newSheet("Applications", res.Applications, append(columns, []column[app]{
		{"Resources", func(a *app) cell { return number(a.Resources) }},
		{"Diff mode", func(a *app) cell { return text(a.DiffMode) }},
		{"Sources", sources(present.Source)},
		{"Target revisions", sources(func(s result.Source) string { return s.TargetRevision })},
		{"Revisions judged", sources(func(s result.Source) string { return present.Join(" ", s.Revision, s.Digest) })},
		{"Renderers", sources(func(s result.Source) string { return s.Renderer })},
	}...))
}

func rulesSheet(res *result.Result) sheet {
	type rule = result.IgnoreRule
	return newSheet("Ignore rules", res.IgnoreRules, []column[rule]{
		{"ID", func(r *rule) cell { return text(r.ID) }},
		{"Application", func(r *rule) cell { return text(r.Application) }},
		{"Defined in", func(r *rule) cell { return text(r.DefinedIn) }},
		{"Group", func(r *rule) cell { return text(r.Group) }},
		{"Kind", func(r *rule) cell { return text(r.Kind) }},
		{"Namespace", func(r *rule) cell { return text(r.Namespace) }},
		{"Name", func(r *rule) cell { return text(r.Name) }},
		{"JSON pointers", func(r *rule) cell { return lines(r.JSONPointers) }},
		{"jq expressions", func(r *rule) cell { return lines(r.JQPathExpressions) }},
		{"Managers", func(r *rule) cell { return lines(r.ManagedFieldsManagers) }},
		{"Resources selected", func(r *rule) cell { return number(r.Matches) }},
		{"Differences hidden", func(r *rule) cell { return number(len(r.Hides)) }},
		{"What it hides", func(r *rule) cell { return each(r.Hides, present.Location) }},
	})
}

func waiversSheet(res *result.Result) sheet {
	type use = result.WaiverUse
	return newSheet("Waivers", res.Waivers, []column[use]{
		{"Key", func(w *use) cell { return text(w.Key) }},
		{"State", func(w *use) cell { return text(w.State) }},
		{"Expires (UTC)", func(w *use) cell { return moment(w.Expires) }},
		{"Selects", func(w *use) cell { return text(present.WaiverScope(w.Waiver)) }},
		{"Fields", func(w *use) cell { return lines(w.Fields) }},
		{"Up to", func(w *use) cell { return severity(w.Severity) }},
		{"Reason", func(w *use) cell { return text(w.Reason) }},
		{"Approver", func(w *use) cell { return text(w.Approver) }},
		{"Ticket", func(w *use) cell { return text(w.Ticket) }},
		{"Findings", func(w *use) cell { return number(len(w.Findings)) }},
		{"Finding IDs", func(w *use) cell { return lines(w.Findings) }},
	})
}

func gapsSheet(res *result.Result) sheet {
	type gap = result.Gap
	return newSheet("Coverage gaps", res.Gaps, []column[gap]{
		{"Application", func(g *gap) cell { return text(g.Application) }},
		{"Cluster", func(g *gap) cell { return text(g.Cluster) }},
		{"Group", func(g *gap) cell { return text(g.Group) }},
		{"Kind", func(g *gap) cell { return text(g.Kind) }},
		{"Namespace", func(g *gap) cell { return text(g.Namespace) }},
		{"Name", func(g *gap) cell { return text(g.Name) }},
		{"Reason", func(g *gap) cell { return text(g.Reason) }},
	})
}

func noiseSheet(res *result.Result) sheet {
	type noise = result.Noise
	return newSheet("Noise", res.Noise, []column[noise]{
		{"Reason", func(n *noise) cell { return text(n.Reason) }},
		{"Why it is no finding", func(n *noise) cell { return text(n.Description) }},
		{"Differences", func(n *noise) cell { return number(n.Count) }},
		{"Examples", func(n *noise) cell { return lines(n.Examples) }},
	})
}
