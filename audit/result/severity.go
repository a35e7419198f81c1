package result

import (
	"fmt"
	"slices"
)

// Severity ranks a finding by what changed and who changed it.
type Severity string

// The severities, from least to most urgent.
const (
	Info     Severity = "info"
	Low      Severity = "low"
	Medium   Severity = "medium"
	High     Severity = "high"
	Critical Severity = "critical"
)

var severities = []Severity{Info, Low, Medium, High, Critical}

// Severities lists them from least to most urgent.
func Severities() []Severity { return slices.Clone(severities) }

// Rank is 0 for Info and 4 for Critical; -1 for anything else.
func (s Severity) Rank() int { return slices.Index(severities, s) }

// AtLeast reports whether s is as urgent as floor, or more.
func (s Severity) AtLeast(floor Severity) bool { return s.Rank() >= floor.Rank() }

// UnmarshalText refuses a word that is no severity.
func (s *Severity) UnmarshalText(text []byte) error {
	if Severity(text).Rank() < 0 {
		return fmt.Errorf("%q is no severity: use info, low, medium, high or critical", text)
	}
	*s = Severity(text)
	return nil
}
