package report_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report"
	"github.com/driftaudit/driftaudit/report/internal/sample"
)

func afterDays(n int) time.Time { return sample.Monday.AddDate(0, 0, n) }

func eventIDs(findings []result.Finding) (ids []string) {
	for _, finding := range findings {
		ids = append(ids, finding.ID)
	}
	return ids
}

func TestAnEventIsReportedOnceAndNeverResolved(t *testing.T) {
	first, late := sample.Reverted("first", "shop", "ann", afterDays(-1)), sample.Reverted("late", "shop", "bob", afterDays(-1))
	monday := stored(t, review(t, sample.Logged(afterDays(0), first), nil))
	equal(t, "Monday's", eventIDs(monday.Findings), []string{"first"})

	// The export brings an entry from before the last run.
	tuesday := stored(t, review(t, sample.Logged(afterDays(1), first, late), monday))
	equal(t, "Tuesday's", eventIDs(tuesday.Findings), []string{"late"})
	equal(t, "again", review(t, tuesday, monday), tuesday)

	wednesday := stored(t, review(t, sample.Run(afterDays(2), "shop"), tuesday))
	thursday := review(t, sample.Logged(afterDays(3), first, late), wednesday)
	equal(t, "open, resolved or unverified", len(wednesday.Resolved)+len(wednesday.Unverified)+len(thursday.Findings), 0)
	equal(t, "remembered", eventIDs(thursday.PastEvents), []string{"first", "late"})
	equal(t, "since Monday", eventIDs(review(t, thursday, monday).Findings), []string{"late"})
	equal(t, "for another team", len(report.ForTeams(thursday, []string{"team-cart"}).PastEvents), 0)

	later := review(t, sample.Logged(afterDays(40), first), thursday)
	equal(t, "once forgotten", len(later.PastEvents)+len(review(t, sample.Logged(afterDays(41), first), later).Findings), 0)
}

func TestUndoingAReportedChangeRaisesNoEvent(t *testing.T) {
	monday := stored(t, review(t, sample.Logged(afterDays(0), sample.Finding("standing", "shop", result.High, "spec.hostNetwork")), nil))
	undone, again := sample.Reverted("undone", "shop", "ann", afterDays(-1)), sample.Reverted("again", "shop", "ann", afterDays(0).Add(time.Hour))
	undone.Event.UndoneAt = afterDays(0).Add(time.Minute)
	tuesday := stored(t, review(t, sample.Logged(afterDays(1), undone, again), monday))
	equal(t, "Tuesday's", eventIDs(tuesday.Findings), []string{"again"})
	equal(t, "resolved", eventIDs(tuesday.Resolved), []string{"standing"})
	equal(t, "Wednesday's", len(review(t, sample.Logged(afterDays(2), undone, again), tuesday).Findings), 0)
}

func TestActorsAreCarriedWhileTheirFieldsStand(t *testing.T) {
	drift := func(paths ...string) result.Finding { return sample.Finding("f", "shop", result.High, paths...) }
	masked := func(key string) json.RawMessage { return json.RawMessage(`"masked-` + key + `-0123456789abcdef"`) }
	for name, c := range map[string]struct {
		change func(before, now *result.Finding)
		want   string
	}{
		"nothing has changed":   {func(_, _ *result.Finding) {}, "ann certain carried [spec.a]"},
		"another value":         {func(_, now *result.Finding) { now.Fields[0].Live = json.RawMessage(`"again"`) }, "in doubt"},
		"another object":        {func(_, now *result.Finding) { now.Resource.UID = "new" }, "in doubt"},
		"a later write":         {func(_, now *result.Finding) { now.Fields[0].Managers[0].Time = afterDays(0) }, "ann likely carried [spec.a]"},
		"the log names another": {func(_, now *result.Finding) { *now = sample.By("bob", drift("spec.a")) }, "bob certain [spec.a]"},
		"one more field": {func(_, now *result.Finding) {
			*now = sample.By("bob", drift("spec.b"))
			now.Fields, now.Doubt = drift("spec.a", "spec.b").Fields, &result.Doubt{Reason: result.BeforeLog}
		}, "bob certain [spec.b]; ann certain carried [spec.a]"},
		"another mask key": {func(before, now *result.Finding) {
			before.Fields[0].Live, now.Fields[0].Live = masked("aaaaaaaa"), masked("bbbbbbbb")
		}, "ann certain carried [spec.a]"},
		"another mask key and a later write": {func(before, now *result.Finding) {
			before.Fields[0].Live, now.Fields[0].Live, now.Fields[0].Managers[0].Time = masked("aaaaaaaa"), masked("bbbbbbbb"), afterDays(0)
		}, "in doubt"},
		"a whole object": {func(before, now *result.Finding) {
			before.Fields, before.Actors[0].Paths, now.Fields = nil, nil, nil
		}, "ann certain carried []"},
	} {
		before, now := sample.By("ann", drift("spec.a")), drift("spec.a")
		now.Doubt = &result.Doubt{Reason: result.BeforeLog}
		c.change(&before, &now)
		baseline := stored(t, review(t, sample.Logged(afterDays(0), before), nil))
		equal(t, name, actorsOf(review(t, sample.Logged(afterDays(7), now), baseline).Findings[0]), c.want)
	}
}

