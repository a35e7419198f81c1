// Package waiver reads waivers, applies them to findings, and drafts one for a finding.
package waiver

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/wildcard"
)

// Apply marks the findings that the waivers cover at the time of the run, and records each waiver's use.
func Apply(res *result.Result, waivers []result.Waiver) {
	res.Waivers = make([]result.WaiverUse, 0, len(waivers))
	listed := map[string]bool{}
	for _, w := range waivers {
		use := result.WaiverUse{Key: key(w), Waiver: w, State: result.WaiverUnused, Findings: []string{}}
		if res.Run.Time.Truncate(time.Second).After(w.Expires) {
			use.State = result.WaiverExpired
		}
		if !listed[use.Key] {
			listed[use.Key] = true
			res.Waivers = append(res.Waivers, use)
		}
	}
	for _, findings := range [][]result.Finding{res.Findings, res.Unverified} {
		for i := range findings {
			applyTo(&findings[i], res.Waivers)
		}
	}
	markOutgrown(res)
}

// markOutgrown tells the waivers that fall short of a finding from those that are about none.
func markOutgrown(res *result.Result) {
	outgrownBy := map[string][]string{}
	for _, finding := range slices.Concat(res.Findings, res.Unverified) {
		for _, key := range finding.OutgrownWaivers {
			outgrownBy[key] = append(outgrownBy[key], finding.ID)
		}
	}
	for i := range res.Waivers {
		if use := &res.Waivers[i]; use.State == result.WaiverUnused && outgrownBy[use.Key] != nil {
			use.State, use.Findings = result.WaiverOutgrown, outgrownBy[use.Key]
		}
	}
}

func applyTo(finding *result.Finding, uses []result.WaiverUse) {
	finding.WaivedBy, finding.ExpiredWaivers, finding.OutgrownWaivers = nil, nil, nil
	var covering, expired []*result.WaiverUse
	var inDate []string
	for i := range uses {
		use := &uses[i]
		if !touches(&use.Waiver, finding) {
			continue
		}
		if use.State == result.WaiverExpired {
			expired = append(expired, use)
			continue
		}
		inDate = append(inDate, use.Key)
		if use.Severity.AtLeast(finding.Severity) {
			covering = append(covering, use)
		}
	}
	if coverAllFields(covering, finding.Fields) {
		for _, use := range covering {
			use.State, use.Findings = result.WaiverActive, append(use.Findings, finding.ID)
			finding.WaivedBy = append(finding.WaivedBy, use.Key)
		}
		return
	}
	finding.OutgrownWaivers = inDate
	for _, use := range expired {
		use.Findings = append(use.Findings, finding.ID)
		finding.ExpiredWaivers = append(finding.ExpiredWaivers, use.Key)
	}
}

// touches reports whether a waiver is about a finding, whether or not it covers all of it.
func touches(w *result.Waiver, finding *result.Finding) bool {
	if w.ID != "" && w.ID != finding.ID {
		return false
	}
	if !selects(w.Check, finding.Check) || !SelectsApplication(w, finding.Application, finding.Cluster) ||
		!selectsResource(w.Resource, finding.Resource) {
		return false
	}
	if len(finding.Fields) == 0 {
		return len(w.Fields) == 0 || slices.Contains(w.Fields, "*")
	}
	return w.ID != "" || slices.ContainsFunc(finding.Fields, func(field result.Field) bool { return names(w, field) })
}

// SelectsApplication reports whether a waiver's Application and cluster admit these. A pattern with no slash is also
// tried on the name alone, as Argo CD's own commands take it.
func SelectsApplication(w *result.Waiver, id result.ApplicationID, cluster string) bool {
	_, name, _ := strings.Cut(string(id), "/")
	byName := !strings.Contains(w.Application, "/") && selects(w.Application, name)
	return (byName || selects(w.Application, string(id))) && selects(w.Cluster, cluster)
}

func selectsResource(pattern result.ResourcePattern, resource *result.Resource) bool {
	if resource == nil {
		return pattern == result.ResourcePattern{}
	}
	return selects(pattern.Group, resource.Group) && selects(pattern.Kind, resource.Kind) &&
		selects(pattern.Namespace, resource.Namespace) && selects(pattern.Name, resource.Name)
}

func coverAllFields(uses []*result.WaiverUse, fields []result.Field) bool {
	for _, field := range fields {
		if !slices.ContainsFunc(uses, func(use *result.WaiverUse) bool { return names(&use.Waiver, field) && allows(&use.Waiver, field) }) {
			return false
		}
	}
	return len(uses) > 0
}

func names(w *result.Waiver, field result.Field) bool {
	return slices.ContainsFunc(w.Fields, func(pattern string) bool { return wildcard.MatchEscaped(pattern, field.Path) })
}

// allows reports whether a field's value is one that the waiver approves.
func allows(w *result.Waiver, field result.Field) bool {
	return len(w.Values) == 0 || slices.ContainsFunc(w.Values, func(digest string) bool { return pins(digest, field) })
}

func selects(pattern, text string) bool { return pattern == "" || wildcard.MatchEscaped(pattern, text) }

func key(w result.Waiver) string {
	r := w.Resource
	parts := []string{
		w.ID, w.Check, w.Application, w.Cluster, r.Group, r.Kind, r.Namespace, r.Name,
		string(w.Severity), w.Reason, w.Approver, w.Ticket,
	}
	parts = append(parts, w.Values...)
	digest := sha256.Sum256(fmt.Appendf(nil, "%q %q %d", parts, w.Fields, w.Expires.Unix()))
	return "w-" + hex.EncodeToString(digest[:6])
}
