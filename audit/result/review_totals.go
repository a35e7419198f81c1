package result

import "time"

// Totals are the figures that every format shows. Open and Waived together are all of Result.Findings.
type Totals struct {
	Applications CoverageCounts `json:"applications"`
	Gaps         int            `json:"gaps"`
	Open         Counts         `json:"open"`
	// New and Worsened are parts of Open.
	New        Counts `json:"new"`
	Worsened   Counts `json:"worsened"`
	Waived     Counts `json:"waived"`
	Resolved   Counts `json:"resolved"`
	Unverified Counts `json:"unverified"`
	// Reopened is the part of Open that was waived in the baseline.
	Reopened Counts `json:"reopened,omitzero"`
	// Replaced is the part of Resolved that became other findings.
	Replaced Counts `json:"replaced,omitzero"`
}

// CoverageCounts counts Applications. Discovered is the sum of the others.
type CoverageCounts struct {
	Discovered int `json:"discovered"`
	Audited    int `json:"audited"`
	Partial    int `json:"partial"`
	Failed     int `json:"failed"`
	Excluded   int `json:"excluded"`
}

// Counts counts findings by severity.
type Counts struct {
	Critical int `json:"critical"`
	High     int `json:"high"`
	Medium   int `json:"medium"`
	Low      int `json:"low"`
	Info     int `json:"info"`
}

// Add counts n more findings of a severity.
func (c *Counts) Add(severity Severity, n int) { *c.slot(severity) += n }

// Of gives the count of one severity.
func (c Counts) Of(severity Severity) int { return *c.slot(severity) }

// AtLeast counts the findings that are as urgent as floor, or more.
func (c Counts) AtLeast(floor Severity) int {
	total := 0
	for _, severity := range severities {
		if severity.AtLeast(floor) {
			total += c.Of(severity)
		}
	}
	return total
}

func (c *Counts) slot(severity Severity) *int {
	switch severity {
	case Critical:
		return &c.Critical
	case High:
		return &c.High
	case Medium:
		return &c.Medium
	case Low:
		return &c.Low
	default:
		return &c.Info
	}
}

// TrendPoint is one run in the trend.
type TrendPoint struct {
	Time       time.Time `json:"time"`
	Incomplete bool      `json:"incomplete,omitempty"`
	Tally
	// Teams splits the tally by team. What belongs to no team is under "".
	Teams map[string]Tally `json:"teams"`
}

// Tally is what the trend remembers of a run, or of one team in it.
type Tally struct {
	Open Counts `json:"open"`
	// Unverified counts findings above info, so that a run that could not look does not pass for a better one.
	Unverified int `json:"unverified"`
	Discovered int `json:"discovered"`
	Audited    int `json:"audited"`
}
