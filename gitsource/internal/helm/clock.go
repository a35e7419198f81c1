package helm

import (
	"text/template"
	"time"
)

// clock is the time that templates see. It is in UTC, as in Argo CD's container.
type clock struct {
	shifted bool
	read    bool
}

func newClock(shifted bool) *clock { return &clock{shifted: shifted} }

func (c *clock) now() time.Time {
	c.read = true
	now := time.Now().UTC()
	if c.shifted {
		// Every field changes, so that any format shows it.
		return now.AddDate(1, 1, 1).Add(time.Hour + time.Minute + time.Second)
	}
	return now
}

// functions replaces those of Sprig that can read the clock.
func (c *clock) functions() template.FuncMap {
	return template.FuncMap{
		"now":            c.now,
		"ago":            func(date any) string { return c.now().Sub(c.instant(date)).Round(time.Second).String() },
		"date":           func(layout string, date any) string { return c.format(layout, date, "UTC") },
		"dateInZone":     c.format,
		"date_in_zone":   c.format,
		"htmlDate":       func(date any) string { return c.format(time.DateOnly, date, "UTC") },
		"htmlDateInZone": func(date any, zone string) string { return c.format(time.DateOnly, date, zone) },
	}
}

func (c *clock) format(layout string, date any, zone string) string {
	location, err := time.LoadLocation(zone)
	if err != nil || zone == "Local" {
		location = time.UTC
	}
	return c.instant(date).In(location).Format(layout)
}

// instant reads a date as Sprig does: whatever is not a time or a count of seconds means now.
func (c *clock) instant(date any) time.Time {
	switch date := date.(type) {
	case time.Time:
		return date
	case *time.Time:
		return *date
	case int64:
		return time.Unix(date, 0)
	case int:
		return time.Unix(int64(date), 0)
	case int32:
		return time.Unix(int64(date), 0)
	}
	return c.now()
}
