package archive

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestGaps(t *testing.T) {
	weekdays, weekly := Schedule{Cron: "0 8 * * 1-5", TimeZone: "Europe/Berlin"}, Schedule{Cron: "0 6 * * 1"}
	on := func(schedule Schedule, days ...int) (manifests []Manifest) {
		for _, n := range days {
			manifests = append(manifests, Manifest{Started: day(n), Schedule: schedule, Audit: &Audit{}})
		}
		return manifests
	}
	shifted := func(manifests []Manifest, by time.Duration) []Manifest {
		manifests[1].Started = manifests[1].Started.Add(by)
		return manifests
	}
	for name, test := range map[string]struct {
		runs  []Manifest
		today int
		want  []string
	}{
		"none":                       {on(daily, 1, 2, 3), 3, nil},
		"today's may be under way":   {on(daily, 1, 2, 3), 4, nil},
		"the job has stopped":        {on(daily, 1, 2, 3), 7, []string{"3-0 missed 3"}},
		"two gaps":                   {on(daily, 1, 3, 4, 8), 8, []string{"1-2 missed 1", "3-4 missed 3"}},
		"a late start":               {shifted(on(daily, 1, 2, 3), 15*time.Hour), 3, nil},
		"a clock that is ahead":      {shifted(on(daily, 1, 2, 3), -10*time.Second), 3, nil},
		"a retry":                    {on(daily, 1, 1, 2), 2, nil},
		"a weekend off":              {on(weekdays, 4, 5, 8, 10), 10, []string{"3-4 missed 1"}},
		"a schedule that changed":    {append(on(daily, 1, 2), on(weekly, 8, 22)...), 22, []string{"3-4 missed 1"}},
		"inferred":                   {on(Schedule{}, 1, 2, 2, 3, 6, 7), 9, []string{"4-5 missed 2 inferred", "6-0 missed 1 inferred"}},
		"inferred from a late start": {shifted(on(Schedule{}, 1, 2, 3, 4, 5), 5*time.Hour), 5, nil},
		"too few to infer":           {on(Schedule{}, 1, 2, 9), 30, nil},
	} {
		t.Run(name, func(t *testing.T) {
			var runs []*Run
			for i, manifest := range test.runs {
				manifest.Number = i + 1
				runs = append(runs, &Run{Manifest: manifest})
			}
			var got []string
			for _, gap := range gapsIn(runs, day(test.today).Add(time.Hour)) {
				got = append(got, fmt.Sprintf("%d-%d missed %d%s", gap.After, gap.Before, gap.Missed, map[bool]string{true: " inferred"}[gap.Inferred]))
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}
