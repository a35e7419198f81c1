package result

import "time"

// Ending says how a resolved finding ended.
type Ending struct {
	How EndedBy `json:"how"`
	// Finding is the ID of the finding that now tells of the same thing, if there is one.
	Finding string `json:"finding,omitempty"`
}

// EndedBy is a way in which a finding ends.
type EndedBy string

// EndedCleared is for a finding whose cause is gone, where the evidence does not tell how.
const (
	EndedUndone          EndedBy = "undone-in-cluster"
	EndedDeclared        EndedBy = "declared-in-git"
	EndedSynced          EndedBy = "synced"
	EndedGitChanged      EndedBy = "changed-in-git"
	EndedHidden          EndedBy = "hidden-by-rule"
	EndedReplaced        EndedBy = "became-another-finding"
	EndedNoise           EndedBy = "set-aside-as-noise"
	EndedRuleChanged     EndedBy = "rule-changed"
	EndedObjectGone      EndedBy = "object-gone"
	EndedApplicationGone EndedBy = "application-gone"
	EndedCleared         EndedBy = "cleared"
)

// PastFinding is what is remembered of a resolved finding, so that it is recognised if it comes back.
type PastFinding struct {
	ID   string `json:"id"`
	Team string `json:"team,omitempty"`
	// Resolved is the time of the run that resolved it.
	Resolved time.Time `json:"resolved"`
	Ending   Ending    `json:"ending"`
	// CameBack counts the times that it had come back before that.
	CameBack int `json:"cameBack,omitempty"`
}

// Recheck is what the audit saw where an earlier finding had been, and did not find it.
type Recheck struct {
	// Status is Resolved or Unverified; or Ongoing, for a fight that was caught between two rounds.
	Status Status
	// How is set with Resolved, and Reason with the other two.
	How    EndedBy
	Reason string
}
