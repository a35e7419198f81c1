package page

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

const (
	maxHeadlines  = 6
	maxBlindSpots = 3
	maxLocations  = 50
	// maxOpenRows is the length up to which a table starts unfolded.
	maxOpenRows = 25
)

type view struct {
	*result.Result
	Verdict        string
	Clauses        []link
	Figures        present.Figures
	WaiverCounts   []present.WaiverCount
	Tiles          []tile
	Charts         charts
	BlindSpots     []present.BlindSpot
	MoreBlindSpots int
	Headlines      []*groupView
	MoreHeadlines  int
	Filters        []filter
	Lists          lists
	Rows           []applicationRow
	Facts          []present.Fact
	Controls       []present.Control
	ControlsNote   string
	Limits         []string
}

// tile counts the open findings of one family of checks.
type tile struct {
	Category result.Category
	Meaning  string
	Findings int
}

type applicationRow struct {
	result.Application
	Open result.Counts
}

func newView(res *result.Result) *view {
	v := &view{
		Result: res, Verdict: present.Capital(present.Verdict(res)), Clauses: verdictLinks(res),
		Figures: present.FiguresOf(res.Totals), WaiverCounts: present.WaiverCounts(res),
		Tiles: tiles(res.Findings), Charts: newCharts(res), Filters: filters(res), Lists: newLists(res),
		Rows: applicationRows(res), Facts: append(present.Facts(res), present.LogFacts(res)...),
		Controls: present.Controls(), ControlsNote: present.ControlsNote, Limits: present.Limits(),
	}
	v.BlindSpots, v.MoreBlindSpots = present.Head(present.BlindSpots(res), maxBlindSpots)
	v.Headlines, v.MoreHeadlines = present.Head(v.Lists.Open.Groups, maxHeadlines)
	return v
}

// Resources counts the objects that were compared.
func (v *view) Resources() int {
	total := 0
	for _, application := range v.Applications {
		total += application.Resources
	}
	return total
}

// Disagreeing lists the Applications with a resource on which our model of Argo CD was wrong.
func (v *view) Disagreeing() []result.Application {
	return slices.DeleteFunc(slices.Clone(v.Applications), func(a result.Application) bool { return len(a.Disagreements) == 0 })
}

// UpgradeView is for a result that previews an upgrade.
func (v *view) UpgradeView() upgradeView { return newUpgradeView(v.Upgrade) }

// Short reports whether a table of this many rows starts unfolded.
func (*view) Short(rows int) bool { return rows <= maxOpenRows }

func tiles(findings []result.Finding) []tile {
	open := map[result.Category]int{}
	for i := range findings {
		if f := &findings[i]; f.Severity != result.Info && !f.Waived() {
			open[f.Category]++
		}
	}
	all := []tile{
		{result.SilentDrift, "Argo CD hides it", open[result.SilentDrift]},
		{result.Stuck, "No sync will fix it", open[result.Stuck]},
		{result.MisleadingRule, "In ignoreDifferences", open[result.MisleadingRule]},
	}
	if open[result.Other] > 0 {
		all = append(all, tile{result.Other, "Worth a look", open[result.Other]})
	}
	return all
}

// applicationRows puts first those that could not be read, and then those with the worst findings.
func applicationRows(res *result.Result) []applicationRow {
	open := present.OpenByApplication(res.Findings)
	rows := make([]applicationRow, len(res.Applications))
	for i, application := range res.Applications {
		rows[i] = applicationRow{application, open[application.ID]}
	}
	attention := map[result.Coverage]int{result.Failed: 2, result.Partial: 1, result.Excluded: -1}
	slices.SortStableFunc(rows, func(a, b applicationRow) int {
		return cmp.Or(attention[b.Coverage]-attention[a.Coverage], b.Open.Critical-a.Open.Critical,
			b.Open.High-a.Open.High, b.Open.Medium-a.Open.Medium, b.Open.Low-a.Open.Low)
	})
	return rows
}

type severityCount struct {
	Severity result.Severity
	Count    int
}

// alarms lists the counts above info that are not zero.
func alarms(counts result.Counts) []severityCount {
	var all []severityCount
	for _, severity := range present.Alarms() {
		if n := counts.Of(severity); n > 0 {
			all = append(all, severityCount{severity, n})
		}
	}
	return all
}

type someLocations struct {
	Shown []result.Location
	More  int
}

func someOf(locations []result.Location) someLocations {
	shown, more := present.Head(locations, maxLocations)
	return someLocations{shown, more}
}

var longHash = regexp.MustCompile(`^((?:sha256:)?[0-9a-f]{8})[0-9a-f]{32,}$`)

// abbreviate shortens a commit or a digest, and leaves a version as it is.
func abbreviate(revision string) string { return longHash.ReplaceAllString(revision, "$1") }
