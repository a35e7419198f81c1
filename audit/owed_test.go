package audit_test

import (
	"encoding/json"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/recording"
)

// owed is a finding that a recording's story calls for.
type owed struct {
	Check    []string        `json:"check"`
	Resource string          `json:"resource"`
	Pointers []string        `json:"pointers"`
	Manager  string          `json:"manager"`
	AtLeast  result.Severity `json:"atLeast"`
	Mentions []string        `json:"mentions"`
}

func (o owed) isAbout(finding result.Finding) bool {
	return slices.Contains(o.Check, finding.Check) && (o.Resource == "" || o.Resource == nameOf(finding))
}

// covers is true for the wanted node or something inside it, and for the list around a wanted item.
func covers(reported, wanted string) bool {
	_, notIndex := strconv.Atoi(path.Base(wanted))
	return strings.HasPrefix(reported+"/", wanted+"/") || (notIndex == nil && reported == path.Dir(wanted))
}

func (o owed) assertPaid(t *testing.T, findings []result.Finding) {
	t.Helper()
	hits := slices.DeleteFunc(slices.Clone(findings), func(f result.Finding) bool { return !o.isAbout(f) })
	if len(hits) == 0 {
		t.Errorf("no %v finding about %q among %q", o.Check, o.Resource, alarms(findings))
		return
	}
	encoded, err := json.Marshal(hits)
	must(t, err)
	var pointers []string
	severity := result.Info
	for _, hit := range hits {
		if pointers = append(pointers, pointersOf(hit)...); hit.Severity.AtLeast(severity) {
			severity = hit.Severity
		}
	}
	for _, wanted := range o.Pointers {
		if !slices.ContainsFunc(pointers, func(pointer string) bool { return covers(pointer, wanted) }) {
			t.Errorf("%v lists %q, and not %s", o.Check, pointers, wanted)
		}
	}
	tooHigh := (severity == result.Critical && !o.AtLeast.AtLeast(result.High)) || (o.AtLeast == result.Info && severity.AtLeast(result.Medium))
	if !severity.AtLeast(o.AtLeast) || tooHigh {
		t.Errorf("%v is %s, where %s is owed", o.Check, severity, o.AtLeast)
	}
	words := o.Mentions
	if o.Manager != "" {
		words = append(words, `{"name":"`+o.Manager+`"`)
	}
	for _, word := range words {
		if !strings.Contains(string(encoded), word) {
			t.Errorf("%v does not mention %s: %s", o.Check, word, encoded)
		}
	}
}

func assertNoFalseAlarm(t *testing.T, findings []result.Finding, expected []owed) {
	t.Helper()
	for _, finding := range findings {
		about := slices.DeleteFunc(slices.Clone(expected), func(o owed) bool { return !o.isAbout(finding) })
		stray := slices.ContainsFunc(pointersOf(finding), func(pointer string) bool {
			return !slices.ContainsFunc(about, func(o owed) bool {
				return len(o.Pointers) == 0 || slices.ContainsFunc(o.Pointers, func(wanted string) bool { return covers(pointer, wanted) })
			})
		})
		if finding.Severity != result.Info && (len(about) == 0 || stray) {
			t.Errorf("false alarm: %s: %s", alarms([]result.Finding{finding}), finding.Summary)
		}
	}
}

func TestRecordingsGiveWhatIsOwedAndNothingElse(t *testing.T) {
	for _, name := range labelled {
		r, res := openRecording(t, name), auditOf(t, name)
		t.Run(name+"/argocd-cm", func(t *testing.T) {
			for _, due := range r.Installation {
				due.assertPaid(t, findingsOf(res, ""))
			}
			assertNoFalseAlarm(t, findingsOf(res, ""), r.Installation)
		})
		for _, story := range r.Cases {
			t.Run(name+"/"+string(story.Application), func(t *testing.T) {
				t.Log(story.Story)
				findings := findingsOf(res, story.Application)
				for _, due := range story.Owed {
					due.assertPaid(t, findings)
				}
				assertNoFalseAlarm(t, findings, slices.Concat(story.Owed, story.Allowed))
				if app := applicationOf(res, story.Application); !slices.Contains(story.Coverage, app.Coverage) {
					t.Errorf("coverage is %s (%s), want %v", app.Coverage, app.Reason, story.Coverage)
				}
			})
		}
	}
}

func TestEveryFindingIsComplete(t *testing.T) {
	for _, name := range labelled {
		ids := map[string]bool{}
		for _, finding := range auditOf(t, name).Findings {
			text := finding.Summary + finding.Why + finding.Cause + finding.Fix.Text + finding.Fix.Warning
			if ids[finding.ID] || finding.Summary == "" || finding.Why == "" || finding.Cause == "" || finding.Fix.Text == "" ||
				finding.Severity.Rank() < 0 || strings.Contains(text, "%!") {
				t.Errorf("%s: %+v", name, finding)
			}
			ids[finding.ID] = true
		}
	}
}

func TestOurModelOfArgoCDGivesItsRecordedVerdicts(t *testing.T) {
	for _, name := range recordings {
		agreement := auditOf(t, name).Run.Agreement
		t.Logf("%s: %d of %d", name, agreement.Agreed, agreement.Compared)
		if agreement.Compared < 100 || agreement.Agreed*100 < agreement.Compared*95 {
			t.Errorf("%s: the model agrees on only %d of %d resources", name, agreement.Agreed, agreement.Compared)
		}
	}
}

func TestADumpWithoutManagedFieldsGivesTheSameDriftWithoutWriters(t *testing.T) {
	for _, name := range []string{recording.ArgoCD2, recording.ArgoCD3} {
		r := openRecording(t, name)
		r.edit(t, func(_ kube.Key, content kube.Content) bool {
			delete(kube.Map(content, "metadata"), "managedFields")
			return true
		})
		res := run(t, r.options())
		if !strings.Contains(strings.Join(res.Warnings, " "), "--show-managed-fields") {
			t.Errorf("warnings: %q", res.Warnings)
		}
		for _, story := range r.Cases {
			t.Run(name+"/"+string(story.Application), func(t *testing.T) {
				findings := findingsOf(res, story.Application)
				for _, due := range story.Owed {
					if slices.Contains([]string{"unmanaged-field", "ignored-git-change", "copied-tracking", "untracked-resource"}, due.Check[0]) {
						due.Manager = ""
						due.assertPaid(t, findings)
					}
				}
				if len(story.Owed)+len(story.Allowed) == 0 {
					assertAlarms(t, findings)
				}
			})
		}
	}
}
