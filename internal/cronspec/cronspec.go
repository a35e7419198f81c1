// Package cronspec reads cron expressions, and says when they fire.
package cronspec

import (
	"errors"
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // The image has no zone files.

	"github.com/robfig/cron/v3"
)

const allHours = 1<<24 - 1

// Schedule is a cron expression in a time zone. It is a cron.Schedule.
type Schedule struct {
	zone *time.Location
	// One of spec and every is set.
	spec  *cron.SpecSchedule
	every time.Duration
}

// Parse reads five cron fields, a name such as @weekly, or "@every 6h". An empty time zone is UTC.
func Parse(expression, timeZone string) (*Schedule, error) {
	zone, err := time.LoadLocation(timeZone)
	if err != nil || timeZone == "Local" {
		return nil, fmt.Errorf("%q is no time zone: use a name such as UTC or Europe/Berlin", timeZone)
	}
	schedule, err := parse(strings.TrimSpace(expression), zone)
	if err != nil {
		return nil, fmt.Errorf("schedule %q: %w", expression, err)
	}
	return schedule, nil
}

func parse(expression string, zone *time.Location) (*Schedule, error) {
	// The library panics on a zone that no expression follows.
	if strings.HasPrefix(expression, "TZ=") || strings.HasPrefix(expression, "CRON_TZ=") {
		return nil, errors.New("set the time zone apart from the expression")
	}
	if interval, ok := strings.CutPrefix(expression, "@every "); ok {
		every, err := time.ParseDuration(strings.TrimSpace(interval))
		if err != nil || every < time.Second {
			return nil, errors.New(`@every needs a duration of a second or more, such as "@every 6h"`)
		}
		return &Schedule{zone: zone, every: every}, nil
	}
	parsed, err := cron.ParseStandard(expression)
	spec, ok := parsed.(*cron.SpecSchedule)
	if err != nil || !ok {
		return nil, fmt.Errorf(`%w; give minute, hour, day of the month, month and weekday (Sunday is 0), such as "0 6 * * 1"`, err)
	}
	spec.Location = time.UTC
	// The library looks five years ahead, which from here takes in a 29 February.
	if spec.Next(time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC)).IsZero() {
		return nil, errors.New("it never fires: no date and time match it")
	}
	return &Schedule{zone: zone, spec: spec}, nil
}

// Location is the schedule's time zone.
func (s *Schedule) Location() *time.Location { return s.zone }

// Next gives the first time after t at which the schedule fires.
//
// When the clocks change, a schedule that names its hours still fires once: as the skipped hour ends, and on the first
// pass of the repeated one. "@every" fires at fixed multiples of its interval, so that a restart does not move it.
func (s *Schedule) Next(t time.Time) time.Time {
	if s.every > 0 {
		return t.Truncate(s.every).Add(s.every).In(s.zone)
	}
	if s.spec.Hour&allHours == allHours {
		zoned := *s.spec
		zoned.Location = s.zone
		return zoned.Next(t).In(s.zone)
	}
	for wall := s.spec.Next(s.wallClock(t)); !wall.IsZero(); wall = s.spec.Next(wall) {
		if next := s.firstInstant(wall); next.After(t) {
			return next
		}
	}
	return time.Time{}
}

// Previous gives the last time, at or before t, at which the schedule fired.
func (s *Schedule) Previous(t time.Time) time.Time {
	const longestWait = 20 * 366 * 24 * time.Hour
	var last time.Time
	for back := time.Minute; last.IsZero() && back < longestWait; back *= 2 {
		for next := s.Next(t.Add(-back)); !next.IsZero() && !next.After(t); next = s.Next(next) {
			last = next
		}
	}
	return last
}

// wallClock gives what the zone's clocks show at t, as a time in UTC, where no hour is skipped or repeated.
func (s *Schedule) wallClock(t time.Time) time.Time {
	_, offset := t.In(s.zone).Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// firstInstant gives the first moment at which the zone's clocks show wall or later.
func (s *Schedule) firstInstant(wall time.Time) time.Time {
	from := wall.Add(-24 * time.Hour).In(s.zone)
	for {
		at := from.Add(max(wall.Sub(s.wallClock(from)), 0))
		_, change := from.ZoneBounds()
		if !change.After(from) || at.Before(change) {
			return at
		}
		from = change
	}
}
