package auditlog

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/driftaudit/driftaudit/audit/result"
)

// A hole is a silence of holeFactor times the usual distance between the minutes that have entries: in a log that is
// written all the time, ten minutes. holesListed is how many of the longest are reported.
const (
	holeFactor  = 10
	holesListed = 20
)

// minutes holds the first and the last entry's time in each minute that has one.
type minutes map[int64]*result.Period

func (m minutes) add(at time.Time) {
	minute := at.Unix() / 60
	switch period := m[minute]; {
	case period == nil:
		m[minute] = &result.Period{From: at, To: at}
	case at.Before(period.From):
		period.From = at
	case at.After(period.To):
		period.To = at
	}
}

func (m minutes) merge(other minutes) {
	for _, period := range other {
		m.add(period.From)
		m.add(period.To)
	}
}

// span gives the whole period, and its holes from the oldest on.
func (m minutes) span() (whole result.Period, holes []result.Period) {
	sorted := slices.Sorted(maps.Keys(m))
	if len(sorted) == 0 {
		return whole, nil
	}
	// A few minutes tell no rhythm, so they are weighed against as many that follow each other.
	distances := slices.Repeat([]int64{1}, holeFactor)
	for i := range sorted[1:] {
		distances = append(distances, sorted[i+1]-sorted[i])
	}
	slices.Sort(distances)
	shortest := holeFactor * distances[len(distances)/2]
	for i := range sorted[1:] {
		silence := result.Period{From: m[sorted[i]].To, To: m[sorted[i+1]].From}
		if silence.To.Unix()-silence.From.Unix() >= shortest*60 {
			holes = append(holes, silence)
		}
	}
	return result.Period{From: m[sorted[0]].From, To: m[sorted[len(sorted)-1]].To}, holes
}

func longest(holes []result.Period) []result.Period {
	holes = slices.Clone(holes)
	slices.SortStableFunc(holes, func(a, b result.Period) int { return cmp.Compare(b.To.Sub(b.From), a.To.Sub(a.From)) })
	holes = holes[:min(len(holes), holesListed)]
	slices.SortFunc(holes, func(a, b result.Period) int { return a.From.Compare(b.From) })
	return holes
}
