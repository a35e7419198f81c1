package waiver

import "github.com/driftaudit/driftaudit/audit/result"

// Shortfall gives the paths of a finding that a waiver does not name, and those that it names at another value.
func Shortfall(w *result.Waiver, finding *result.Finding) (unnamed, changed []string) {
	for _, field := range finding.Fields {
		if !names(w, field) {
			unnamed = append(unnamed, field.Path)
		} else if !allows(w, field) {
			changed = append(changed, field.Path)
		}
	}
	return unnamed, changed
}
