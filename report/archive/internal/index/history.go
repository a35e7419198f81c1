package index

import (
	"cmp"
	"strconv"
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
	// reverted is an event, which is over when it is first reported.
	reverted State = "reverted"
)

var states = []State{open, unverified, waived, reverted, dropped, resolved}

// Episode is one finding from first seen to resolved. One that comes back has another.
type Episode struct {
	ID, Check, Subject, Summary, Team, Cluster string
	// Severity is the last that it had, by which the reports count it. Worst is the highest.
	Severity, Worst result.Severity
	CameBack        int
	State           State
	// Note gives a waiver's approval, or why the finding is unverified or went.
	Note                string
	FirstSeen, LastSeen time.Time
	// First is the run in which it was first seen, or zero where that is not in the archive.
	First FirstRun
	// Successor is the finding that it became.
	Successor *Episode
	// Number counts the episodes of the page from 1.
	Number int
	// EndedRun and Ended are the run that first lacked it, and that run's time.
	EndedRun int
	Ended    time.Time
	// URL leads to it in the last report that had it.
	URL string
}

// FirstRun leads to a run's row or, outside the period, to the finding in its report.
type FirstRun struct {
	Number int
	URL    string
}

// Lasted gives its age when it ended, or else when it was last seen.
func (e *Episode) Lasted() string { return present.Age(e.FirstSeen, cmp.Or(e.Ended, e.LastSeen)) }

type history struct {
	runs     int
	episodes []*Episode
	latest   map[string]*Episode
	// byTime holds the first run of each audited state.
	byTime map[time.Time]knownRun
}

type knownRun struct {
	Run
	inPeriod bool
}

func (h *history) noteRun(run Run, inPeriod bool) {
	if h.byTime == nil {
		h.byTime, h.latest = map[time.Time]knownRun{}, map[string]*Episode{}
	}
	if _, known := h.byTime[run.Time.UTC()]; !known && run.Totals != nil {
		h.byTime[run.Time.UTC()] = knownRun{run, inPeriod}
	}
}

func (h *history) firstRun(finding *result.Finding) FirstRun {
	run := h.byTime[finding.FirstSeen.UTC()]
	if run.inPeriod {
		return rowOf(run.Number)
	}
	return FirstRun{run.Number, run.reportURL("#" + present.Anchor(finding.ID))}
}

func rowOf(run int) FirstRun { return FirstRun{run, "#run-" + strconv.Itoa(run)} }

func (h *history) add(run Run, res *result.Result) {
	h.runs++
	approvals := map[string]string{}
	for _, use := range res.Waivers {
		approvals[use.Key] = present.Approval(use.Waiver)
	}
	mentioned := map[*Episode]bool{}
	for _, finding := range res.Findings {
		known := len(h.episodes)
		e := h.episodeOf(&finding)
		if len(h.episodes) > known && finding.Status == result.New {
			// Several runs may have audited states of the same time.
			e.First = rowOf(run.Number)
		}
		e.State, e.Note, e.LastSeen, e.URL = open, "", res.Run.Time, run.reportURL("#"+present.Anchor(finding.ID))
		for _, key := range finding.WaivedBy {
			e.State, e.Note = waived, present.Join("; ", e.Note, approvals[key])
		}
		if mentioned[e] = true; finding.Event != nil {
			e.State, e.FirstSeen, e.LastSeen = reverted, finding.Event.Time, finding.Event.UndoneAt
		} else if len(finding.Actors) > 0 {
			e.Note = present.Join("; ", e.Note, "by "+present.Who(&finding))
		}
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
			if finding.Ending != nil {
				e.Successor = h.latest[finding.Ending.Finding]
			}
			e.URL = cmp.Or(e.URL, run.reportURL("#"+present.Anchor(finding.ID)))
		}
	}
	for _, e := range h.latest {
		if e.EndedRun == 0 && !mentioned[e] && e.State != reverted {
			e.State, e.EndedRun, e.Ended = dropped, run.Number, res.Run.Time
			e.Note = "That run was not compared with the one that last had it."
		}
	}
}

// episodeOf gives the finding's episode, brought up to date, or a new one if the last was resolved.
func (h *history) episodeOf(finding *result.Finding) *Episode {
	e := h.latest[finding.ID]
	if e == nil || e.State == resolved {
		e = &Episode{Number: len(h.episodes) + 1, ID: finding.ID, Check: finding.Check, FirstSeen: finding.FirstSeen, First: h.firstRun(finding)}
		h.episodes, h.latest[finding.ID] = append(h.episodes, e), e
	}
	e.Subject, e.Summary, e.Team, e.Cluster = present.Subject(finding), finding.Summary, finding.Team, finding.Cluster
	e.EndedRun, e.Ended = 0, time.Time{}
	e.Severity, e.CameBack = finding.Severity, finding.CameBack
	if finding.Severity.AtLeast(e.Worst) {
		e.Worst = finding.Severity
	}
	return e
}
