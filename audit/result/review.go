package result

import "time"

// Review is what the last run and the waivers add to a Result.
type Review struct {
	Totals Totals `json:"totals"`
	// Groups hold every open finding once, with the new and worst first.
	Groups []Group `json:"groups"`
	// Baseline is nil when there was no earlier run to compare with.
	Baseline *Baseline `json:"baseline,omitempty"`
	// Change is nil when there was no earlier run to compare with.
	Change *Change `json:"change,omitempty"`
	// Resolved are the baseline's findings whose cause this run saw to be gone, as they were last seen.
	Resolved []Finding `json:"resolved"`
	// Unverified are earlier findings that this run neither found nor saw to be gone. They are carried on until a run can tell.
	Unverified []Finding   `json:"unverified"`
	Waivers    []WaiverUse `json:"waivers"`
	// PastFindings are those that earlier runs resolved, the latest first.
	PastFindings []PastFinding `json:"pastFindings,omitempty"`
	// PastEvents are the events that the runs of the last 35 days reported, the latest first. No count includes them.
	PastEvents []Finding `json:"pastEvents,omitempty"`
	// Trend runs from the oldest run that is remembered to this one.
	Trend []TrendPoint `json:"trend"`
	// OnlyTeams is set in a copy that holds nothing but these teams' part.
	OnlyTeams []string `json:"onlyTeams,omitempty"`
}

// Baseline is the earlier run that "new" and "resolved" are measured against.
type Baseline struct {
	Time time.Time `json:"time"`
}

// Status says where a finding stands against the baseline.
type Status string

// A finding in Result.Findings is New or Ongoing. The other two have lists of their own.
const (
	New        Status = "new"
	Ongoing    Status = "ongoing"
	Resolved   Status = "resolved"
	Unverified Status = "unverified"
)

// Lifecycle is what the last run and the waivers add to a Finding.
type Lifecycle struct {
	Status    Status    `json:"status,omitempty"`
	FirstSeen time.Time `json:"firstSeen,omitzero"`
	// LastSeen is set on a resolved or unverified finding.
	LastSeen time.Time `json:"lastSeen,omitzero"`
	// StatusReason says why a finding is unverified, how it ended, or that it is a fight between two rounds.
	StatusReason string `json:"statusReason,omitempty"`
	// Ending is set on a resolved finding.
	Ending *Ending `json:"ending,omitempty"`
	// CameBack counts the times that the finding was fixed and then found again.
	CameBack int `json:"cameBack,omitempty"`
	// LastResolved is when a finding that came back had last been resolved.
	LastResolved time.Time `json:"lastResolved,omitzero"`
	// Was is empty for a finding that the baseline did not have.
	Was  Standing `json:"was,omitempty"`
	Move Move     `json:"move,omitempty"`
	// WorsenedFrom is the severity in the baseline, where that was lower.
	WorsenedFrom Severity `json:"worsenedFrom,omitempty"`
	// AddedFields are the paths that an ongoing finding did not have in the baseline.
	AddedFields []string `json:"addedFields,omitempty"`
	// WaivedBy holds the keys of the waivers that together cover all of the finding.
	WaivedBy []string `json:"waivedBy,omitempty"`
	// ExpiredWaivers holds the keys of the waivers that would apply to an open finding, had they not expired.
	ExpiredWaivers []string `json:"expiredWaivers,omitempty"`
	// OutgrownWaivers holds the keys of the waivers that apply to an open finding but miss a field, its value or its severity.
	OutgrownWaivers []string `json:"outgrownWaivers,omitempty"`
}

// Waived reports whether waivers cover the finding. One that is not waived is open.
func (l Lifecycle) Waived() bool { return len(l.WaivedBy) > 0 }

// Worsened reports whether the finding has gained in severity or in fields since the baseline.
func (l Lifecycle) Worsened() bool { return l.WorsenedFrom != "" || len(l.AddedFields) > 0 }

// Reopened reports whether the finding was waived in the baseline, and is open now.
func (l Lifecycle) Reopened() bool {
	return l.Move == MovedWaiverExpired || l.Move == MovedWaiverOutgrown || l.Move == MovedWaiverRemoved
}

// Group is the open findings of one check that have one cause. Those of severity info are a group of their own.
type Group struct {
	// ID stays the same from run to run.
	ID    string `json:"id"`
	Check string `json:"check"`
	Cause string `json:"cause"`
	// Severity is that of its worst finding.
	Severity Severity `json:"severity"`
	// Findings holds their IDs, with the new and worst first.
	Findings []string `json:"findings"`
	// Applications counts those that it touches.
	Applications int      `json:"applications"`
	Teams        []string `json:"teams"`
	// New, Worsened and Reopened count findings above info, each under the first that applies.
	New      int `json:"new"`
	Worsened int `json:"worsened"`
	Reopened int `json:"reopened,omitempty"`
	// CameBack is the part of New that had been fixed before.
	CameBack  int       `json:"cameBack,omitempty"`
	FirstSeen time.Time `json:"firstSeen"`
}
