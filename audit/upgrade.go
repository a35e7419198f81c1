package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/triage"
	"github.com/driftaudit/driftaudit/audit/internal/upgrade"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/gitsource"
	"github.com/driftaudit/driftaudit/internal/argoversion"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
)

// upgradeTarget reads Options.UpgradeTo, and gives the zero Version where that is empty.
func (o Options) upgradeTarget() (argocd.Version, error) {
	if o.UpgradeTo == "" {
		return argocd.Version{}, nil
	}
	target, err := argoversion.ParseTarget(o.UpgradeTo)
	if err != nil {
		return target, fmt.Errorf("--upgrade-to: %w", err)
	}
	return target, nil
}

// planUpgrade holds the release to preview against the installed one.
func (g *gatherer) planUpgrade() error {
	target, err := g.upgradeTarget()
	switch installed := g.settings.Version; {
	case !target.Known():
		return err
	case !installed.Known():
		return optionsError{errors.New("--upgrade-to: the installed version of Argo CD is not known; give it with --argocd-version")}
	case target.Before(installed):
		return optionsError{fmt.Errorf("--upgrade-to: %s is older than the installed Argo CD, %s", target, installed)}
	}
	g.inputs.header.UpgradeTo = target.String()
	return nil
}

// upgradeTo is the zero Version where no upgrade is previewed.
func (in *Inputs) upgradeTo() argocd.Version {
	version, _ := argocd.ParseVersion(in.header.UpgradeTo)
	return version
}

// renderUpgraded renders as the release to preview does. It follows today's render, whether or not that failed.
func (g *gatherer) renderUpgraded(ctx context.Context, entry *facts.Entry) {
	target := g.inputs.upgradeTo()
	if !target.Known() || entry.Unrendered != "" {
		return
	}
	render, err := g.renderAs(ctx, entry, target)
	entry.Upgraded = &facts.Upgraded{}
	switch {
	case ctx.Err() != nil:
		entry.Upgraded.Untried = "the run stopped"
		return
	case errors.Is(err, gitsource.ErrUnavailable):
		entry.Upgraded.Untried = mask.Text(err.Error())
		return
	case g.rendersAlike(entry, entry.Render, render):
		return
	case err != nil:
		entry.Upgraded.Failed = mask.Text(err.Error())
	case entry.Render != nil:
		// What differs in every render is not the upgrade's doing. Without the second render, that is reported too.
		again := g.request(entry)
		again.Again = true
		if entry.SecondRender, _ = g.render(ctx, again, nil); g.rendersAlike(entry, entry.Render, render) {
			return
		}
	}
	entry.Upgraded.Render = render
	last := entry.Render
	for _, step := range argoversion.RenderingSteps(g.settings.Version, target) {
		// A failure shows as no render.
		next, _ := g.renderAs(ctx, entry, step)
		if !g.rendersAlike(entry, last, next) {
			entry.Upgraded.ChangesIn = append(entry.Upgraded.ChangesIn, step.String())
		}
		last = next
	}
}

func (g *gatherer) renderAs(ctx context.Context, entry *facts.Entry, release argocd.Version) (*facts.Render, error) {
	request, dropsBlocks := g.request(entry), argoversion.EmptyBlocksDroppedInSources
	request.ArgoCDVersion = release.String()
	if dropsBlocks.In(release) != dropsBlocks.In(g.settings.Version) && !slices.Contains(request.SourceTypes, "Plugin") {
		// Today's choice of tool does not bind that release.
		request.SourceTypes = nil
	}
	return g.render(ctx, request, nil)
}

// rendersAlike takes nil for a render that failed.
func (g *gatherer) rendersAlike(entry *facts.Entry, a, b *facts.Render) bool {
	if a == nil || b == nil {
		return a == b
	}
	return len(upgrade.RenderChanges(g.settings, entry, func(kube.Key) bool { return false }, a, b)) == 0
}

// rehearseUpgrade holds the other release's comparison to the limits of today's.
func (g *gatherer) rehearseUpgrade(ctx context.Context) {
	if !g.inputs.upgradeTo().Known() {
		return
	}
	limits := g.newLimiter(ctx)
	defer limits.close()
	g.rehearse(g.inputs.upgraded(g.Policy.tables(), g.entries), limits)
}

// upgraded gives the installation as the release to preview will have it.
func (in *Inputs) upgraded(tables *triage.Tables, entries []*facts.Entry) *facts.Installation {
	later := Inputs{header: in.header, snapshot: in.snapshot}
	later.header.ArgoCDVersion = in.header.UpgradeTo
	return upgrade.After(in.snapshot, later.settings(nil), tables, entries)
}

// previewUpgrade adds to outcome what the upgrade does to the Applications of these inputs.
func (in *Inputs) previewUpgrade(today *facts.Installation, outcome *result.Upgrade) *result.Upgrade {
	from, to := today.Settings.Version, in.upgradeTo()
	outcome = cmp.Or(outcome, &result.Upgrade{
		From: from.String(), To: to.String(), Behaviours: upgrade.Behaviours(from, to), Applications: []result.UpgradedApplication{},
	})
	preview := upgrade.New(in.snapshot, today, in.upgraded(today.Tables, today.Entries))
	foreseen := make([]result.UpgradedApplication, len(today.Entries))
	inParallel(len(foreseen), processors(), func(i int) {
		entry := today.Entries[i]
		if entry.Excluded != "" || entry.OtherShard {
			return
		}
		if err := contained(func() error { foreseen[i] = preview.Application(i); return nil }); err != nil {
			foreseen[i] = upgrade.Unchanged(entry.Application, "It could not be tried: "+mask.Text(err.Error())+".")
		}
	})
	for _, app := range foreseen {
		switch {
		case app.ID == "":
		case app.WillSay == app.ArgoCDSays && len(app.Effects)+len(app.Caveats) == 0:
			outcome.Unaffected++
		default:
			outcome.Applications = append(outcome.Applications, app)
		}
	}
	slices.SortFunc(outcome.Applications, func(a, b result.UpgradedApplication) int { return cmp.Compare(a.ID, b.ID) })
	return outcome
}
