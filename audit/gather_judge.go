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
	g.inputs.judged = make([]*verdict, len(g.entries))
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

// comparison ends in a verdict, or in what to fetch first. Evidence that is final is judged at once: it is too large
// to keep, and too slow to build twice.
type comparison struct {
	verdict      *verdict
	plan         facts.Plan
	olderCommits bool
	// questions are asked of Git before evidence is judged. They do not change it.
	questions offer.Questions
	evidence  *facts.Application
}

// judgeOne gives nil where judging was stopped or met a fault. Judge then reports that.
func (g *gatherer) judgeOne(ctx context.Context, installation *facts.Installation, budget *budget) *verdict {
	entry := budget.entry
	compare := func(earlier *facts.Application, needs func(*facts.Application) comparison) comparison {
		return spend(budget, func() comparison {
			app := installation.ExamineAgain(entry, earlier)
			outcome := needs(app)
			outcome.evidence = app
			if outcome.plan.Empty() && !outcome.olderCommits && outcome.questions.Empty() {
				outcome.verdict = judgeEvidence(installation, entry, g.Policy, func() *facts.Application { return app })
			}
			return outcome
		})
	}
	first := compare(nil, func(app *facts.Application) comparison {
		return comparison{plan: facts.PlanFor(app), questions: offer.QuestionsFor(app)}
	})
	if !first.questions.Empty() {
		entry.Places = g.findPlaces(ctx, installation, entry, first.questions)
	}
	if first.plan.Empty() && !first.questions.Empty() {
		return spend(budget, func() *verdict {
			return judgeEvidence(installation, entry, g.Policy, func() *facts.Application { return first.evidence })
		})
	}
	if first.plan.Empty() {
		return first.verdict
	}
	g.fetch(ctx, entry, first.plan)
	failIfStopped(ctx, entry)
	second := compare(first.evidence, func(app *facts.Application) comparison {
		return comparison{olderCommits: historyIsCutShort(entry) && facts.NeedsOlderCommits(app)}
	})
	if !second.olderCommits {
		return second.verdict
	}
	// An error would only shorten it, and has been logged if it was there before.
	if longer, _ := g.history(ctx, entry, first.plan.History, commitsFarBack); len(longer.Commits) > commitsBack {
		entry.History = longer
	}
	failIfStopped(ctx, entry)
	return compare(second.evidence, func(*facts.Application) comparison { return comparison{} }).verdict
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
