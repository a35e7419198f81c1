package check_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/driftaudit/driftaudit/audit/internal/check"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/testapp"
	"github.com/driftaudit/driftaudit/audit/result"
)

// row is one story and all the findings that it must give, each as
//
//	check severity [Kind/name] [field...] [by writer] [in commit]
//
// A row that wants nothing must stay quiet.
type row struct {
	name  string
	story testapp.Story
	want  []string
	// mentions are words that the findings must have, where nothing else tells two outcomes apart.
	mentions []string
}

func want(findings ...string) []string { return findings }

// Beginnings that many rows share.
var (
	nothing = testapp.Story{}
	web     = testapp.Deployed(testapp.Web)
	config  = testapp.Deployed(testapp.Config)
	// widgets has the CRD of Widget, and nothing in Git yet.
	widgets = nothing.Create("helm", testapp.WidgetCRD)

	newImage = webWith(testapp.Container("image: 'web:2'"))
	green    = testapp.With(testapp.Config, "data: {color: green}")
)

const (
	day     = 24 * time.Hour
	respect = "RespectIgnoreDifferences=true"
	// hpa is the field manager of a HorizontalPodAutoscaler.
	hpa          = "kube-controller-manager"
	imagePointer = "/spec/template/spec/containers/0/image"
)

func webWith(patch string) string { return testapp.With(testapp.Web, patch) }

// runRows also holds every finding to what all must have, and the checks to leaving the evidence as it was.
func runRows(t *testing.T, rows []row) {
	t.Helper()
	t.Parallel()
	for _, r := range rows {
		t.Run(r.name, func(t *testing.T) {
			app := r.story.Evidence(t)
			before := testapp.Fingerprint(app)
			findings := findingsOn(app)
			if testapp.Fingerprint(app) != before {
				t.Error("the checks changed the evidence")
			}
			var got []string
			for _, finding := range findings {
				got = append(got, outline(finding))
				if slices.Contains([]string{finding.Summary, finding.Why, finding.Cause, finding.Fix.Text}, "") {
					t.Errorf("%s is incomplete: %s", finding.Check, wordsOf(finding))
				}
			}
			words := wordsOf(findings...)
			if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(r.want))) {
				t.Fatalf("got  %q\nwant %q\n%s", got, r.want, words)
			}
			for _, word := range r.mentions {
				if !strings.Contains(words, word) {
					t.Errorf("no finding mentions %q:\n%s", word, words)
				}
			}
		})
	}
}

func findingsOn(app *facts.Application) []result.Finding {
	explained := check.Explain(app)
	findings := slices.Clone(explained)
	for _, rule := range app.AllRules {
		findings = append(findings, check.UseOf(rule, app, explained).Review()...)
	}
	return check.PrintAll(findings)
}

var podPrefix = strings.NewReplacer("spec.template.spec.", "")

func outline(finding result.Finding) string {
	parts := []string{finding.Check, string(finding.Severity)}
	if finding.Resource != nil {
		parts = append(parts, finding.Resource.Kind+"/"+finding.Resource.Name)
	}
	for _, field := range finding.Fields {
		parts = append(parts, podPrefix.Replace(field.Path))
	}
	if finding.Writer != "" {
		parts = append(parts, "by", finding.Writer)
	}
	if finding.Commit != nil {
		parts = append(parts, "in", finding.Commit.SHA)
	}
	return strings.Join(parts, " ")
}

func wordsOf(findings ...result.Finding) string {
	var words strings.Builder
	for _, finding := range findings {
		fmt.Fprintln(&words, finding.Summary, finding.Why, finding.Fix.Text, finding.Fix.Warning)
		for _, snippet := range finding.Fix.Snippets {
			fmt.Fprintln(&words, snippet.Text)
		}
	}
	return words.String()
}
