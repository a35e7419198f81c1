package page

import (
	"encoding/json"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

// maxPastFindings is how many resolved findings the page can still say something about, when an old link asks for one.
const maxPastFindings = 1000

// link is a count, and the address of what it counts. With no address it is plain text.
type link struct{ Text, URL string }

func verdictLinks(res *result.Result) []link {
	var links []link
	for _, clause := range present.Clauses(res) {
		links = append(links, link{clause.Text, present.ListURL(clause.Topic, clause.Severities...)})
	}
	links[0].Text = present.Capital(links[0].Text)
	return links
}

// stepURL leads to the findings that made one move, in the list where they are now.
func stepURL(step present.Step) string {
	if !step.HasFindings() {
		return ""
	}
	list, left := map[result.Move]string{
		result.MovedResolved: "resolved", result.MovedWaived: "waived", result.MovedUnverified: "unverified", result.MovedToInfo: "info",
	}[step.Move]
	if !left {
		list = "open"
	}
	return "?move=" + string(step.Move) + "#" + list
}

// pastFindings gives JSON that has, by anchor, a sentence on each finding that an earlier run resolved.
func pastFindings(res *result.Result) string {
	shown, _ := present.Head(res.PastFindings, maxPastFindings)
	sentences := make(map[string]string, len(shown))
	for _, past := range shown {
		sentences[present.Anchor(past.ID)] = "It was resolved on " + present.Date(past.Resolved) + ": " + present.Ending(&past.Ending) + "."
	}
	encoded, _ := json.Marshal(sentences) // Strings always encode.
	return string(encoded)
}
