package check

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/auditlog/who"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// maxValue is the size beyond which a field's value is cut, visibly.
const maxValue = 64 << 10

// Finding is what a check concludes. Its fix is still data, and it still has its evidence.
type Finding struct {
	Check    *Check
	Severity result.Severity
	Resource *result.Resource
	// Summary, Why and Cause are as in result.Finding.
	Summary, Why, Cause string
	Writer              string
	SyncWouldFix        bool
	Rule                *result.RuleRef
	Commit              *result.Commit
	Fix                 fix.Fix
	Fields              []result.Field
	who.Attribution
	Event *result.Event
	// Differences are those that it explains. It has none where it is about a rule, a sync or a whole Application.
	Differences []*facts.Difference
}

// Print writes the finding for a report. The caller adds its Application and its ID.
func (f Finding) Print() result.Finding {
	return result.Finding{
		Check: f.Check.ID, Category: f.Check.Category, Severity: f.Severity, Resource: f.Resource,
		Summary: f.Summary, Why: f.Why, Cause: f.Cause, Writer: f.Writer, SyncWouldFix: f.SyncWouldFix,
		Rule: f.Rule, Commit: f.Commit, Fix: f.Fix.Print(), Fields: f.Fields,
		Actors: f.Actors, Doubt: f.Doubt, Event: f.Event,
	}
}

// PrintAll prints each finding.
func PrintAll(findings []Finding) []result.Finding {
	printed := make([]result.Finding, len(findings))
	for i, finding := range findings {
		printed[i] = finding.Print()
	}
	return printed
}

func fieldOf(d diff.Difference, owners []diff.Manager, lastApplied kube.Content) result.Field {
	git, live, applied := shownValues(d.Git(), d.Live(), d.ValueIn(lastApplied))
	field := result.Field{Pointer: d.Path.Pointer(), Path: d.Path.String(), Desired: encode(git), Live: encode(live), Managers: []result.Manager{}}
	if lastApplied != nil {
		field.LastApplied = encode(applied)
	}
	for _, owner := range owners {
		field.Managers = append(field.Managers,
			result.Manager{Name: owner.Name, Operation: owner.Operation, Subresource: owner.Subresource, Time: owner.Time})
	}
	return field
}

// shownValues leaves out the lines that Git's and the live text share.
func shownValues(git, live, applied any) (shownGit, shownLive, shownApplied any) {
	gitText, liveText, appliedText := kube.String(git), kube.String(live), kube.String(applied)
	if gitText == "" || liveText == "" || !diff.HasLines([]any{git, live}) {
		return git, live, applied
	}
	shownGit, shownLive = diff.DifferingLines(gitText, liveText)
	switch appliedText {
	case "":
		shownApplied = applied
	case gitText:
		shownApplied = shownGit
	case liveText:
		shownApplied = shownLive
	default:
		shownApplied, _ = diff.DifferingLines(appliedText, liveText)
	}
	return shownGit, shownLive, shownApplied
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

// ID comes from what a finding is about, and never from a value, a list index or an actor. Only an event's has a time.
func ID(finding result.Finding) string {
	rule := ""
	if finding.Rule != nil {
		rule = finding.Rule.ID
	}
	key := KeyOf(finding.Resource)
	parts := []string{
		finding.Cluster, string(finding.Application), finding.Check, key.Group, key.Kind, key.Namespace, key.Name, rule, finding.Writer,
	}
	if finding.Event != nil {
		parts = append(parts, strconv.FormatInt(finding.Event.Time.UnixMilli(), 10))
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(sum[:8])
}
