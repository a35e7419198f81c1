// Package ci writes a result in the formats that CI systems show: Markdown, JUnit XML and SARIF.
package ci

import (
	"fmt"
	"io"
	"strings"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

// These keep a summary within a pull request's comment.
const (
	maxGroups   = 25
	maxListed   = 10
	maxCellText = 300
)

// WriteMarkdown writes a summary for a CI job.
func WriteMarkdown(w io.Writer, res *result.Result) error {
	var doc markdown
	doc.paragraph("## driftaudit: " + present.Verdict(res))
	doc.paragraph(present.Coverage(res.Totals.Applications) + ". " + present.Standing(res.Totals) + ".")
	if sum := present.Sum(res); sum != "" {
		doc.paragraph(sum + ".")
	}
	if res.Run.Incomplete != "" {
		doc.paragraph("**The run stopped early, so nothing counts as resolved:** " + literal(res.Run.Incomplete))
	}
	if attention := present.WaiverAttention(res); attention != "" {
		doc.paragraph("Waivers: " + attention + ".")
	}
	if present.Disagrees(res.Run.Agreement) {
		doc.paragraph(present.Agreement(res.Run.Agreement))
	}
	list(&doc, "### Warnings", res.Warnings, literal)
	list(&doc, "### Could not look", present.BlindSpots(res), func(spot present.BlindSpot) string {
		return literal(spot.Where()) + ": " + literal(spot.Reason)
	})
	if res.Upgrade != nil {
		doc.upgrade(res.Upgrade)
	}
	if res.WhatIf != nil {
		doc.whatIf(res.WhatIf)
	}
	doc.groups(res)
	_, err := io.WriteString(w, strings.TrimSuffix(doc.String(), "\n"))
	return err
}

type markdown struct{ strings.Builder }

func (m *markdown) paragraph(text string) { m.WriteString(text + "\n\n") }

func list[T any](m *markdown, title string, items []T, word func(T) string) {
	if len(items) == 0 {
		return
	}
	m.paragraph(title)
	shown, rest := present.Head(items, maxListed)
	for _, item := range shown {
		m.WriteString("- " + word(item) + "\n")
	}
	if rest > 0 {
		m.WriteString("- and " + present.Number(rest) + " more in the report\n")
	}
	m.WriteByte('\n')
}

func (m *markdown) groups(res *result.Result) {
	groups, rest := present.Head(present.AlarmingGroups(res), maxGroups)
	if len(groups) == 0 {
		return
	}
	m.paragraph("### " + present.GroupsTitle(res))
	m.WriteString("| Severity | Cause | Where | What | Fix |\n|---|---|---|---|---|\n")
	findings := present.ByID(res.Findings)
	for _, group := range groups {
		first := findings[group.Findings[0]]
		fmt.Fprintf(m, "| %s | %s | %s | %s | %s |\n",
			present.Join(", ", "**"+string(group.Severity)+"**", present.GroupNews(res, group)),
			literal(group.Cause)+" ("+literal(group.Check)+")", literal(present.Join(", ", present.GroupReach(group, first), present.FirstPlace(first))), literal(first.Summary), fixCell(first.Fix))
	}
	m.WriteByte('\n')
	if rest > 0 {
		m.paragraph("And " + present.Count(rest, "more cause") + " in the report.")
	}
}

func fixCell(fix result.Fix) string {
	if fix.Warning == "" {
		return literal(fix.Text)
	}
	return literal(fix.Text) + " **Take care:** " + literal(fix.Warning)
}

func (m *markdown) whatIf(whatIf *result.WhatIf) {
	m.paragraph("### What if " + literal(strings.Join(whatIf.Proposal, ", ")) + " were applied")
	list(m, "**Problems in the proposal:**", whatIf.Problems, literal)
	for _, effect := range present.Effects(whatIf) {
		if len(effect.Locations) == 0 {
			m.paragraph(effect.Title + " nothing.")
		}
		list(m, "**"+effect.Title+":**", effect.Locations, func(l result.Location) string { return literal(present.Location(l)) })
	}
}

// markup is what Markdown, or a forge on top of it, would act on. A word joiner stops mentions and automatic links.
var markup = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`, "$", `\$`,
	"<", "&lt;", ">", "&gt;", "&", "&amp;", "@", "@&#8288;", "#", `\#&#8288;`, "://", ":&#8288;//", "www.", "www&#8288;.",
)

func literal(text string) string {
	return markup.Replace(present.Shorten(present.Line(text), maxCellText))
}
