package body

import (
	"strings"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

const (
	maxGroups = 10
	maxTeams  = 3
)

// group is one cause, shown by its first finding.
type group struct {
	Severity, News, Cause string
	Tone                  tone
	// Reach names the finding or counts them. Example names the one that is shown, where there are several.
	Reach, Example    string
	Facts, Who        string
	Field             *field
	Summary           string
	NextStep, Warning string
	Place, PlaceLink  string
	Link, LinkText    string
}

type field struct{ Path, More, Git, Live, LiveLabel string }

func (w wording) groups() (groups []group, more string) {
	shown, rest := present.Head(present.AlarmingGroups(w.Result), maxGroups)
	findings := present.ByID(w.Result.Findings)
	for _, g := range shown {
		groups = append(groups, w.group(g, findings))
	}
	if rest > 0 {
		more = "The report has " + present.Count(rest, "more cause") + ", and each finding's patches and commands."
	} else if len(groups) > 0 {
		more = "The report has each finding's patches and commands."
	}
	return groups, more
}

func (w wording) group(g result.Group, findings map[string]*result.Finding) group {
	first := findings[g.Findings[0]]
	view := group{
		Severity: string(g.Severity), Tone: tones[g.Severity], News: present.GroupNews(w.Result, g), Cause: w.sentence(g.Cause),
		Reach: w.name(present.GroupReach(g, first)), Facts: w.facts(g, first, findings), Who: w.who(g, findings),
		Summary: w.sentence(first.Summary), NextStep: w.sentence(first.Fix.Text), Warning: w.sentence(first.Fix.Warning),
	}
	if len(first.Places) > 0 {
		view.Place, view.PlaceLink = w.sentence(present.FirstPlace(first)), w.link(present.PlaceURL(first.Places[0]))
	}
	if len(g.Findings) > 1 {
		view.Example = w.name(present.Subject(first))
	}
	if len(first.Fields) > 0 {
		if view.Field = w.firstField(first.Fields); first.Event != nil {
			view.Field.LiveLabel = "Was"
		}
	}
	if w.Evidence.ReportURL != "" {
		view.Link, view.LinkText = w.link(w.Evidence.ReportURL+"#"+present.Anchor(first.ID)), "Open in the report"
	} else {
		view.Link, view.LinkText = w.link(present.ApplicationURL(w.Result.Run.ArgoCD, first.Application)), "Open in Argo CD"
	}
	return view
}

func (w wording) firstField(fields []result.Field) *field {
	git, live := []rune(present.Value(fields[0].Desired)), []rune(present.Value(fields[0].Live))
	same := 0
	for same < min(len(git), len(live)) && git[same] == live[same] {
		same++
	}
	// Two long values that are cut at their ends could look the same.
	if room := nameLength / w.squeeze; same > room/2 && max(len(git), len(live)) > room {
		from := same - room/4
		git, live = append([]rune("…"), git[from:]...), append([]rune("…"), live[from:]...)
	}
	view := &field{Path: w.name(fields[0].Path), Git: w.name(string(git)), Live: w.name(string(live)), LiveLabel: "Live"}
	if rest := len(fields) - 1; rest > 0 {
		view.More = "and " + present.Count(rest, "more field")
	}
	return view
}

// facts says what holds for the whole group: its teams, cluster and age, its writer, and whether a sync would help.
func (w wording) facts(g result.Group, first *result.Finding, findings map[string]*result.Finding) string {
	clusters, writers, syncs := map[string]bool{}, map[string]bool{}, map[bool]bool{}
	for _, id := range g.Findings {
		finding := findings[id]
		clusters[finding.Cluster], writers[finding.Writer], syncs[finding.SyncWouldFix] = true, true, true
	}
	var teams, cluster, writer, age string
	switch n := len(g.Teams); {
	case n > maxTeams:
		teams = present.Count(n, "team")
	case n > 1:
		teams = "teams " + w.name(strings.Join(g.Teams, ", "))
	case n == 1:
		teams = "team " + w.name(g.Teams[0])
	}
	if len(clusters) > 1 {
		cluster = present.Count(len(clusters), "cluster")
	} else {
		cluster = w.name(first.Cluster)
	}
	if len(writers) == 1 && first.Writer != "" {
		writer = "written by " + w.name(first.Writer)
	}
	if present.Days(g.FirstSeen, w.Result.Run.Time) > 0 {
		age = "seen for " + present.Age(g.FirstSeen, w.Result.Run.Time)
	}
	sync := map[bool]string{true: "a sync would fix it", false: "a sync would not fix it"}[first.SyncWouldFix]
	if len(syncs) > 1 {
		sync = "a sync would fix some"
	}
	if first.Event != nil {
		age, sync = "", "already undone"
	}
	if len(g.Findings) == 1 && first.CameBack > 0 {
		age = present.Join(" · ", age, present.CameBack(first.CameBack)+", last resolved "+present.Date(first.LastResolved))
	}
	return present.Join(" · ", teams, cluster, age, writer, sync)
}
