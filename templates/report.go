// Package templates embeds the HTML templates, with their styles and script. They are no API: use package report.
package templates

import "embed"

// Report holds the parts of report.html, in the folder "report".
//
//go:embed report
var Report embed.FS
