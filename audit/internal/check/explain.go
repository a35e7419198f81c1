package check

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// maxValue is the size beyond which a field's value is cut, visibly.
const maxValue = 64 << 10

// Explain runs the checks on one Application.
func Explain(app *facts.Application) []result.Finding {
	var findings []result.Finding
	for _, r := range app.Resources {
		for _, g := range groupsOf(r) {
			findings = append(findings, g.finding())
		}
	}
	for _, c := range all {
		if c.inspect == nil {
			continue
		}
		for _, finding := range c.inspect(app, findings) {
			finding.Check, finding.Category = c.ID, c.Category
			if !slices.ContainsFunc(findings, func(other result.Finding) bool { return sameSubject(finding, other) }) {
				findings = append(findings, finding)
			}
		}
	}
	for i := range findings {
		finding := &findings[i]
		finding.Application, finding.ArgoCDSays = result.ApplicationID(app.ID()), app.Status.Verdict()
		if finding.Check == renderMismatch.ID {
			app.AddGap(KeyOf(finding.Resource), "our render differs from Argo CD's")
		}
	}
	return findings
}

func sameSubject(a, b result.Finding) bool {
	return a.Check == b.Check && KeyOf(a.Resource) == KeyOf(b.Resource)
}

func groupsOf(r *facts.Resource) []group {
	var groups []group
	for _, d := range r.Differences {
		if d.Noise != nil {
			continue
		}
		next := group{Resource: r, writer: d.Writer, differences: []*facts.Difference{d}}
		next.check = all[slices.IndexFunc(all, func(c *Check) bool { return c.explains != nil && c.explains(d) })]
		if next.check.ignoresWriter || (next.check == pendingSync && !changedInCluster(d)) {
			next.writer = nil
		}
		if len(d.Covers) > 0 {
			next.rule = d.Covers[0].Rule
		}
		if place := slices.IndexFunc(groups, next.joins); place >= 0 {
			groups[place].differences = append(groups[place].differences, d)
		} else {
			groups = append(groups, next)
		}
	}
	return groups
}

func (g group) joins(other group) bool {
	return g.check == other.check && g.rule == other.rule && g.writerName() == other.writerName()
}

func (g group) finding() result.Finding {
	finding := g.check.describe(g)
	finding.Check, finding.Category, finding.Writer = g.check.ID, g.check.Category, g.writerName()
	finding.Resource = resourceOf(g.Resource)
	if g.rule != nil {
		finding.Rule = refOf(g.rule)
	}
	for _, d := range g.differences {
		if !d.IsWhole() {
			finding.Fields = append(finding.Fields, fieldOf(d))
		}
	}
	return finding
}

func fieldOf(d *facts.Difference) result.Field {
	field := result.Field{
		Pointer: d.Path.Pointer(), Path: d.Path.String(), Desired: encode(d.Git()), Live: encode(d.Live()),
		Managers: []result.Manager{},
	}
	if view := d.Resource.View; view != nil && view.LastApplied != nil {
		field.LastApplied = encode(d.ValueIn(view.LastApplied))
	}
	for _, owner := range d.Owners {
		field.Managers = append(field.Managers,
			result.Manager{Name: owner.Name, Operation: owner.Operation, Subresource: owner.Subresource, Time: owner.Time})
	}
	return field
}

func encode(value any) json.RawMessage {
	// The value came from JSON, so it encodes.
	encoded, _ := json.Marshal(value)
	if len(encoded) > maxValue {
		encoded, _ = json.Marshal(fmt.Sprintf("%s… (cut: %d bytes in all)", encoded[:maxValue], len(encoded)))
	}
	return encoded
}

func resourceOf(r *facts.Resource) *result.Resource {
	resource := Named(r.Key)
	resource.UID = kube.String(r.Content, "metadata", "uid")
	return resource
}

// Named is a key as a result's Resource.
func Named(key kube.Key) *result.Resource {
	return &result.Resource{Group: key.Group, Kind: key.Kind, Namespace: key.Namespace, Name: key.Name}
}

// KeyOf is the inverse of Named, and the zero Key for nil.
func KeyOf(resource *result.Resource) kube.Key {
	if resource == nil {
		return kube.Key{}
	}
	return kube.Key{Group: resource.Group, Kind: resource.Kind, Namespace: resource.Namespace, Name: resource.Name}
}

func refOf(rule *argocd.Rule) *result.RuleRef {
	return &result.RuleRef{ID: rule.ID, DefinedIn: rule.DefinedIn}
}

// ID comes from what a finding is about, and never from a value, a list index or a time.
func ID(finding result.Finding) string {
	rule := ""
	if finding.Rule != nil {
		rule = finding.Rule.ID
	}
	key := KeyOf(finding.Resource)
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", []string{
		finding.Cluster, string(finding.Application), finding.Check, key.Group, key.Kind, key.Namespace, key.Name, rule, finding.Writer,
	}))
	return hex.EncodeToString(sum[:8])
}
