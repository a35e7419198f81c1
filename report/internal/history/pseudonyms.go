package history

import (
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/result"
)

// withoutNames gives a run from before pseudonyms were switched on, with no person's name left to carry forward.
func withoutNames(res *result.Result) *result.Result {
	if res.Run.Pseudonyms {
		return res
	}
	out := *res
	for _, findings := range []*[]result.Finding{&out.Findings, &out.Unverified, &out.PastEvents} {
		*findings = slices.Clone(*findings)
		for i := range *findings {
			takeOutNames(&(*findings)[i])
		}
	}
	return &out
}

func takeOutNames(finding *result.Finding) {
	if finding.Event != nil {
		event := *finding.Event
		if event.UndoneByUser != "" {
			finding.Summary = strings.Replace(finding.Summary, event.UndoneByUser+" undid", "Someone undid", 1)
		}
		for _, actor := range finding.Actors {
			finding.Summary = strings.Replace(finding.Summary, actor.User, "Someone", 1)
		}
		event.UndoneByUser, finding.Event = "", &event
	}
	finding.Actors, finding.Doubt = nil, nil
}
