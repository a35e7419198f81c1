package waiver

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/result"
)

// Validate says what a waiver lacks.
func Validate(w result.Waiver) error {
	var missing []string
	for _, required := range []struct {
		name    string
		isEmpty bool
	}{
		{"severity", w.Severity == ""},
		{"reason", strings.TrimSpace(w.Reason) == ""},
		{"approver", strings.TrimSpace(w.Approver) == ""},
		{"expires", w.Expires.IsZero()},
	} {
		if required.isEmpty {
			missing = append(missing, required.name)
		}
	}
	switch {
	case len(missing) > 0:
		return fmt.Errorf("the waiver has no %s: each needs a severity, a reason, an approver and an expiry", strings.Join(missing, ", "))
	case w.ID == "" && w.Check == "" && w.Application == "" && w.Cluster == "" && w.Resource == result.ResourcePattern{}:
		return errors.New("the waiver selects nothing: give an id, or any of check, application, cluster and resource")
	case strings.Contains(w.ID, "*"):
		return errors.New("an id is no glob: select several findings by check, application, cluster or resource")
	case slices.Contains(w.Fields, ""):
		return errors.New("one of the waiver's fields is empty")
	case slices.ContainsFunc(w.Values, func(digest string) bool { return !digestPattern.MatchString(digest) }):
		// What stands there may be the secret itself, so it is not repeated.
		return errors.New("values holds digests, not the values themselves: copy them from the waiver that the report offers")
	}
	for _, field := range w.Fields {
		if strings.HasPrefix(field, "/") {
			return fmt.Errorf("the field %q is a JSON pointer: use the finding's path, such as spec.replicas", field)
		}
	}
	return new(result.Severity).UnmarshalText([]byte(w.Severity))
}
