package present

import (
	"fmt"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/result"
)

// People lists the users whom a finding names, each once.
func People(finding *result.Finding) (users []string) {
	for _, actor := range finding.Actors {
		if user := Person(actor); !slices.Contains(users, user) {
			users = append(users, user)
		}
	}
	return users
}

// Person is an actor's user, with the session where the user may be a shared role.
func Person(actor result.Actor) string {
	if actor.Session == "" || strings.Contains(actor.User, actor.Session) {
		return actor.User
	}
	return actor.User + " (session " + actor.Session + ")"
}

// Request tells an actor's request, without the user.
func Request(actor result.Actor) string {
	labelled := func(label, value string) string {
		if value == "" {
			return ""
		}
		return label + " " + value
	}
	client, _, _ := strings.Cut(actor.Client, " (")
	carried := ""
	if actor.Carried {
		carried = "found by an earlier run"
	}
	return Join(", ", actor.Time.UTC().Format("2006-01-02 15:04:05 UTC"), labelled("with", client), labelled("as", actor.Impersonated),
		labelled("through", actor.Through), actor.ARN, carried)
}

// Who says in one line whom a finding names and how surely, or why nobody. It is empty where no audit log bears on it.
func Who(finding *result.Finding) string {
	var named []string
	for _, actor := range finding.Actors {
		name := Person(actor)
		if actor.Impersonated != "" {
			name += " as " + actor.Impersonated
		}
		if actor.Confidence != result.Certain {
			name += " (" + string(actor.Confidence) + ")"
		}
		if !slices.Contains(named, name) {
			named = append(named, name)
		}
	}
	if len(named) > 0 || finding.Doubt == nil {
		return strings.Join(named, ", ")
	}
	return "Not known. " + finding.Doubt.Text
}

// Undoing says what undid an event.
func Undoing(event *result.Event) string {
	return Join(": ", string(event.UndoneBy), event.UndoneByUser)
}

// UsesAuditLog reports whether a result has anything from an audit log.
func UsesAuditLog(res *result.Result) bool {
	named := func(findings []result.Finding) bool {
		return slices.ContainsFunc(findings, func(finding result.Finding) bool { return len(finding.Actors) > 0 })
	}
	return len(res.Run.AuditLogs)+len(res.PastEvents) > 0 || slices.ContainsFunc([][]result.Finding{res.Findings, res.Resolved, res.Unverified}, named)
}

// LogCoverage says what period an audit log covers, and whether that reaches back to the last run.
func LogCoverage(res *result.Result, log result.AuditLog) string {
	if log.From.IsZero() {
		return "nothing of it could be used"
	}
	parts := []string{fmt.Sprintf("%s to %s", Moment(log.From), Moment(log.To))}
	if res.Baseline != nil && log.From.After(res.Baseline.Time) {
		parts = append(parts, "it does not reach back to the run of "+Moment(res.Baseline.Time))
	}
	if len(log.Holes) > 0 {
		parts = append(parts, Count(len(log.Holes), "hole"))
	}
	return strings.Join(appendCount(parts, log.Unreadable, "unreadable"), "; ")
}

// LogFacts says what each audit log covers.
func LogFacts(res *result.Result) (facts []Fact) {
	for _, log := range res.Run.AuditLogs {
		name := "Audit log of " + log.Cluster
		facts = append(facts, Fact{Name: name, Text: LogCoverage(res, log)}, Fact{Name: name + ": entries", Text: Number(log.Entries)},
			Fact{Name: name + ": read from", Text: strings.Join(log.Sources, ", ")})
		for _, hole := range log.Holes {
			facts = append(facts, Fact{Name: name + ": hole", Text: Moment(hole.From) + " to " + Moment(hole.To)})
		}
	}
	if res.Run.Pseudonyms {
		facts = append(facts, Fact{Name: "People's names", Text: "Replaced by pseudonyms"})
	}
	return facts
}