func actorsOf(finding result.Finding) string {
	var words []string
	for _, actor := range finding.Actors {
		words = append(words, fmt.Sprintf("%s %s%s %v", actor.User, actor.Confidence, map[bool]string{true: " carried"}[actor.Carried], actor.Paths))
	}
	if finding.Doubt != nil {
		words = append(words, "in doubt")
	}
	return strings.Join(words, "; ")
}

func TestTheLastRunSettlesADoubtOfAShortLog(t *testing.T) {
	for name, c := range map[string]struct {
		change func(before, now *result.Result)
		want   string
	}{
		"it was clean then":        {func(_, _ *result.Result) {}, "ann likely [spec.a]"},
		"the log starts after it":  {func(_, now *result.Result) { now.Run.AuditLogs[0].From = afterDays(0).Add(time.Hour) }, "in doubt"},
		"the log has a hole":       {func(_, now *result.Result) { now.Run.AuditLogs[0].Holes = []result.Period{{To: afterDays(1)}} }, "in doubt"},
		"it could not look":        {func(before, _ *result.Result) { before.Applications[0].Coverage = result.Failed }, "in doubt"},
		"the log lacks some write": {func(_, now *result.Result) { now.Findings[0].Fields[0].Managers[0].Time = afterDays(1) }, "in doubt"},
		"it had the field under another check": {func(before, _ *result.Result) {
			before.Findings = []result.Finding{sample.Finding("other", "shop", result.Low, "spec.a")}
		}, "in doubt"},
	} {
		finding := sample.Finding("f", "shop", result.High, "spec.a")
		finding.Doubt = &result.Doubt{Reason: result.BeforeLog, Candidates: []result.Actor{{User: "ann", Time: afterDays(0).Add(2 * time.Hour)}}}
		before, now := sample.Logged(afterDays(0)), sample.Logged(afterDays(1), finding)
		c.change(before, now)
		equal(t, name, actorsOf(review(t, now, review(t, before, nil)).Findings[0]), c.want)
	}
}

func TestNoNameFromBeforePseudonymsIsCarried(t *testing.T) {
	const user = "ann@example.com"
	event := sample.Reverted("event", "shop", user, afterDays(-1))
	event.Summary, event.Event.UndoneByUser = user+" deleted it. "+user+" undid it.", user
	stays, goes := sample.Finding("stays", "shop", result.High, "spec.a"), sample.Finding("goes", "shop", result.High, "spec.b")
	baseline := review(t, sample.Logged(afterDays(0), event, sample.By(user, stays), sample.By(user, goes)), nil)
	now := sample.Logged(afterDays(1), stays)
	now.Run.Pseudonyms = true
	res := review(t, now, baseline)
	if text := string(encode(t, res, report.JSON)); strings.Contains(text, user) || len(res.Resolved) != 1 || len(res.PastEvents) != 1 {
		t.Error(text)
	}
}

// peopleStory has a finding of two users, one of nobody, an event and an earlier event.
func peopleStory(t testing.TB) *result.Result {
	shared, unknown := sample.By("ann", sample.Finding("shared", "shop", result.High, "spec.a")), sample.Finding("unknown", "shop", result.Low, "spec.b")
	shared.Actors = append(shared.Actors, result.Actor{User: "Bob <b>Smith</b>", Time: afterDays(0), Confidence: result.Likely, Impersonated: "admin"})
	unknown.Doubt = &result.Doubt{Reason: result.SeveralFit, Text: "More than one request fits.", Candidates: []result.Actor{{User: "ann"}, {User: "cat"}}}
	baseline := review(t, sample.Logged(afterDays(0), sample.Reverted("earlier", "shop", "ann", afterDays(-1))), nil)
	return review(t, sample.Logged(afterDays(3), shared, unknown, sample.Reverted("event", "shop", "cat", afterDays(2))), baseline)
}

func filterByPerson(t *testing.T, p tab) {
	p.visit(peopleStory(t), "")
	equal(t, "menu", p.texts("select[name=person] option"), []string{"Person", "Bob <b>Smith</b>", "ann", "cat"})
	for person, want := range map[string][]string{"ann": {"shared", "earlier"}, "Bob <b>Smith</b>": {"shared"}, "cat": {"event"}} {
		p.choose("person", person)
		equal(t, person, p.matches(), want)
	}
	if about := p.text(`document.querySelector("#about").textContent`); !strings.Contains(about, "does not reach back to the run of 2030-01-07") {
		t.Error(about)
	}
}

func TestTheWorkbookHasThePeople(t *testing.T) {
	book := openWorkbook(t, peopleStory(t))
	column := func(sheet, name string) (cells []string) {
		for _, record := range records(t, book, sheet) {
			cells = append(cells, record[name])
		}
		return cells
	}
	equal(t, "who", column("Findings", "Who"), []string{"cat", "ann, Bob <b>Smith</b> as admin (likely)", "Not known. More than one request fits."})
	equal(t, "people", column("People", "User"), []string{"cat", "ann", "Bob <b>Smith</b>", "ann"})
	equal(t, "events", column("Reverted changes", "ID"), []string{"event", "earlier"})
}
