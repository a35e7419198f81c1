package report_test

import (
	"encoding/base64"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
	"github.com/driftaudit/driftaudit/report"
	"github.com/driftaudit/driftaudit/report/internal/sample"
	"github.com/driftaudit/driftaudit/report/internal/waiver"
)

// approved loads the draft that the report offers for a finding.
func approved(t *testing.T, finding result.Finding) result.Waiver {
	t.Helper()
	filled := strings.NewReplacer(`reason: ""`, "reason: r", `approver: ""`, "approver: a", `expires: ""`, "expires: 2031-01-01")
	return must(loadWaivers(t, filled.Replace(waiver.Draft(&finding))))(t)[0]
}

func withValue(live string, writtenAt time.Time) result.Finding {
	finding := sample.Finding("f", "ledger", result.Medium, "data.setting")
	finding.Fields[0].Live, finding.Fields[0].Managers[0].Time = json.RawMessage(live), writtenAt
	return finding
}

// masked gives a Secret's value as a run with this key has it. With no key, the run draws one.
func masked(key, value string) string {
	secret := kube.Content{"apiVersion": "v1", "kind": "Secret", "data": map[string]any{"v": base64.StdEncoding.EncodeToString([]byte(value))}}
	mask.New([]byte(key)).Object(secret)
	return `"` + kube.String(secret, "data", "v") + `"`
}

func TestADraftPinsTheValue(t *testing.T) {
	then, later := sample.Monday, sample.Monday.Add(time.Hour)
	for name, c := range map[string]struct {
		approved, now result.Finding
		waived        bool
	}{
		"the same value":                {withValue(`"on"`, then), withValue(`"on"`, later), true},
		"spelt as report.json has it":   {withValue(`{"a":"\u003c","b":1}`, then), withValue("{\n \"b\": 1, \"a\": \"<\"}", then), true},
		"another value":                 {withValue(`"on"`, then), withValue(`"off"`, then), false},
		"another type":                  {withValue(`"1"`, then), withValue(`1`, then), false},
		"still absent":                  {withValue(``, then), withValue(`null`, then), true},
		"a secret, under one key":       {withValue(masked("k", "a"), then), withValue(masked("k", "a"), later), true},
		"another secret, one key":       {withValue(masked("k", "a"), then), withValue(masked("k", "b"), then), false},
		"a secret, no key":              {withValue(masked("", "a"), then), withValue(masked("", "a"), then), true},
		"a secret written again":        {withValue(masked("", "a"), then), withValue(masked("", "b"), later), false},
		"what is beside a secret":       {withValue(`[1,`+masked("", "a")+`]`, then), withValue(`[2,`+masked("", "a")+`]`, then), false},
		"a secret where there was none": {withValue(`"on"`, then), withValue(masked("", "on"), then), false},
	} {
		pinned := approved(t, c.approved)
		res := review(t, run(1, c.now), review(t, run(0, c.approved), nil, pinned), pinned)
		equal(t, name, res.Findings[0].Waived(), c.waived)
		if !c.waived {
			equal(t, name+": verdict", report.Verdict(res), "1 reopened, 2/2 audited")
			equal(t, name+": waiver", res.Waivers[0], result.WaiverUse{Key: res.Waivers[0].Key, Waiver: pinned, State: result.WaiverOutgrown, Findings: []string{"f"}})
			equal(t, name+": the page says why", strings.Contains(string(encode(t, res, report.HTML)), "The value of data.setting has changed"), true)
		}
		pinned.Values = nil
		equal(t, name+", with no digest", review(t, run(1, c.now), nil, pinned).Findings[0].Waived(), true)
	}
}

// If any part that differs between two secrets were the same under every key, it could be tested against guesses.
func TestADigestTellsNothingOfASecret(t *testing.T) {
	parts := func(secret string) []string {
		return strings.Split(approved(t, withValue(masked("", secret), sample.Monday)).Values[0], ".")
	}
	first, again, other := parts("hunter2"), parts("hunter2"), parts("letmein")
	for i := range first {
		equal(t, "a part is the same for the same secret", first[i] == again[i], first[i] == other[i])
	}
}

func TestAStarCanBeEscaped(t *testing.T) {
	star := sample.Finding("f", "ledger", result.Low, "spec.rules[*.example.com]")
	both := sample.Finding("f", "ledger", result.Low, "spec.rules[*.example.com]", "spec.rules[admin.example.com]")
	draft := approved(t, star)
	draft.Values = nil
	equal(t, "the draft's path", draft.Fields, []string{`spec.rules[\*.example.com]`})
	equal(t, "its own field", review(t, run(0, star), nil, draft).Findings[0].Waived(), true)
	equal(t, "a field that the star would match", review(t, run(0, both), nil, draft).Findings[0].Waived(), false)

	slashes := sample.Finding("f", "ledger", result.Low, `data.a\b\*?`)
	equal(t, "other backslashes are plain", review(t, run(0, slashes), nil, approved(t, slashes)).Findings[0].Waived(), true)
}

func TestAValueInPlaceOfADigestIsRefused(t *testing.T) {
	_, err := loadWaivers(t, "- {id: f, severity: low, fields: data.a, values: hunter2, "+approval+"}")
	wantError(t, err, "waivers.yaml:1: values holds digests")
	equal(t, "the error repeats it", strings.Contains(err.Error(), "hunter2"), false)
}
