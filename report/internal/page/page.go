// Package page writes a result as one HTML file that needs no network and no script.
package page

import (
	"bufio"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"html/template"
	"io"
	"io/fs"
	"strings"
	"sync"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/present"
	"github.com/driftaudit/driftaudit/templates"
)

// Write writes the page of a reviewed result.
func Write(w io.Writer, res *result.Result) error {
	page, err := parsed()
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	if err := page.ExecuteTemplate(printable{out}, "page.html", newView(res)); err != nil {
		return err
	}
	return out.Flush()
}

var parsed = sync.OnceValues(func() (*template.Template, error) {
	style, styleErr := concatenate("report/*.css")
	headScript, headErr := concatenate("report/head/*.js")
	script, scriptErr := concatenate("report/*.js")
	if err := errors.Join(styleErr, headErr, scriptErr); err != nil {
		return nil, err
	}
	// The browser itself then refuses any request, and any script or style but these.
	policy := "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; " +
		"style-src " + hashSource(style) + "; script-src " + hashSource(headScript) + " " + hashSource(script)
	page := template.New("").Funcs(wording).Funcs(template.FuncMap{
		"style":      func() template.CSS { return template.CSS(style) },    //nolint:gosec // Embedded at build time.
		"script":     func() template.JS { return template.JS(script) },     //nolint:gosec // Embedded at build time.
		"headScript": func() template.JS { return template.JS(headScript) }, //nolint:gosec // Embedded at build time.
		"policy":     func() string { return policy },
	})
	return page.ParseFS(templates.Report, "report/*.html")
})

var wording = template.FuncMap{
	"age": present.Age, "agreement": present.Agreement, "anchor": present.Anchor, "application": present.Application,
	"approval": present.Approval, "breakdown": present.Breakdown,
	"category": present.Category, "cluster": present.Cluster, "commitURL": present.CommitURL,
	"count": present.Count, "date": present.Date, "disagrees": present.Disagrees, "effects": present.Effects,
	"expiresSoon": present.ExpiresSoon, "gapScope": present.GapScope, "location": present.Location,
	"moment": present.Moment, "number": present.Number, "resource": present.Resource, "selects": present.Selects,
	"source": present.Source, "team": present.Team, "teams": present.Teams, "waiverScope": present.WaiverScope,
	"worsening": present.Worsening, "writer": present.Writer, "webURL": present.WebURL,
	"states": present.States, "groupsTitle": present.GroupsTitle,
	"alarming": present.Alarms, "total": present.Total, "steps": present.Steps, "resolvedBesides": present.ResolvedBesides,
	"cameBack": present.CameBack, "ending": present.Ending, "listURL": present.ListURL, "stepURL": stepURL, "pastFindings": pastFindings,
	"person": present.Person, "request": present.Request,
	"place": present.Place, "placeURL": present.PlaceURL, "sharing": present.Sharing, "owner": present.Owner, "trial": present.Trial,
	"abbreviate": abbreviate, "alarms": alarms, "join": strings.Join, "ruleAnchor": ruleAnchor, "someOf": someOf,
}

func concatenate(pattern string) (string, error) {
	names, err := fs.Glob(templates.Report, pattern)
	if err != nil {
		return "", err
	}
	var all strings.Builder
	for _, name := range names {
		text, err := templates.Report.ReadFile(name)
		if err != nil {
			return "", err
		}
		all.Write(text)
	}
	// A browser hashes what it parsed, and a Windows checkout has CRLF.
	return strings.ReplaceAll(all.String(), "\r\n", "\n"), nil
}

func hashSource(text string) string {
	digest := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(digest[:]) + "'"
}

// printable spells out control characters, which HTML's escaping lets through. A template writes whole texts.
type printable struct{ out *bufio.Writer }

func (p printable) Write(text []byte) (int, error) {
	if present.IsPlain(text) {
		return p.out.Write(text)
	}
	_, err := p.out.WriteString(present.Block(strings.ReplaceAll(string(text), "\r\n", "\n")))
	return len(text), err
}
