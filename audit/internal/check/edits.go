package check

import (
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/internal/yamledit"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// restate writes in Git what the server makes of Git's own values.
func (g group) restate(title string) fix.Edit {
	return fix.Declare{Title: title, Object: g.Key, Fields: g.plain(), Restates: true}
}

// endFight is the fix for a field that Git and a controller both set.
func (g group) endFight() fix.Fix {
	d := g.first()
	remedy := fix.Fix{
		Text:    "Ignore just this field, or drop it from Git so that the controller alone sets it.",
		Warning: dropWarning(g),
		Edits:   []fix.Edit{g.ignoreRule()},
	}
	inWholeList := d.Path.UpTo(func(s diff.Step) bool { return s.IsList() && (s.Schema == nil || !s.Schema.Merged) }) != nil
	switch null := d.Path.UpTo(fix.IsNullInGit); {
	case d.Path.Under("metadata", "annotations", argocd.TrackingAnnotation):
		remedy.Text = "Argo CD adds this mark itself, and Git does not have it. Stop the controller from copying annotations to the object, or ignore the mark."
		remedy.Warning = "While the mark names another object, Argo CD does not prune this one."
	case d.Path.Under("rules") && kube.Get(g.Content, "aggregationRule") != nil:
		remedy.Edits = []fix.Edit{g.leaveOut(d.Path[:2]), g.ignoreRule()}
	case null != nil:
		remedy.Text, remedy.Warning = "Git sets "+null.String()+" to null, which tells each sync to empty it. Leave the key out.", ""
		remedy.Edits = []fix.Edit{g.leaveOut(null), g.ignoreRule()}
	case d.Kind == diff.OnlyLive && inWholeList:
		remedy.Text, remedy.Warning = "A sync replaces this list whole. Declare in Git what the controller adds, or have it stop adding.", ""
		remedy.Edits = []fix.Edit{g.declare("Declare what the controller adds"), g.ignoreRule()}
	}
	return remedy
}

// leaveOut takes a node out of Git. Last-applied must forget it first, or the next sync would empty it once more.
func (g group) leaveOut(node diff.Path) fix.Edit {
	node = slices.Clone(node)
	node[len(node)-1].Live = nil
	fields := []diff.Difference{{Path: node, Kind: diff.OnlyGit}}
	removal := fix.Declare{Title: "Leave it out of Git", Object: g.Key, Fields: fields}
	if _, depth := yamledit.Reach(kube.LastApplied(g.Content), fix.PathInGit(node)); depth < len(node)-1 {
		return removal
	}
	return fix.Steps{fix.ForgetLastApplied{Title: "Take it out of last-applied", Object: g.Key, Fields: fields}, removal}
}

// keepLiveValue declares an immutable field. A selector takes the pod's labels along, as the server wants them to agree.
func (g group) keepLiveValue() fix.Edit {
	fields := g.plain()
	if slices.ContainsFunc(fields, func(d diff.Difference) bool { return d.Path.Under("spec", "selector") }) {
		for _, d := range g.Differences {
			selected := kube.Get(g.Content, "spec", "selector", "matchLabels", d.Path.Last().Name) != nil
			if selected && d.Path.Under("spec", "template", "metadata", "labels") && !slices.Contains(g.differences, d) {
				fields = append(fields, d.Difference)
			}
		}
	}
	return fix.Declare{Title: "Keep the live value in Git", Object: g.Key, Fields: fields}
}

// keepOrRecreate never offers to recreate what holds data or other objects.
func (g group) keepOrRecreate() []fix.Edit {
	if deletionWarning(g.Key) != "" {
		return []fix.Edit{g.keepLiveValue()}
	}
	return []fix.Edit{g.keepLiveValue(), fix.SetSyncOptions("Or recreate it", g.Key, "Force=true,Replace=true")}
}

// narrowRule replaces the entries that cover the group by those that controllers need, and syncs. A rule in argocd-cm
// has none, as other Applications may need more of it.
func (g group) narrowRule() []fix.Edit {
	if g.rule.IsSystem() {
		return nil
	}
	use := NewRuleUse(g.rule)
	for _, r := range g.App.Resources {
		for _, d := range r.Differences {
			use.examineDifference(d)
		}
	}
	narrow := use.rewritten(func(entry string) (string, bool) {
		return "", slices.ContainsFunc(g.differences, func(d *facts.Difference) bool {
			return slices.ContainsFunc(d.Covers, func(c argocd.Cover) bool { return c.Rule == g.rule && c.Entry == entry })
		})
	})
	if len(narrow.Managers) == 0 {
		narrow.JSONPointers, narrow.JQ = union(narrow.JSONPointers, use.needed.JSONPointers), union(narrow.JQ, use.needed.JQ)
	}
	return []fix.Edit{fix.Steps{fix.ReplaceRule{Title: "Or narrow the rule", Old: g.rule, Selector: g.rule.Selector, Entries: narrow}, syncCommand(g.App)}}
}

// removeOverride also syncs where auto-sync will not, as the live value stays until then.
func removeOverride(app *facts.Application, overrides []diff.Difference) fix.Edit {
	removal := fix.Undo("Remove the override, in Argo CD's cluster", app.Object.Key(), overrides, nil)
	if app.AutoSync() != nil {
		return removal
	}
	removal.Title += ", and sync"
	return fix.Steps{removal, syncCommand(app)}
}
