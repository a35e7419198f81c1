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
	lines = append(lines, draftFields(finding.Fields)...)
	return strings.Join(append(lines, `  reason: ""`, `  approver: ""`, `  expires: "" # YYYY-MM-DD`, ""), "\n")
}

func draftFields(fields []result.Field) []string {
	switch {
	case len(fields) == 0:
		return nil
	case len(fields) > present.MaxFields:
		return []string{`  fields: ["*"] # Its ` + present.Count(len(fields), "field") + " are too many to list. This covers any field, at any value."}
	}
	names, values := []string{"  fields:"}, []string{"  values: # Digests of today's values. Remove this key to accept any value."}
	for _, field := range fields {
		path := wildcard.Escape(field.Path)
		if !plainPath.MatchString(path) {
			path = quote(path)
		}
		names, values = append(names, "    - "+path), append(values, "    - "+quote(digestOf(field)))
	}
	return append(names, values...)
}

// quote relies on Go's escapes all being YAML's too.
func quote(text string) string { return strconv.Quote(text) }
