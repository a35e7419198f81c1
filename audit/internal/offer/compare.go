package offer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/check"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/internal/yamledit"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// outlook is what judging makes of a supposition.
type outlook struct {
	app *facts.Application
	// alarms are the findings above info.
	alarms      []check.Finding
	differences map[node]*facts.Difference
	alarmOf     map[node]check.Finding
}

type node struct {
	object kube.Key
	path   string
}

func nodeOf(d *facts.Difference) node { return node{d.Resource.Key, d.Path.String()} }

func nameOf(d *facts.Difference) string {
	return strings.TrimSpace(d.Resource.Key.Kind + " " + d.Resource.Key.Name + " " + d.Path.String())
}

func (b *Bench) foresee(s facts.Supposition) *outlook {
	o := &outlook{app: b.installation.Suppose(b.entry, b.app, s), differences: map[node]*facts.Difference{}, alarmOf: map[node]check.Finding{}}
	for _, r := range o.app.Resources {
		for _, d := range r.Differences {
			o.differences[nodeOf(d)] = d
		}
	}
	o.alarms = slices.DeleteFunc(Findings(o.app), func(f check.Finding) bool { return f.Severity == result.Info })
	for _, alarm := range o.alarms {
		for _, d := range alarm.Differences {
			o.alarmOf[nodeOf(d)] = alarm
		}
	}
	return o
}

// comparison holds the model's view without a change and with it. Argo CD's verdict is in neither.
type comparison struct {
	change fix.Change
	after  *outlook
	// before is needed only where something is amiss afterwards.
	before func() *outlook
}

func (b *Bench) compare(now, then facts.Supposition, change fix.Change) *comparison {
	return &comparison{change: change, after: b.foresee(then), before: sync.OnceValue(func() *outlook { return b.foresee(now) })}
}

func (c *comparison) judge(finding check.Finding) fix.Trial {
	own := map[node]bool{}
	for _, d := range finding.Differences {
		own[nodeOf(d)] = true
	}
	harm, alsoSyncs := c.harm(own, finding.Check)
	if harm = cmp.Or(harm, c.swallowsGit(finding), c.breaksSelector()); harm != "" {
		return fix.Trial{Failure: harm}
	}
	// Some findings rest on Argo CD's verdict alone.
	modelled := len(finding.Differences) > 0 || (finding.Resource == nil && count(c.before().alarms, finding) > 0)
	remains := c.remains(finding)
	switch {
	case !modelled || (remains != "" && c.change.BeyondModel):
		return fix.Trial{AlsoSyncs: alsoSyncs}
	case remains != "":
		return fix.Trial{Failure: remains}
	}
	return fix.Trial{Passed: true, AlsoSyncs: alsoSyncs}
}

func count(findings []check.Finding, like check.Finding) (n int) {
	for _, finding := range findings {
		if finding.Check == like.Check && check.KeyOf(finding.Resource) == check.KeyOf(like.Resource) {
			n++
		}
	}
	return n
}

// remains says how the finding would last, or gives "".
func (c *comparison) remains(finding check.Finding) string {
	const lasts = "the finding would remain"
	if len(finding.Differences) == 0 && count(c.after.alarms, finding) >= count(c.before().alarms, finding) {
		return lasts
	}
	for _, was := range finding.Differences {
		d := c.after.differences[nodeOf(was)]
		switch alarm, alarming := c.after.alarmOf[nodeOf(was)]; {
		case d == nil || (c.change.Syncs != nil && isChangedBySync(d, *c.change.Syncs)):
		case d.Shown || alarm.Check == finding.Check:
			return lasts
		case was.Shown && !d.Ignored() && d.Visibility != argocd.Unseen:
			return lasts
		case alarming && (c.change.Ignores || !finding.Severity.AtLeast(alarm.Severity)):
			return "it would come back as " + alarm.Check.ID
		}
	}
	return ""
}

// harm says what would be worse, or else which changes that were held back a sync would then deliver.
func (c *comparison) harm(own map[node]bool, meant *check.Check) (harm string, alsoSyncs []string) {
	for _, r := range c.after.app.Resources {
		for _, d := range r.Differences {
			at := nodeOf(d)
			alarm, alarming := c.after.alarmOf[at]
			if own[at] || (!d.Shown && !alarming) || c.names(d) {
				continue
			}
			was, wasAlarm := c.before().differences[at], c.before().alarmOf[at]
			switch newlyShown := d.Shown && (was == nil || !was.Shown); {
			case newlyShown && d.Unstable() == facts.Yes:
			case newlyShown && (was == nil || d.ByController() || (d.Kind == diff.OnlyLive && !d.ByPerson())):
				return "the next sync would change " + nameOf(d), nil
			case newlyShown:
				alsoSyncs = append(alsoSyncs, nameOf(d))
			case alarming && !d.Shown && (wasAlarm.Check == nil || !wasAlarm.Severity.AtLeast(alarm.Severity)):
				return fmt.Sprintf("it would cause %s on %s", alarm.Check.ID, nameOf(d)), nil
			}
		}
	}
	for _, alarm := range c.after.alarms {
		if len(alarm.Differences) == 0 && alarm.Check != meant && count(c.after.alarms, alarm) > count(c.before().alarms, alarm) {
			return "it would cause " + alarm.Check.ID, nil
		}
	}
	return "", alsoSyncs
}

// harmToBystander is for an Application whose team did not ask for the change, so that any effect counts.
func (c *comparison) harmToBystander() string {
	harm, alsoSyncs := c.harm(nil, nil)
	if len(alsoSyncs) > 0 {
		return "the next sync would change " + alsoSyncs[0]
	}
	return harm
}

// names reports whether the difference is one that the change makes on purpose, as a new annotation is.
func (c *comparison) names(d *facts.Difference) bool {
	return d.Resource.Key == c.change.Object && d.Path.Under("metadata", "annotations") &&
		slices.ContainsFunc(c.change.Manifest, func(op yamledit.Op) bool { return op.Path.String() == d.Path.String() })
}

// swallowsGit finds a rule under which syncs would write back a whole list, with what Git will want to change in it.
func (c *comparison) swallowsGit(finding check.Finding) string {
	for _, was := range finding.Differences {
		d := c.after.differences[nodeOf(was)]
		if c.change.Application == nil || d == nil || d.Resource.View == nil || !c.after.app.RespectsIgnoreRules() {
			continue
		}
		if copied := d.Resource.View.WritesBack(d.Difference); copied != nil && copied.Rule != nil && len(kube.List(copied.Node.Last().Git)) > 0 {
			return fmt.Sprintf("each sync would copy the whole of %s from the cluster, and so swallow the next change to it in Git", copied.Node)
		}
	}
	return ""
}

// breaksSelector finds a workload that the API server would refuse, as its selector misses its own pods.
func (c *comparison) breaksSelector() string {
	for _, r := range c.after.app.Resources {
		if r.Key != c.change.Object || r.Key.Group != "apps" || c.change.Manifest == nil || r.Target == nil {
			continue
		}
		for name, value := range kube.Map(r.Target.Content, "spec", "selector", "matchLabels") {
			if !diff.Equal(value, kube.Get(r.Target.Content, "spec", "template", "metadata", "labels", name)) {
				return "the selector would miss the pod template's labels, and the sync would be refused"
			}
		}
	}
	return ""
}
