package waiver

import (
	"flag"
	"os"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/wildcard"
	"github.com/driftaudit/driftaudit/report/internal/sample"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "2000")
	os.Exit(m.Run())
}

func TestOnlyTheStarIsSpecial(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOfN(rapid.SampledFrom([]rune(`aab*[?/\`)), 0, 6, -1)
		pattern, path := text.Draw(t, "pattern"), text.Draw(t, "path")
		oracle := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + "$")
		if got, want := wildcard.Match(pattern, path), oracle.MatchString(path); got != want {
			t.Fatalf("Match(%q, %q) = %v", pattern, path, got)
		}
	})
}

var fillIn = strings.NewReplacer(`reason: ""`, "reason: r", `approver: ""`, "approver: a", `expires: ""`, "expires: 2030-01-07")

func TestADraftCoversItsFindingAndNoMore(t *testing.T) {
	awkward := rapid.OneOf(rapid.String(), rapid.StringMatching(`[a-z0-9.\[\]/*: #"'\n-]{0,12}`))
	rapid.Check(t, func(t *rapid.T) {
		paths := rapid.SliceOfN(rapid.Map(awkward, func(key string) string { return "data." + key }), 0, 3).Draw(t, "paths")
		id := rapid.StringMatching(`[0-9e]{4}`).Draw(t, "id")
		finding := sample.Finding(id, awkward.Draw(t, "name"), result.Medium, paths...)
		if _, err := read("waivers.yaml", []byte(Draft(&finding))); err == nil {
			t.Fatal("a draft loads before it is filled in")
		}
		waivers, err := read("waivers.yaml", []byte(fillIn.Replace(Draft(&finding))))
		if err != nil {
			t.Fatal(err)
		}
		twin, graver, wider := finding, finding, sample.Finding(id, "a", result.Medium, append(paths, "spec.privileged")...)
		twin.ID, graver.Severity = "twin", result.High
		res := sample.Run(sample.Monday)
		res.Findings = []result.Finding{finding, twin, graver, wider}
		Apply(res, waivers)
		for i, f := range res.Findings {
			if f.Waived() != (i == 0) {
				t.Fatalf("finding %d: waived is %v under\n%s", i, f.Waived(), Draft(&finding))
			}
		}
	})
}

func FuzzRead(f *testing.F) {
	f.Add("version: 1\nwaivers:\n- &w {id: a, severity: low, fields: [a.*], resource: {kind: K}, reason: r, approver: a, expires: 2030-01-07}\n- *w\n")
	f.Add("- &a\n  <<: *a\n")
	f.Fuzz(func(t *testing.T, text string) {
		waivers, _ := read("waivers.yaml", []byte(text))
		for _, w := range waivers {
			if err := Validate(w); err != nil {
				t.Fatalf("loaded a bad waiver: %v", err)
			}
		}
	})
}
