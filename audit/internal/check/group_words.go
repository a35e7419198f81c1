package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/internal/triage"
)

// subject names the resource within its Application.
func (g group) subject() string { return g.Key.Kind + " " + g.Key.Name }

// paths names the fields, without the part that every pod template shares.
func (g group) paths() string {
	var paths []string
	for _, d := range g.differences {
		paths = append(paths, shortPath(d))
	}
	return enumerate(paths, 2)
}

func shortPath(d *facts.Difference) string {
	path := d.Path.String()
	if _, inPod, found := strings.Cut(path, "template.spec."); found {
		return inPod
	}
	return path
}

// change says what differs, with the values where there is one field.
func (g group) change() string {
	d := g.first()
	switch {
	case d.IsWhole() && d.Live() == nil:
		return g.subject() + " is in Git and not in the cluster"
	case d.IsWhole():
		return g.subject() + " is in the cluster and not in Git"
	case len(g.differences) > 1:
		return fmt.Sprintf("%s differs from Git in %s", g.subject(), g.paths())
	case d.Kind == diff.OnlyLive:
		return fmt.Sprintf("%s has %s, which is not in Git", g.subject(), g.paths())
	case d.Kind == diff.OnlyGit:
		return fmt.Sprintf("%s lacks %s, which is in Git", g.subject(), g.paths())
	case d.Kind == diff.Reordered:
		return fmt.Sprintf("%s has %s in another order than Git", g.subject(), g.paths())
	case fix.Brief(d.Live()) == fix.Brief(d.Git()):
		return fmt.Sprintf("%s has another value than Git for %s", g.subject(), g.paths())
	}
	return fmt.Sprintf("%s has %s = %s where Git has %s", g.subject(), g.paths(), fix.Brief(d.Live()), fix.Brief(d.Git()))
}

// drift is change for what was done in the cluster. It starts with what that does.
func (g group) drift() string {
	if does := g.does(); does != "" {
		return capitalise(does) + ": " + g.change()
	}
	return g.change()
}

// does says in plain words what the gravest of the differences does, or gives "".
func (g group) does() string {
	severity := g.severity()
	for _, d := range g.differences {
		switch stake := d.Stake(); {
		case d.Severity() != severity:
		case d.Stops == triage.ScaledToZero && d.Job == "" && !restoredBySelfHeal(d):
			return d.Stops + " and nothing will scale it up"
		case d.Stops != "" || stake.Does != "":
			return cmp.Or(d.Stops, stake.Does)
		}
	}
	return ""
}

func restoredBySelfHeal(d *facts.Difference) bool {
	automation := d.Resource.App.AutoSync()
	return d.Shown && automation != nil && automation.SelfHeal
}

// evidence gives the sentences that show the differences to be a controller's job, after a blank, or "".
func (g group) evidence() string {
	var sentences []string
	for _, d := range g.differences {
		if d.Job != "" && !slices.Contains(sentences, " "+d.Job) {
			sentences = append(sentences, " "+d.Job)
		}
	}
	return strings.Join(sentences, "")
}

// wrote is a sentence on the writer or, with none, on what else could have made the change.
func (g group) wrote() string {
	mutators := g.Mutators
	scaler := g.Autoscaler
	switch {
	case g.writer != nil && g.writer.Subresource == "scale":
		return g.writer.Name + " scaled it."
	case g.first().InForeignList && g.writer != nil:
		return "It is unlike the items of " + g.writer.Name + ", which wrote the whole list last, so whoever added it is not recorded."
	case g.writer != nil:
		return g.writer.Name + " wrote it."
	case scaler != nil && g.first().Autoscaled():
		return fmt.Sprintf("%s %s scales it.", scaler.Kind, scaler.Name)
	case g.first().Path.Under("spec", "replicas") && g.first().Live() == int64(0):
		return "No field manager owns it, as after kubectl scale --replicas=0."
	case g.first().Live() == nil:
		return "A removal leaves no writer's name behind."
	case len(mutators) > 0:
		return "No writer is recorded, and admission may have made it: " + enumerate(mutators, 5) + "."
	case len(g.Managers) == 0:
		return "The snapshot has no managedFields, so the writer is unknown."
	}
	return "No writer is recorded."
}

// blamesAdmission is true where no writer is recorded and a webhook or policy could have set the value.
func (g group) blamesAdmission() bool {
	settable := g.first().Live() != nil && !g.first().Path.Under("spec", "replicas")
	return g.writer == nil && len(g.Mutators) > 0 && settable
}

// culprit names the writer for a headline.
func (g group) culprit() string {
	if g.blamesAdmission() {
		return enumerate(g.Mutators, 2)
	}
	if g.writer == nil || g.first().InForeignList {
		return "an unknown writer"
	}
	return g.writer.Name
}

// stake is a sentence on what the change touches, or "".
func (g group) stake() string {
	if g.atStake() == "" || g.does() != "" {
		return ""
	}
	return " It concerns " + g.atStake() + "."
}

// atStake names what gives the group its severity, or gives "".
func (g group) atStake() string {
	severity := g.severity()
	for _, d := range g.differences {
		if stake := d.Stake(); stake.What != "" && stake.Severity == severity {
			return stake.What
		}
	}
	return ""
}

// ruleEntry names what covers the differences, and where that is defined.
func (g group) ruleEntry() string {
	cover := g.first().Covers[0]
	if cover.ByManager {
		return fmt.Sprintf("the ignore rule for the manager %s (%s)", cover.Entry, cover.Rule.DefinedIn)
	}
	return fmt.Sprintf("the ignore rule %s (%s)", cover.Entry, cover.Rule.DefinedIn)
}

// ruleHeadline names the rule without its Application, as one template may stamp it on hundreds.
func (g group) ruleHeadline() string {
	if g.rule.IsSystem() {
		return g.rule.SettingKey
	}
	return "a rule on " + g.first().Covers[0].Entry
}
