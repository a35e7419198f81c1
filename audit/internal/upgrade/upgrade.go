// Package upgrade foresees what another release of Argo CD makes of the same Git, settings and clusters.
//
// Our model of Argo CD is not perfect, so it is asked only what changes: each Application is examined by the model
// alone under both releases, and where the two agree Argo CD's present verdict stands.
package upgrade

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/check"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/internal/snapshot"
	"github.com/driftaudit/driftaudit/audit/internal/triage"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/argoversion"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// maxValue is the size beyond which an effect has only the start of a value.
const maxValue = 4 << 10

// Preview holds one installation three times: as it is, and as the model has it under each release.
type Preview struct {
	today, before, after *facts.Installation
}

// New prepares a preview. after is what After gave.
func New(read *snapshot.Snapshot, today, after *facts.Installation) *Preview {
	before := facts.NewInstallation(read, today.Settings, today.Tables, modelled(today.Entries))
	return &Preview{today: today, before: before, after: after}
}

// After gives the installation under the other release. upgraded is the same ConfigMaps, as that release reads them.
func After(read *snapshot.Snapshot, upgraded *argocd.Settings, tables *triage.Tables, today []*facts.Entry) *facts.Installation {
	entries := modelled(today)
	for _, entry := range entries {
		if entry.Upgraded == nil || entry.Upgraded.Render == nil {
			continue
		}
		if entry.Render == nil {
			// Only today's release fails to render it.
			entry.Failed = ""
		}
		entry.Render = entry.Upgraded.Render
	}
	return facts.NewInstallation(read, upgraded, tables, entries)
}

// modelled copies entries, so marked that Argo CD's verdict does not correct the model.
func modelled(today []*facts.Entry) []*facts.Entry {
	entries := make([]*facts.Entry, len(today))
	for i, entry := range today {
		gathered := *entry.Gathered
		gathered.StatusChanged = true
		entries[i] = &facts.Entry{Application: entry.Application, Gathered: &gathered}
	}
	return entries
}

// Behaviours says all that differs between two releases.
func Behaviours(from, to argocd.Version) []string {
	behaviours := []string{}
	for _, behaviour := range argoversion.Between(from, to) {
		behaviours = append(behaviours, plain(behaviour.ChangeTo(to)))
	}
	return append(behaviours, toolChanges(from, to)...)
}

// forecast is the work on one Application.
type forecast struct {
	result.UpgradedApplication
	from, to             argocd.Version
	today, before, after evidence
	// renderCause says why it renders otherwise, and rendersOtherwise which objects do.
	renderCause      string
	rendersOtherwise map[kube.Key]bool
}

// evidence is one examination of an Application, indexed so that another can be laid beside it.
type evidence struct {
	*facts.Application
	resources   map[kube.Key]*facts.Resource
	differences map[place]*facts.Difference
}

type place struct {
	key  kube.Key
	path string
	kind diff.Kind
}

func placeOf(d *facts.Difference) place { return place{d.Resource.Key, d.Path.String(), d.Kind} }

func examine(installation *facts.Installation, index int) evidence {
	e := evidence{installation.Examine(installation.Entries[index]), map[kube.Key]*facts.Resource{}, map[place]*facts.Difference{}}
	for _, r := range e.Resources {
		e.resources[r.Key] = r
		for _, d := range r.Differences {
			e.differences[placeOf(d)] = d
		}
	}
	return e
}

// Unchanged is the outcome for an Application to which nothing happens.
func Unchanged(app *argocd.Application, caveats ...string) result.UpgradedApplication {
	return result.UpgradedApplication{
		ID: result.ApplicationID(app.ID()), ArgoCDSays: app.Status.Verdict(), WillSay: app.Status.Verdict(),
		Why: []string{}, Effects: []result.UpgradeEffect{}, Caveats: append([]string{}, caveats...),
	}
}

// Application foresees the upgrade for the installation's entry at an index.
func (p *Preview) Application(index int) result.UpgradedApplication {
	entry := p.today.Entries[index]
	upgraded := cmp.Or(entry.Upgraded, &facts.Upgraded{})
	if failed := cmp.Or(p.after.Entries[index].Failed, entry.Stop.Reason()); failed != "" {
		return Unchanged(entry.Application, "It could not be tried: "+failed+".")
	}
	f := &forecast{
		UpgradedApplication: Unchanged(entry.Application), from: p.today.Settings.Version, to: p.after.Settings.Version,
		today: examine(p.today, index), before: examine(p.before, index), after: examine(p.after, index),
	}
	f.renderCause = renderCause(f.from, f.to, upgraded.ChangesIn)
	f.addRenderChanges(entry, facts.ScopeIn(p.today.Clusters[entry.Cluster].Cluster, entry.Render))
	switch {
	case entry.SkipsReconcile() || f.today.Cluster.SkipReconcile:
		f.Caveats = append(f.Caveats, "Its verdict will not change while "+f.today.Frozen+".")
	case f.addFailures(upgraded.Failed, entry.Failed != ""):
		f.WillSay = argocd.Unknown
	default:
		f.WillSay = f.addComparison()
		f.addAutoSync()
	}
	f.addCaveats(upgraded.Untried)
	return f.UpgradedApplication
}

func (f *forecast) changes(behaviour *argoversion.Behaviour) bool {
	return behaviour.In(f.from) != behaviour.In(f.to)
}

func (f *forecast) add(effect result.UpgradeEffect) {
	f.Effects = append(f.Effects, effect)
	if !slices.Contains(f.Why, effect.Why) {
		f.Why = append(f.Why, effect.Why)
	}
}

func (f *forecast) addAt(kind result.EffectKind, key kube.Key, d diff.Difference, why string) {
	effect := result.UpgradeEffect{Kind: kind, Resource: check.Named(key), Why: why}
	if !d.IsWhole() {
		effect.Path, effect.Before, effect.After = d.Path.String(), encode(d.Live()), encode(d.Git())
	}
	f.add(effect)
}

func encode(value any) json.RawMessage {
	if value == nil {
		return nil
	}
	// The value came from JSON, so it encodes.
	encoded, _ := json.Marshal(value)
	if len(encoded) > maxValue {
		encoded, _ = json.Marshal(fix.Brief(value))
	}
	return encoded
}
