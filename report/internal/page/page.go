// Package page writes a result as one HTML file.
package page

import (
	"html/template"
	"io"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

var page = template.Must(template.New("").Funcs(template.FuncMap{"verdict": present.Verdict}).Parse(
	`<!doctype html><meta charset="utf-8"><title>driftaudit</title><h1>{{verdict .}}</h1>
<ul>{{range .Findings}}<li id="f-{{.ID}}">{{.Severity}} {{.Application}}: {{.Summary}}{{end}}</ul>`))

// Write writes the page of a reviewed result.
func Write(w io.Writer, res *result.Result) error { return page.Execute(w, res) }
