package auditlog

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/driftaudit/driftaudit/audit/internal/auditlog/export"
	"github.com/driftaudit/driftaudit/internal/mask"
)

// placesNamed is how many damaged entries, and how many failed files, are named.
const placesNamed = 5

// tally is what was kept of one file, or of several. Beside the wanted events it grows only with the minutes covered.
type tally struct {
	// clusters goes by the envelopes' name for a cluster, which is "" where they give none.
	clusters map[string]*clusterTally
	// lost holds the minutes in which an entry was damaged that may have been a write to any object.
	lost       minutes
	unreadable int
	damaged    []damaged
	failures   []failure
	// latest is the time of the entry before.
	latest time.Time
}

type clusterTally struct {
	entries int
	minutes minutes
	events  map[Name][]*Event
}

type damaged struct {
	file   string
	line   int
	damage export.Damage
}

// failure is a file that could not be read to its end.
type failure struct {
	file string
	err  error
	// inContent tells a damaged or foreign file from one that could not be fetched.
	inContent bool
}

func newTally() tally { return tally{clusters: map[string]*clusterTally{}, lost: minutes{}} }

func (t *tally) cluster(name string) *clusterTally {
	c := t.clusters[name]
	if c == nil {
		c = &clusterTally{minutes: minutes{}, events: map[Name][]*Event{}}
		t.clusters[name] = c
	}
	return c
}

func (t *tally) keep(cluster string, name Name, event *Event) {
	c := t.cluster(cluster)
	c.events[name] = append(c.events[name], event)
}

func (t *tally) count(file string, entry *export.Entry, timeless bool) {
	if entry.Damage != "" {
		if t.unreadable++; len(t.damaged) < placesNamed {
			t.damaged = append(t.damaged, damaged{file, entry.Line, entry.Damage})
		}
		if !entry.Harmless && entry.Object.Resource == "" && !entry.Time.IsZero() {
			t.lost.add(entry.Time)
		}
	}
	if !timeless && (entry.Damage == "" || entry.Harmless || entry.Object.Resource != "") {
		c := t.cluster(entry.Cluster)
		c.entries++
		c.minutes.add(entry.Time)
		t.latest = entry.Time
	}
}

func (t *tally) isOtherFile() bool {
	return len(t.clusters) == 0 && t.unreadable == 0 && len(t.failures) == 0
}

// add gives the same sum in any order.
func (t *tally) add(other tally) {
	for name, added := range other.clusters {
		c := t.cluster(name)
		c.entries += added.entries
		c.minutes.merge(added.minutes)
		for object, events := range added.events {
			c.events[object] = append(c.events[object], events...)
		}
	}
	t.lost.merge(other.lost)
	t.unreadable += other.unreadable
	t.failures = append(t.failures, other.failures...)
	t.damaged = append(t.damaged, other.damaged...)
	slices.SortFunc(t.damaged, func(a, b damaged) int { return cmp.Or(cmp.Compare(a.file, b.file), a.line-b.line) })
	t.damaged = t.damaged[:min(len(t.damaged), placesNamed)]
}

// problems names what could not be read, in words that quote nothing of the log.
func (t *tally) problems() []string {
	var problems []string
	failures := slices.SortedFunc(slices.Values(t.failures), func(a, b failure) int { return cmp.Compare(a.file, b.file) })
	for _, f := range failures[:min(len(failures), placesNamed)] {
		cause := mask.Text(f.err.Error())
		if f.inContent && errors.Is(f.err, io.ErrUnexpectedEOF) {
			cause = string(export.CutFile)
		}
		problems = append(problems, fmt.Sprintf("%s could not be read to its end: %s", f.file, cause))
	}
	if more := len(failures) - placesNamed; more > 0 {
		problems = append(problems, fmt.Sprintf("%d more files could not be read", more))
	}
	for _, d := range t.damaged {
		problems = append(problems, fmt.Sprintf("the entry at %s:%d is unreadable: %s", d.file, d.line, d.damage))
	}
	if more := t.unreadable - len(t.damaged); more > 0 {
		problems = append(problems, fmt.Sprintf("%d more entries are cut or unreadable", more))
	}
	return problems
}

func (t *tally) clusterNames() []string { return slices.Sorted(maps.Keys(t.clusters)) }
