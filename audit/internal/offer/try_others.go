package offer

import (
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/check"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/internal/yamledit"
)

// maxOthers bounds the other Applications on which one edit is tried, as a fleet may share one chart or one set.
const maxOthers = 3

// tryOnOthers tries a change on the Applications that share its file or its template, and gives their number.
func (b *Bench) tryOnOthers(change fix.Change) (tried int, failure string) {
	for _, other := range b.reachedBy(change) {
		if tried == maxOthers {
			break
		}
		if other == nil || other.ID() == b.entry.ID() || other.Render == nil {
			continue
		}
		theirs := fix.Change{Application: change.Application}
		now := facts.Supposition{Application: other.Application, Other: other}
		if change.Application != nil {
			now.Targets = b.installation.TargetsOf(other, other.Render.Manifests, b.mayDiffer(other, change))
		} else if counterpart := b.counterpart(other, change); counterpart != nil {
			now.Targets, theirs.Object, theirs.Manifest = []*argocd.Target{counterpart}, counterpart.Key, change.Manifest
			now.Application = b.withoutForeignJQ(other.Application)
		}
		tried++
		then, err := b.changed(now, theirs)
		if err != nil || now.Targets == nil {
			continue
		}
		// What the change names is wanted here, and not there.
		theirs.Manifest = nil
		if b.compare(now, then, theirs).harmToBystander() != "" {
			// Its objects go unnamed, as this text also reaches teams that may not see them.
			return tried, "it would also change " + other.ID() + ", which has the same file or template"
		}
	}
	return tried, ""
}

func (b *Bench) reachedBy(change fix.Change) []*facts.Entry {
	if change.Application != nil && b.parent != nil && b.parent.IsSet() {
		return b.installation.Generated(b.parent.Definition)
	}
	place := objects{b}.Destination(change).Place
	if change.Application != nil || place == nil {
		return nil
	}
	var readers []*facts.Entry
	for id := range b.installation.Readers().Reached(b.entry.ID(), *place) {
		if readers = append(readers, b.installation.EntryOf(id)); len(readers) == maxOthers {
			break
		}
	}
	return readers
}

// mayDiffer picks the objects of a sibling that a change to the template can bear on.
func (b *Bench) mayDiffer(sibling *facts.Entry, change fix.Change) func(argocd.Manifest) bool {
	rules := sibling.Rules()
	if edited, err := withSpec(sibling.Application, change.Application); err == nil {
		rules = append(rules, edited.Rules()...)
	}
	statuses := slices.Collect(sibling.Status.Resources.All())
	return func(manifest argocd.Manifest) bool {
		key := manifest.Object.Key()
		outOfSync := func(r argocd.ResourceStatus) bool {
			return r.Kind == key.Kind && r.Name == key.Name && r.Status == argocd.OutOfSync
		}
		selects := func(rule *argocd.Rule) bool {
			key.Namespace = rule.Namespace
			return rule.Selects(key)
		}
		return slices.ContainsFunc(rules, selects) || slices.ContainsFunc(statuses, outOfSync)
	}
}

// counterpart is another Application's object from the same file, unless it overrides all that the change touches.
func (b *Bench) counterpart(other *facts.Entry, change fix.Change) *argocd.Target {
	ours, written := b.resources[change.Object].Target, b.entry.Places.Of(change.Object).Name
	targets := b.installation.TargetsOf(other, other.Render.Manifests, func(manifest argocd.Manifest) bool {
		key := manifest.Object.Key()
		return key.GroupKind() == ours.Key.GroupKind() && manifest.File == ours.File && strings.Contains(key.Name, written)
	})
	if len(targets) == 0 {
		return nil
	}
	theirs := targets[max(0, slices.IndexFunc(targets, func(t *argocd.Target) bool { return t.Key.Name == ours.Key.Name }))]
	overrides := func(op yamledit.Op) bool {
		return op.Verb != yamledit.Insert && !diff.Equal(yamledit.Get(ours.Content, op.Path), yamledit.Get(theirs.Content, op.Path))
	}
	if !slices.ContainsFunc(change.Manifest, func(op yamledit.Op) bool { return !overrides(op) }) {
		return nil
	}
	return theirs
}

// withoutForeignJQ leaves out the rules with an expression that this Application lacks, as running it would be at this
// one's cost. What they hide is then judged as if it showed.
func (b *Bench) withoutForeignJQ(other *argocd.Application) *argocd.Application {
	var own []string
	for _, rule := range b.app.OwnRules {
		own = append(own, rule.JQ...)
	}
	bare := *other
	bare.Spec.IgnoreDifferences = nil
	for i, rule := range other.Rules() {
		if !slices.ContainsFunc(rule.JQ, func(expression string) bool { return !slices.Contains(own, expression) }) {
			bare.Spec.IgnoreDifferences = append(bare.Spec.IgnoreDifferences, other.Spec.IgnoreDifferences[i])
		}
	}
	return &bare
}

// TryRender judges a real render of a patch to this Application's sources.
func (b *Bench) TryRender(finding check.Finding, change fix.Change, manifests []argocd.Manifest) fix.Trial {
	return b.compareRenders(change, manifests).judge(finding)
}

// HarmOfRender says what a patch that is meant for another Application would do to this one, or gives "".
func (b *Bench) HarmOfRender(manifests []argocd.Manifest) string {
	return b.compareRenders(fix.Change{}, manifests).harmToBystander()
}

func (b *Bench) compareRenders(change fix.Change, manifests []argocd.Manifest) *comparison {
	all := func(argocd.Manifest) bool { return true }
	now := facts.Supposition{Application: b.app.Application, Targets: b.installation.TargetsOf(b.entry, b.entry.Render.Manifests, all)}
	then := now
	then.Targets = b.installation.TargetsOf(b.entry, manifests, all)
	return b.compare(now, then, change)
}
