package index

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

// State is where a finding stood at the end of the period.
type State string

// The states, from the most pressing.
const (
	open       State = "open"
	unverified State = "unverified"
	waived     State = "waived"
	// dropped is a finding that a run neither had nor resolved, since it was not compared with the run that had it.
	dropped  State = "no longer reported"
	resolved State = "resolved"
)

var states = []State{open, unverified, waived, dropped, resolved}

// Episode is one finding from first seen to resolved. One that comes back has another.
type Episode struct {
	ID, Check, Subject, Summary, Team, Cluster string
	// Severity is the worst that it had.
	Severity result.Severity
	State    State
	// Note gives a waiver's approval, or why the finding is unverified or went.
	Note                string
	FirstSeen, LastSeen time.Time
	// EndedRun and Ended are the run that first lacked it, and that run's time.
	EndedRun int
	Ended    time.Time
	// URL leads to it in the last report that had it.
	URL string
}

// Lasted gives its age when it ended, or else when it was last seen.
func (e *Episode) Lasted() string { return present.Age(e.FirstSeen, cmp.Or(e.Ended, e.LastSeen)) }

type history struct {
	runs     int
	episodes []*Episode
	latest   map[string]*Episode
}

func (h *history) add(run Run, res *result.Result) {
	if h.runs++; h.latest == nil {
		h.latest = map[string]*Episode{}
	}
	approvals := map[string]string{}
	for _, use := range res.Waivers {
		approvals[use.Key] = present.Approval(use.Waiver)
	}
	mentioned := map[*Episode]bool{}
	for _, finding := range res.Findings {
		e := h.episodeOf(&finding)
		e.State, e.Note, e.LastSeen, e.URL = open, "", res.Run.Time, run.linkTo(finding.ID)
		for _, key := range finding.WaivedBy {
			e.State, e.Note = waived, present.Join("; ", e.Note, approvals[key])
		}
		mentioned[e] = true
	}
	for _, finding := range res.Unverified {
		e := h.episodeOf(&finding)
		e.State, e.Note, e.LastSeen, mentioned[e] = unverified, finding.StatusReason, finding.LastSeen, true
	}
	for _, finding := range res.Resolved {
		// Two runs at once resolve the same findings.
		if known := h.latest[finding.ID]; known == nil || known.State != resolved {
			e := h.episodeOf(&finding)
			e.State, e.Note, e.LastSeen, e.EndedRun, e.Ended = resolved, finding.StatusReason, finding.LastSeen, run.Number, res.Run.Time
		}
	}
	for _, e := range h.latest {
		if e.EndedRun == 0 && !mentioned[e] {
			e.State, e.EndedRun, e.Ended = dropped, run.Number, res.Run.Time
			e.Note = "That run was not compared with the one that last had it."
		}
	}
}

// episodeOf gives the finding's episode, brought up to date, or a new one if the last was resolved.
func (h *history) episodeOf(finding *result.Finding) *Episode {
	e := h.latest[finding.ID]
	if e == nil || e.State == resolved {
		e = &Episode{ID: finding.ID, Check: finding.Check, FirstSeen: finding.FirstSeen}
		h.episodes, h.latest[finding.ID] = append(h.episodes, e), e
	}
	e.Subject, e.Summary, e.Team, e.Cluster = present.Subject(finding), finding.Summary, finding.Team, finding.Cluster
	e.EndedRun, e.Ended = 0, time.Time{}
	if finding.Severity.AtLeast(e.Severity) {
		e.Severity = finding.Severity
	}
	return e
}

func (r Run) linkTo(findingID string) string {
	for _, link := range r.Links {
		if strings.HasSuffix(link.Name, ".html") {
			return link.URL + "#" + present.Anchor(findingID)
		}
	}
	return ""
}

// Findings are the period's episodes. As in the reports, the counts leave out info.
type Findings struct {
	Alarms, Info               []*Episode
	Resolved, Waived, Standing int
	// MedianToResolve is empty where none was resolved.
	MedianToResolve string
}

// Findings sums up the runs that were added.
func (p *Page) Findings() Findings {
	episodes := slices.Clone(p.history.episodes)
	slices.SortStableFunc(episodes, func(a, b *Episode) int {
		return cmp.Or(slices.Index(states, a.State)-slices.Index(states, b.State), b.Severity.Rank()-a.Severity.Rank(), a.FirstSeen.Compare(b.FirstSeen))
	})
	var f Findings
	var ended []*Episode
	counts := map[State]int{}
	for _, e := range episodes {
		if e.Severity == result.Info {
			f.Info = append(f.Info, e)
			continue
		}
		f.Alarms = append(f.Alarms, e)
		if counts[e.State]++; e.State == resolved {
			ended = append(ended, e)
		}
	}
	f.Resolved, f.Waived, f.Standing = counts[resolved], counts[waived], counts[open]+counts[unverified]
	if len(ended) > 0 {
		slices.SortFunc(ended, func(a, b *Episode) int { return cmp.Compare(a.Ended.Sub(a.FirstSeen), b.Ended.Sub(b.FirstSeen)) })
		f.MedianToResolve = ended[len(ended)/2].Lasted()
	}
	return f
}
