package result

// Change leads from the baseline's open findings to this run's: Before, plus Came, less Went, is After.
// It leaves out info.
type Change struct {
	Before int          `json:"before"`
	Came   map[Move]int `json:"came"`
	Went   map[Move]int `json:"went"`
	After  int          `json:"after"`
	// Teams splits Before by team. What belongs to no team is under "".
	Teams map[string]OpenBefore `json:"teams"`
}

// OpenBefore counts one team's open findings in the baseline.
type OpenBefore struct {
	Open int `json:"open"`
	// Events is the part of Open that told of an event, which is reported only once.
	Events int `json:"events,omitempty"`
}

// Move says why a finding has joined or left the open findings above info since the baseline.
type Move string

// The ways to join them, and then the ways to leave. MovedTeam is either, and occurs only in a copy for some teams.
const (
	MovedNew            Move = "new"
	MovedWaiverExpired  Move = "waiver-expired"
	MovedWaiverOutgrown Move = "waiver-outgrown"
	MovedWaiverRemoved  Move = "waiver-removed"
	MovedSeenAgain      Move = "seen-again"
	MovedFromInfo       Move = "raised-from-info"

	MovedResolved   Move = "resolved"
	MovedWaived     Move = "waived"
	MovedUnverified Move = "unverified"
	MovedToInfo     Move = "lowered-to-info"
	MovedPastEvent  Move = "past-event"

	MovedTeam Move = "changed-team"
)

// Standing is the count in which a run had a finding.
type Standing string

// The first that applies is a finding's standing.
const (
	StandingUnverified Standing = "unverified"
	StandingInfo       Standing = "info"
	StandingWaived     Standing = "waived"
	StandingOpen       Standing = "open"
)
