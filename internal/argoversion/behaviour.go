package argoversion

import (
	"slices"
	"strings"
)

// Area is the part of Argo CD's work that a behaviour belongs to.
type Area string

// The areas, in the order of Argo CD's work.
const (
	Setup     Area = "Settings"
	Rendering Area = "Rendering"
	Comparing Area = "Comparing"
	Syncing   Area = "Syncing"
)

// Behaviour is something that some releases of Argo CD do and others do not.
type Behaviour struct {
	Area Area
	// Text says what those releases do, in a sentence that may hold `code`.
	Text string
	// since holds the first release with it on each line, oldest first. All lines after the last have it.
	since []Version
	// only holds earlier releases that had it before it was taken back.
	only []Version
	// until is the first release without it again, or the zero value.
	until Version
}

// all holds the behaviours in the order of the table.
var all []*Behaviour

func define(area Area, text string, since ...Version) *Behaviour {
	behaviour := &Behaviour{Area: area, Text: text, since: since}
	all = append(all, behaviour)
	return behaviour
}

func (b *Behaviour) alsoIn(releases ...Version) *Behaviour {
	b.only = releases
	return b
}

func (b *Behaviour) endedIn(release Version) *Behaviour {
	b.until = release
	return b
}

// In reports whether a release has the behaviour.
func (b *Behaviour) In(v Version) bool {
	ended := b.until.Known() && v.Has(b.until)
	return (v.Has(b.since...) && !ended) || slices.Contains(b.only, v)
}

// ChangeTo says what is new in a release that has gained the behaviour, or lost it.
func (b *Behaviour) ChangeTo(v Version) string {
	if b.In(v) {
		return b.Text
	}
	return "This no longer holds: " + b.Text
}

// SurelyIn is In, but false for a version that is not known. It is for refusals, which are better missed than made up.
func (b *Behaviour) SurelyIn(v Version) bool { return v.Known() && b.In(v) }

// Releases names the first releases with the behaviour, such as "3.3.13, 3.4.5 and 3.5.0".
func (b *Behaviour) Releases() string {
	names := make([]string, len(b.since))
	for i, first := range b.since {
		names[i] = first.String()
	}
	last := len(names) - 1
	if last == 0 {
		return names[0]
	}
	return strings.Join(names[:last], ", ") + " and " + names[last]
}
