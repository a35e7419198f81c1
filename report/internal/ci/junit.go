package ci

import (
	"encoding/xml"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Suites []*junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name      string `xml:"name,attr"`
	Timestamp string `xml:"timestamp,attr"`
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
}

type junitCase struct {
	Name      string        `xml:"name,attr"`
	ClassName string        `xml:"classname,attr"`
	Failure   *junitOutcome `xml:"failure"`
	Error     *junitOutcome `xml:"error"`
	Skipped   *junitOutcome `xml:"skipped"`
	Output    string        `xml:"system-out,omitempty"`
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes a suite for each Application. An open finding above info fails, a waived one is skipped, and what
// could not be read is an error.
func WriteJUnit(w io.Writer, res *result.Result) error {
	cases := junitCases(res)
	all := junitSuites{Name: "driftaudit"}
	for _, id := range slices.Sorted(maps.Keys(cases)) {
		suite := &junitSuite{Name: present.Line(present.Application(id)), Timestamp: res.Run.Time.UTC().Format("2006-01-02T15:04:05")}
		for _, c := range cases[id] {
			c.Name, c.ClassName = present.Line(c.Name), suite.Name
			suite.Cases = append(suite.Cases, c)
			suite.count(c)
			all.count(c)
		}
		all.Suites = append(all.Suites, suite)
	}
	text, err := xml.MarshalIndent(all, "", "  ")
	if err != nil {
		return err
	}
	_, err = w.Write(slices.Concat([]byte(xml.Header), text, []byte("\n")))
	return err
}

func junitCases(res *result.Result) map[result.ApplicationID][]junitCase {
	cases := map[result.ApplicationID][]junitCase{}
	add := func(id result.ApplicationID, c junitCase) { cases[id] = append(cases[id], c) }
	if res.Run.Incomplete != "" {
		add("", junitCase{Name: "run is complete", Error: &junitOutcome{Message: present.Line(res.Run.Incomplete)}})
	}
	for _, application := range res.Applications {
		switch application.Coverage {
		case result.Audited:
			add(application.ID, junitCase{Name: "audited"})
		case result.Excluded:
			add(application.ID, junitCase{Name: "audited", Skipped: &junitOutcome{Message: present.Line(application.Reason)}})
		case result.Partial, result.Failed: // Its gaps follow.
		}
	}
	for _, gap := range res.Gaps {
		add(gap.Application, junitCase{Name: "could read " + present.GapScope(gap), Error: &junitOutcome{Message: present.Line(gap.Reason)}})
	}
	for i := range res.Findings {
		add(res.Findings[i].Application, findingCase(res, &res.Findings[i]))
	}
	return cases
}

func findingCase(res *result.Result, finding *result.Finding) junitCase {
	c := junitCase{Name: present.Join(" ", finding.Check, present.Resource(finding.Resource), "["+finding.ID+"]")}
	switch {
	case finding.Waived():
		c.Skipped = &junitOutcome{Message: present.Line("Waived: " + justification(res, finding))}
	case finding.Severity == result.Info:
		c.Output = present.Detail(finding)
	default:
		c.Failure = &junitOutcome{Message: present.Line(finding.Summary), Type: string(finding.Severity), Text: present.Detail(finding)}
	}
	return c
}

func justification(res *result.Result, finding *result.Finding) string {
	var reasons []string
	for _, use := range res.Waivers {
		if slices.Contains(finding.WaivedBy, use.Key) {
			reasons = append(reasons, present.Approval(use.Waiver))
		}
	}
	return strings.Join(reasons, "; ")
}

func (n *junitCounts) count(c junitCase) {
	n.Tests++
	switch {
	case c.Failure != nil:
		n.Failures++
	case c.Error != nil:
		n.Errors++
	case c.Skipped != nil:
		n.Skipped++
	}
}
