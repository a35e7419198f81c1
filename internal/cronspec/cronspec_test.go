package cronspec_test

import (
	"strings"
	"testing"
	"time"

	"github.com/driftaudit/driftaudit/internal/cronspec"
)

func at(t *testing.T, text string) time.Time {
	t.Helper()
	parsed, err := time.Parse(time.RFC3339, text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestFirings(t *testing.T) {
	for name, test := range map[string]struct{ expression, zone, from, want string }{
		"UTC unless set":        {"0 6 * * 1", "", "2026-03-04T12:00:00+09:00", "2026-03-09T06:00:00Z 2026-03-16T06:00:00Z"},
		"a zone":                {"0 6 * * *", "Asia/Kolkata", "2026-03-04T00:00:00Z", "2026-03-04T00:30:00Z 2026-03-05T00:30:00Z"},
		"a name":                {" @weekly\n", "", "2026-03-04T00:00:00Z", "2026-03-08T00:00:00Z 2026-03-15T00:00:00Z"},
		"an interval":           {"@every 6h", "", "2026-03-04T07:12:00Z", "2026-03-04T12:00:00Z 2026-03-04T18:00:00Z"},
		"a leap day":            {"0 0 29 2 *", "", "2026-03-04T00:00:00Z", "2028-02-29T00:00:00Z 2032-02-29T00:00:00Z"},
		"a day or a weekday":    {"0 0 13 * 1", "", "2026-03-10T00:00:00Z", "2026-03-13T00:00:00Z 2026-03-16T00:00:00Z"},
		"the skipped hour":      {"30 2 * * *", "Europe/Berlin", "2026-03-27T12:00:00Z", "2026-03-28T01:30:00Z 2026-03-29T01:00:00Z 2026-03-30T00:30:00Z"},
		"a skipped midnight":    {"0 0 * * *", "America/Santiago", "2026-09-05T12:00:00Z", "2026-09-06T04:00:00Z 2026-09-07T03:00:00Z"},
		"the repeated hour":     {"30 2 * * *", "Europe/Berlin", "2026-10-24T12:00:00Z", "2026-10-25T00:30:00Z 2026-10-26T01:30:00Z"},
		"within the repetition": {"30 2 * * *", "Europe/Berlin", "2026-10-25T01:10:00Z", "2026-10-26T01:30:00Z"},
		"hourly, repeated":      {"0 * * * *", "Europe/Berlin", "2026-10-24T23:30:00Z", "2026-10-25T00:00:00Z 2026-10-25T01:00:00Z 2026-10-25T02:00:00Z"},
		"far beyond zone files": {"0 6 * * *", "Europe/Berlin", "2040-12-30T12:00:00Z", "2040-12-31T05:00:00Z 2041-01-01T05:00:00Z"},
	} {
		t.Run(name, func(t *testing.T) {
			schedule, err := cronspec.Parse(test.expression, test.zone)
			if err != nil {
				t.Fatal(err)
			}
			now := at(t, test.from)
			for text := range strings.FieldsSeq(test.want) {
				want := at(t, text)
				if next := schedule.Next(now); !next.Equal(want) {
					t.Fatalf("Next(%s) = %s, want %s", now.UTC(), next.UTC(), want)
				}
				for _, later := range []time.Time{want, schedule.Next(want).Add(-time.Millisecond)} {
					if previous := schedule.Previous(later); !previous.Equal(want) {
						t.Errorf("Previous(%s) = %s, want %s", later.UTC(), previous.UTC(), want)
					}
				}
				now = want
			}
		})
	}
}

func TestBadSchedulesAreExplained(t *testing.T) {
	for _, test := range []struct{ expression, zone, want string }{
		{"", "", `such as "0 6 * * 1"`},
		{"0 6 * *", "", "found 4"},
		{"0 0 6 * * 1", "", "found 6"},
		{"61 * * * *", "", "above maximum (59)"},
		{"0 6 * * 7", "", "Sunday is 0"},
		{"*/0 * * * *", "", "positive"},
		{"@fortnightly", "", "@fortnightly"},
		{"0 0 30 2 *", "", "never fires"},
		{"0 0 31 4,6 *", "", "never fires"},
		{", * * * *", "", "never fires"},
		{"@every 0s", "", "a second or more"},
		{"@every 1d", "", "@every 6h"},
		{"TZ=UTC", "", "time zone apart"},
		{"CRON_TZ=Europe/Berlin 0 6 * * *", "", "time zone apart"},
		{"0 6 * * *", "Europe/Atlantis", `"Europe/Atlantis" is no time zone`},
		{"0 6 * * *", "Local", "no time zone"},
	} {
		if _, err := cronspec.Parse(test.expression, test.zone); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("Parse(%q, %q) = %v, want an error with %q", test.expression, test.zone, err, test.want)
		}
	}
}
