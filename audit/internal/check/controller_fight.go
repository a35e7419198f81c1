package check

import (
	"cmp"
	"fmt"

	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

var controllerFight = &Check{
	ID: "controller-fight", Category: result.Stuck,
	Title:    "A controller rewrites a field that Git sets",
	Meaning:  "Git and a controller both set a field. Each sync sets it to Git's value, and the controller sets it back.",
	Evidence: "A controller's field manager owns the live value, and wrote it after Argo CD had applied its own. Or self-heal has set the value back twice or more, and it differs again. Or Argo CD itself changes it on a child Application. Where nothing differs just now, self-heal has set the object back moments ago, and not for the first time.",
	Remedy:   "Drop the field from Git, or ignore just that field, with RespectIgnoreDifferences=true.",

	explains: func(d *facts.Difference) bool {
		r := d.Resource
		byController := d.ByController() || d.KnownJob()
		if showing(d) && (d.ByArgoCDItself() || outlastsSelfHeal(d)) {
			return true
		}
		if !showingOrAboutTo(d) || d.IsWhole() || !byController {
			return false
		}
		// A controller can own a list in which Git has just changed another item, or an object that Argo CD has yet to adopt.
		adopted := r.AppliedByArgoCD() || len(r.Managers) == 0
		return adopted && (d.WasApplied() || liveIsNotFromGit(d))
	},
	describe: func(g group) Finding {
		switch d := g.first(); {
		case d.ByArgoCDItself():
			return describeOwnChange(g)
		case !d.ByController() && !d.KnownJob(), d.IsWhole():
			return describeEndlessHealing(g)
		}
		finding := Finding{
			Severity: higher(result.Low, g.severity()),
			Summary:  fmt.Sprintf("%s. %s", g.drift(), g.wrote()),
			Why:      "Git and the controller both set it, so each undoes the other and no sync lasts.",
			Cause:    fmt.Sprintf("%s rewrites what Git sets on a %s", cmp.Or(g.writerName(), "A controller"), g.Key.Kind),
			Fix:      g.endFight(),
		}
		if g.first().Path.Under("rules") && kube.Get(g.Content, "aggregationRule") != nil {
			finding.Fix.Text = "Kubernetes owns the rules of an aggregated role. Drop rules from Git, and put any of your own in a role that the aggregationRule selects."
			finding.Fix.Warning = ""
		}
		return finding
	},
	inspect: fightsBetweenRounds,
}
