package argocd

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/driftaudit/driftaudit/audit/internal/glob"
)

type syncWindow struct {
	Kind         string   `json:"kind"`
	Schedule     string   `json:"schedule"`
	Duration     string   `json:"duration"`
	TimeZone     string   `json:"timeZone"`
	Applications []string `json:"applications"`
	Namespaces   []string `json:"namespaces"`
	Clusters     []string `json:"clusters"`
	AndOperator  bool     `json:"andOperator"`
}

// BlocksSync reports whether the sync windows forbid an automated sync at that time.
func (p Project) BlocksSync(app *Application, now time.Time) bool {
	restricted, allowed := false, false
	for _, window := range p.SyncWindows {
		switch {
		case !window.covers(app):
		case window.Kind == "deny" && window.active(now):
			return true
		case window.Kind == "allow":
			restricted, allowed = true, allowed || window.active(now)
		}
	}
	return restricted && !allowed
}

func (w syncWindow) covers(app *Application) bool {
	destination := app.Spec.Destination
	var matches []bool
	for _, test := range []struct {
		patterns []string
		value    string
	}{{w.Applications, app.Metadata.Name}, {w.Namespaces, destination.Namespace}, {w.Clusters, cmp.Or(destination.Server, destination.Name)}} {
		if len(test.patterns) > 0 {
			matches = append(matches, glob.Any(test.patterns, test.value))
		}
	}
	return slices.Contains(matches, true) && (!w.AndOperator || !slices.Contains(matches, false))
}

func (w syncWindow) active(now time.Time) bool {
	// The parser panics on a zone with nothing after it, and a window has its own field for the zone.
	if strings.Contains(w.Schedule, "TZ=") {
		return false
	}
	schedule, err := cron.ParseStandard(w.Schedule)
	if err != nil {
		return false
	}
	length, err := time.ParseDuration(w.Duration)
	if err != nil {
		return false
	}
	zone, err := time.LoadLocation(w.TimeZone)
	if err != nil {
		zone = time.UTC
	}
	opens := schedule.Next(now.In(zone).Add(-length))
	return !opens.IsZero() && !opens.After(now)
}
