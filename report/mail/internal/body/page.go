package body

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

// The most characters that a name and a sentence keep.
const (
	nameLength     = 140
	sentenceLength = 360
)

// tone is a colour for text, and one for the ground behind it. Its class has the two for a dark screen.
type tone struct{ Class, Ink, Ground string }

var (
	calm    = tone{"calm", "#1a7f37", "#e9f7ee"}
	neutral = tone{"neutral", "#1f2937", "#f3f4f6"}
	caution = tone{"caution", "#8a5a00", "#fff6dd"}
	tones   = map[result.Severity]tone{
		result.Critical: {"critical", "#9f1239", "#ffe4e9"},
		result.High:     {"high", "#c2410c", "#ffedd9"},
		result.Medium:   caution,
		result.Low:      {"low", "#1d5fbf", "#e6f0fd"},
		result.Info:     neutral,
	}
)

// page is all that the templates show. Its texts are each one line, of bounded length.
type page struct {
	Title, Scope, Period string
	Tone                 tone
	Failure              string
	Figures              []figure
	// Sum leads from the open findings of the last mail to these.
	Sum  string
	Gaps list
	// Standing sums up the open findings, above Groups. MoreGroups counts those left out.
	Standing   string
	Groups     []group
	MoreGroups string
	Lists      []list
	Trend      []week
	// Files says where the reports are, and Record where the run is.
	Files, Record     string
	Digest, ReportURL string
}

// Clauses splits the title where a line may break.
func (p page) Clauses() []string { return strings.SplitAfter(p.Title, ", ") }

type figure struct {
	Value, Label string
	Tone         tone
}

// wording turns content into a page.
type wording struct {
	Content
	// squeeze divides the length that texts may have.
	squeeze int
}

func (w wording) clip(text string, length int) string {
	return present.Shorten(present.Line(text), length/w.squeeze)
}

func (w wording) name(text string) string { return w.clip(text, nameLength) }

func (w wording) sentence(text string) string { return w.clip(text, sentenceLength) }

func (w wording) page() page {
	p := page{Scope: w.scope(), Digest: w.Evidence.Digest, ReportURL: w.link(w.Evidence.ReportURL)}
	if w.Evidence.Run > 0 {
		p.Record = fmt.Sprintf("Archived as run %d in %s.", w.Evidence.Run, w.location())
	}
	if w.Result == nil {
		p.Title, p.Tone, p.Period = "The audit failed", tones[result.Critical], present.Moment(w.Now)
		p.Failure = w.clip(strings.ReplaceAll(w.Failure, "\n", "; "), 6*sentenceLength)
		return p
	}
	p.Title, p.Period, p.Files = present.Capital(present.Verdict(w.Result)), w.period(), w.files()
	p.Gaps, p.Figures, p.Trend = w.gaps(), w.figures(), weeks(w.Result.Trend)
	p.Tone = w.overallTone(len(p.Gaps.Items) > 0)
	p.Standing, p.Sum = present.Standing(w.Result.Totals), present.Sum(w.Result)
	p.Groups, p.MoreGroups = w.groups()
	for _, l := range []list{w.stuck(), w.waivers(), w.resolved(), w.cameAndWent(), w.auditLogs()} {
		if len(l.Items) > 0 {
			p.Lists = append(p.Lists, l)
		}
	}
	return p
}

func (w wording) scope() string {
	var parts []string
	if len(w.Teams) > 0 {
		parts = append(parts, "For "+w.name(present.Teams(w.Teams)))
	}
	if w.Result != nil {
		run := w.Result.Run
		parts = append(parts, w.name(present.Join(" ", "Argo CD", run.ArgoCD.Version)), w.name(present.WebURL(run.ArgoCD.URL)))
		if len(run.Clusters) > 0 {
			parts = append(parts, present.Count(len(run.Clusters), "cluster"))
		}
	}
	return present.Join(" · ", parts...)
}

func (w wording) period() string {
	audited := "Audit of " + present.Moment(w.Result.Run.Time)
	switch baseline := w.Result.Baseline; {
	case baseline == nil:
		return audited + ", with all that is open."
	case w.SinceMail:
		return fmt.Sprintf("%s. Changes since the last mail (%s), over %s.", audited, present.Date(baseline.Time), present.Count(w.Audits, "audit"))
	default:
		return audited + ", compared with that of " + present.Moment(baseline.Time) + "."
	}
}

func (w wording) figures() []figure {
	sum := w.Result.Totals
	count := func(counts result.Counts, label string, ifAny tone) figure {
		n := present.Total(counts)
		if n == 0 {
			ifAny = neutral
		}
		return figure{present.Number(n), label, ifAny}
	}
	audited := figure{present.Number(sum.Applications.Audited) + "/" + present.Number(sum.Applications.Discovered), "audited", neutral}
	if sum.Applications.Failed+sum.Applications.Partial > 0 {
		audited.Tone = caution
	}
	if w.Result.Baseline == nil {
		return []figure{count(sum.Open, "open", worst(sum.Open)), count(sum.Waived, "waived", neutral), audited}
	}
	return []figure{count(sum.New, "new", worst(sum.New)), count(sum.Resolved, "resolved", calm), count(sum.Open, "open", neutral), audited}
}

// worst gives the tone of the worst severity above info that is counted, or the zero tone.
func worst(counts result.Counts) tone {
	if present.Total(counts) == 0 {
		return tone{}
	}
	return tones[present.Worst(counts)]
}

// overallTone is calm only for a run that saw everything and found nothing.
func (w wording) overallTone(hasGaps bool) tone {
	if hasGaps {
		return cmp.Or(worst(w.Result.Totals.Open), caution)
	}
	return cmp.Or(worst(w.Result.Totals.Open), calm)
}

func (w wording) files() string {
	e := w.Evidence
	var attached, elsewhere string
	if len(e.Attached) > 0 {
		attached = "Attached: " + strings.Join(e.Attached, ", ") + "."
	}
	if len(e.TooLarge) > 0 {
		elsewhere = "Too large to attach: " + strings.Join(e.TooLarge, ", ") + "."
	}
	if e.Location != "" && (len(e.TooLarge) > 0 || len(e.Attached) == 0) {
		elsewhere = present.Join(" ", elsewhere, "The full reports are in "+w.location()+".")
	}
	return present.Join(" ", attached, elsewhere)
}

// location is never squeezed: cut short, it would lead nowhere.
func (w wording) location() string {
	return present.Shorten(present.Line(w.Evidence.Location), sentenceLength)
}

// link drops an address that is too long, since a part of one is of no use.
func (w wording) link(address string) string {
	if len(address) > 2*sentenceLength/w.squeeze {
		return ""
	}
	return address
}
