package waiver

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/wildcard"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

var plainPath = regexp.MustCompile(`^[A-Za-z][\w-]*\.[\w./\[\]-]+$`)

// Draft gives a waiver for one finding as it stands. It loads once its reason, approver and expiry are filled in.
func Draft(finding *result.Finding) string {
	lines := []string{
		"# " + present.Line(finding.Check+" in "+present.Subject(finding)),
		"- id: " + quote(finding.ID),
		"  severity: " + string(finding.Severity),
	}
	if len(finding.Fields) > 0 {
		lines = append(lines, "  fields:")
	}
	for _, field := range finding.Fields {
		path := wildcard.Escape(field.Path)
		if !plainPath.MatchString(path) {
			path = quote(path)
		}
		lines = append(lines, "    - "+path)
	}
	if len(finding.Fields) > 0 {
		lines = append(lines, "  values: # Digests of today's values. Remove this key to accept any value.")
	}
	for _, field := range finding.Fields {
		lines = append(lines, "    - "+quote(digestOf(field)))
	}
	return strings.Join(append(lines, `  reason: ""`, `  approver: ""`, `  expires: "" # YYYY-MM-DD`, ""), "\n")
}

// quote relies on Go's escapes all being YAML's too.
func quote(text string) string { return strconv.Quote(text) }
