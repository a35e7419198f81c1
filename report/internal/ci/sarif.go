package ci

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

// WriteSARIF writes the findings for a code scanning service. Unverified ones are among them, because such a service
// closes whatever a log lacks.
func WriteSARIF(w io.Writer, res *result.Result) error {
	folders := sourceFolders(res.Applications)
	run := sarifRun{Invocations: []sarifInvocation{invocation(res)}, Results: []sarifResult{}}
	checks := map[string]bool{}
	for _, finding := range slices.Concat(res.Findings, res.Unverified) {
		checks[finding.Check] = true
		run.Results = append(run.Results, newSARIFResult(res, &finding, folders[finding.Application]))
	}
	run.Tool.Driver = sarifDriver{Name: "driftaudit", Version: res.Run.ToolVersion, Rules: []sarifRule{}}
	for _, check := range slices.Sorted(maps.Keys(checks)) {
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, sarifRule{
			ID: check, ShortDescription: message(check), Help: message("Run: driftaudit explain " + check),
		})
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(sarifLog{Schema: sarifSchema, Version: "2.1.0", Runs: []sarifRun{run}})
}

func invocation(res *result.Result) sarifInvocation {
	call := sarifInvocation{ExecutionSuccessful: res.Run.Incomplete == ""}
	note := func(level, text string) {
		call.Notifications = append(call.Notifications, sarifNotification{level, message(text)})
	}
	if res.Run.Incomplete != "" {
		note("error", "The run stopped early: "+res.Run.Incomplete)
	}
	for _, gap := range res.Gaps {
		note("warning", "Could not look at "+present.GapScope(gap)+": "+gap.Reason)
	}
	for _, warning := range res.Warnings {
		note("warning", warning)
	}
	return call
}

func newSARIFResult(res *result.Result, finding *result.Finding, folder string) sarifResult {
	// Services insist on a place in the repository. Where no file is known, the nearest is the Application's folder.
	place := url.URL{Path: strings.TrimLeft(cmp.Or(folder, string(finding.Application), "argocd-cm"), "/")}
	line := 1
	if at := slices.IndexFunc(finding.Places, func(p result.Place) bool { return p.File != "" && p.Chart == "" && p.RepoURL != "" }); at >= 0 {
		place.Path, line = finding.Places[at].File, max(finding.Places[at].Line, 1)
	}
	entry := sarifResult{
		RuleID: finding.Check, Level: level(finding.Severity), Message: message(present.Detail(finding)),
		Locations: []sarifLocation{{
			Physical: sarifPhysicalLocation{sarifArtifact{place.String()}, sarifRegion{StartLine: line}},
			Logical:  []sarifLogicalLocation{{FullyQualifiedName: present.Subject(finding), Kind: "resource"}},
		}},
		PartialFingerprints: map[string]string{"driftauditId/v1": finding.ID, "primaryLocationLineHash": finding.ID},
		Suppressions:        []sarifSuppression{},
		Properties: map[string]string{
			"severity": string(finding.Severity), "status": string(finding.Status),
			"application": string(finding.Application), "cluster": finding.Cluster, "team": finding.Team,
		},
	}
	if res.Baseline != nil {
		entry.BaselineState = baselineState(finding)
	}
	if finding.Waived() {
		entry.Suppressions = []sarifSuppression{{Kind: "external", Status: "accepted", Justification: justification(res, finding)}}
	}
	return entry
}

func sourceFolders(applications []result.Application) map[result.ApplicationID]string {
	folders := map[result.ApplicationID]string{}
	for _, application := range applications {
		for _, source := range slices.Backward(application.Sources) {
			if folder := path.Clean("/" + source.Path); folder != "/" {
				folders[application.ID] = folder
			}
		}
	}
	return folders
}

func level(severity result.Severity) string {
	switch {
	case severity.AtLeast(result.High):
		return "error"
	case severity.AtLeast(result.Low):
		return "warning"
	}
	return "note"
}

func baselineState(finding *result.Finding) string {
	switch {
	case finding.Status == result.New:
		return "new"
	case finding.Worsened():
		return "updated"
	}
	return "unchanged"
}

// In a SARIF message, brackets make a link and braces a placeholder.
var sarifMarkup = strings.NewReplacer("[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func message(text string) sarifText { return sarifText{sarifMarkup.Replace(text)} }
