package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/result"
)

// admissionCause starts the Cause of what admission added, before the names of the webhooks and policies that match.
const admissionCause = "Admission adds what Git lacks: "

// OneForEachWebhook leaves one finding above info for all that the same admission added in a cluster, but for what is
// critical. Within one Application that is the gravest. Across several it is a finding of its own, as it is no one team's.
func OneForEachWebhook(findings []result.Finding) []result.Finding {
	type webhook struct{ cluster, names string }
	added := map[webhook][]*result.Finding{}
	for i, f := range findings {
		names, byAdmission := strings.CutPrefix(f.Cause, admissionCause)
		if byAdmission && f.Severity != result.Critical {
			added[webhook{f.Cluster, names}] = append(added[webhook{f.Cluster, names}], &findings[i])
		}
	}
	var own []result.Finding
	for hook, all := range added {
		if len(all) == 1 {
			continue
		}
		slices.SortFunc(all, func(a, b *result.Finding) int {
			return cmp.Or(b.Severity.Rank()-a.Severity.Rank(), cmp.Compare(a.Application, b.Application), KeyOf(a.Resource).Compare(KeyOf(b.Resource)))
		})
		if slices.ContainsFunc(all, func(f *result.Finding) bool { return f.Application != all[0].Application }) {
			own = append(own, aboutWebhook(hook.names, all))
		} else {
			all[0].Summary += " It also adds to " + objectsOf(all[1:]) + "."
			all = all[1:]
		}
		for _, f := range all {
			f.Severity, f.Why = result.Info, f.Why+" It is info here, as one finding stands for all that this admission adds."
		}
	}
	return append(findings, own...)
}

func aboutWebhook(names string, all []*result.Finding) result.Finding {
	gravest := all[0]
	finding := result.Finding{
		Check: gravest.Check, Category: gravest.Category, Severity: gravest.Severity, Cluster: gravest.Cluster, Writer: names, Cause: gravest.Cause,
		Summary: fmt.Sprintf("Admission adds what Git lacks to %d objects: %s. Each is listed as info, with its fields.", len(all), names),
		Why:     "Argo CD compares only the fields that it applies, so it does not see what a webhook or policy adds.",
		Fix:     result.Fix{Text: "If the additions are meant, waive this finding. If not, narrow the webhook or have it change Pods only."},
		Fields:  []result.Field{},
	}
	finding.ID = ID(finding)
	return finding
}

func objectsOf(findings []*result.Finding) string {
	names := make([]string, len(findings))
	for i, f := range findings {
		names[i] = f.Resource.Kind + " " + f.Resource.Name
	}
	return enumerate(names, 5)
}
