package audit_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/audit"
	"github.com/driftaudit/driftaudit/audit/result"
)

var update = flag.Bool("update", false, "rewrite docs/checks.md")

func TestEveryCheckIsDocumentedAndHasAnEndToEndCase(t *testing.T) {
	tested := map[string]bool{}
	for _, v := range variations {
		tested[v.want.Check[0]] = true
	}
	for _, name := range recordings {
		for _, finding := range auditOf(t, name).Findings {
			tested[finding.Check] = true
		}
	}
	for _, finding := range run(t, loggedOptions(t)).Findings {
		tested[finding.Check] = true
	}
	for _, c := range audit.Checks() {
		if !tested[c.ID] {
			t.Errorf("no recording or variation gives a %s finding", c.ID)
		}
		if slices.Contains([]string{c.Title, c.Meaning, c.Evidence, c.Remedy, string(c.Category)}, "") {
			t.Errorf("%s is not fully documented", c.ID)
		}
	}
}

func TestChecksPageIsCurrent(t *testing.T) {
	var page strings.Builder
	page.WriteString("# Checks\n\n<!-- Generated from audit/internal/check by `make generate`. -->\n\n" +
		"`driftaudit explain CHECK` prints the same text. [How it judges](how-it-judges.md) has the order of precedence and the severities.\n")
	for _, family := range []struct {
		category result.Category
		heading  string
	}{
		{result.SilentDrift, "Silent drift: Argo CD says Synced"}, {result.Stuck, "Stuck: no number of syncs will fix it"},
		{result.MisleadingRule, "Ignore rules that mislead"}, {result.Other, "The rest"},
	} {
		fmt.Fprintf(&page, "\n## %s\n", family.heading)
		checks := slices.DeleteFunc(audit.Checks(), func(c audit.Check) bool { return c.Category != family.category })
		slices.SortFunc(checks, func(a, b audit.Check) int { return strings.Compare(a.ID, b.ID) })
		for _, c := range checks {
			fmt.Fprintf(&page, "\n### %s\n\n**%s.** %s\n\n- Evidence: %s\n- Remedy: %s\n", c.ID, c.Title, c.Meaning, c.Evidence, c.Remedy)
		}
	}
	name := filepath.Join("..", "docs", "checks.md")
	if *update {
		must(t, os.WriteFile(name, []byte(page.String()), 0o644))
	}
	if stored, err := os.ReadFile(name); err != nil || string(stored) != page.String() {
		t.Errorf("%s is stale (%v): run make generate", name, err)
	}
}
