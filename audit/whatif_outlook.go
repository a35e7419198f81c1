package audit

import (
	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/check"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/mask"
)

// outlook is what Argo CD shows under one set of settings, and what its next sync would do.
type outlook struct {
	shown, overwritten, deleted map[result.Location]bool
	problems                    map[string]bool
}

func foresee(installation *facts.Installation) *outlook {
	o := &outlook{map[result.Location]bool{}, map[result.Location]bool{}, map[result.Location]bool{}, map[string]bool{}}
	for _, finding := range check.InvalidSettings(installation.Settings) {
		o.problems[finding.Summary] = true
	}
	var systemRules []*check.RuleUse
	for _, rule := range installation.Settings.Rules {
		systemRules = append(systemRules, check.NewRuleUse(rule))
	}
	for _, entry := range installation.Entries {
		err := contained(func() error {
			app := installation.Examine(entry)
			o.addApplication(app)
			for _, use := range systemRules {
				use.Add(check.UseOf(use.Rule, app, nil))
			}
			return nil
		})
		if err != nil {
			o.problems[entry.ID()+" could not be tried: "+mask.Text(err.Error())] = true
		}
	}
	for _, use := range systemRules {
		o.addRule("", use)
	}
	return o
}

func (o *outlook) addApplication(app *facts.Application) {
	for _, rule := range app.OwnRules {
		o.addRule(app.ID()+": ", check.UseOf(rule, app, nil))
	}
	for _, r := range app.Resources {
		for _, d := range r.Differences {
			o.addDifference(d)
		}
	}
}

func (o *outlook) addRule(prefix string, use *check.RuleUse) {
	for _, finding := range use.Review() {
		if finding.Severity != result.Info {
			o.problems[prefix+finding.Summary] = true
		}
	}
}

func (o *outlook) addDifference(d *facts.Difference) {
	r, seen := d.Resource, d.Visibility == argocd.Seen && len(d.Covers) == 0
	if seen && (r.Role != facts.Extraneous || !r.IgnoredAsExtraneous()) {
		o.shown[check.Locate(d)] = true
	}
	switch {
	case r.Role == facts.Extraneous && seen && !argocd.HasOption(r.Live, "sync-options", "Prune=false"):
		o.deleted[check.Locate(d)] = true
	case r.Role != facts.Compared || r.View == nil || d.Nature != diff.RealChange:
	case r.View.Effect(d.Difference, d.Covers) == argocd.Deletes:
		o.deleted[check.Locate(d)] = true
	case r.View.Effect(d.Difference, d.Covers) == argocd.Overwrites:
		o.overwritten[check.Locate(d)] = true
	}
}
