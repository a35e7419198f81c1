package audit

import (
	"context"

	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/offer"
)

// judgeAll takes each Application through comparing, fetching what that leaves open, and judging. None waits for
// another, so a slow one costs the others nothing.
func (g *gatherer) judgeAll(ctx context.Context) {
	installation := facts.NewInstallation(g.inputs.snapshot, g.settings, g.Policy.tables(), g.entries)
	limits := g.newLimiter(ctx)
	defer limits.close()
	g.inputs.judged, g.inputs.indexed = make([]*verdict, len(g.entries)), installation
	places := placesOf(g.entries)
	g.each("comparing", g.entries, func(entry *facts.Entry) {
		g.inputs.judged[places[entry]] = g.judgeOne(ctx, installation, limits.budgetOf(entry))
	})
	if len(g.inputs.header.Proposal) > 0 {
		g.rehearse(g.inputs.proposed(installation), limits)
	}
}

func placesOf(entries []*facts.Entry) map[*facts.Entry]int {
	places := make(map[*facts.Entry]int, len(entries))
	for i, entry := range entries {
		places[entry] = i
	}
	return places
}

// judgeOne gives nil where judging was stopped or met a fault. Judge then reports that.
func (g *gatherer) judgeOne(ctx context.Context, installation *facts.Installation, budget *budget) *verdict {
	entry := budget.entry
	// round ends in a verdict, or in what to fetch first. Evidence that is final is judged at once: it is too large to keep.
	type round struct {
		evidence
		plan      facts.Plan
		questions offer.Questions
		verdict   *verdict
	}
	compare := func(earlier *facts.Application, needs func(*facts.Application) facts.Plan) round {
		return spend(budget, func() (r round) {
			r.Application = installation.ExamineAgain(entry, earlier)
			if r.plan = needs(r.Application); !r.plan.Empty() {
				return r
			}
			r.evidence = explained(entry, r.Application)
			if r.questions = offer.QuestionsFor(r.Application, r.findings); r.questions.Empty() {
				r.verdict = judgeEvidence(installation, entry, g.Policy, func() evidence { return r.evidence })
			}
			return r
		})
	}
	last := compare(nil, facts.PlanFor)
	if plan := last.plan; !plan.Empty() {
		g.fetch(ctx, entry, plan)
		failIfStopped(ctx, entry)
		last = compare(last.Application, func(app *facts.Application) facts.Plan {
			if historyIsCutShort(entry) && facts.NeedsOlderCommits(app) {
				return facts.Plan{History: plan.History}
			}
			return facts.Plan{}
		})
	}
	if !last.plan.Empty() {
		// An error would only shorten it, and has been logged if it was there before.
		if longer, _ := g.history(ctx, entry, last.plan.History, commitsFarBack); len(longer.Commits) > commitsBack {
			entry.History = longer
		}
		failIfStopped(ctx, entry)
		last = compare(last.Application, func(*facts.Application) facts.Plan { return facts.Plan{} })
	}
	if last.questions.Empty() {
		return last.verdict
	}
	// What Git answers does not change the evidence.
	entry.Places = g.findPlaces(ctx, installation, entry, last.questions)
	return spend(budget, func() *verdict {
		return judgeEvidence(installation, entry, g.Policy, func() evidence { return last.evidence })
	})
}

func historyIsCutShort(entry *facts.Entry) bool {
	return entry.History != nil && len(entry.History.Commits) == commitsBack && !entry.Render.FromArgoCD()
}

func failIfStopped(ctx context.Context, entry *facts.Entry) {
	if ctx.Err() != nil {
		entry.Failed = "the run stopped before its differences could be explained"
	}
}

// rehearse examines a changed installation within the limits, so that Judge finds its jq answered and nothing endless.
func (g *gatherer) rehearse(changed *facts.Installation, limits *limiter) {
	places := placesOf(changed.Entries)
	g.each("", changed.Entries, func(entry *facts.Entry) {
		if spend(limits.budgetOf(entry), func() *facts.Application { return changed.Examine(entry) }) == nil {
			g.inputs.judged[places[entry]] = nil
		}
	})
}
