package history

import (
	"maps"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/result"
)

var endingSentences = map[result.EndedBy]string{
	result.EndedUndone:          "It was undone in the cluster.",
	result.EndedDeclared:        "It was declared in Git.",
	result.EndedSynced:          "The cluster now has what Git has.",
	result.EndedGitChanged:      "Git was changed, and the cluster agrees with it.",
	result.EndedHidden:          "The difference is still there, and a new ignore rule hides it.",
	result.EndedReplaced:        "It is still there, and became another finding.",
	result.EndedNoise:           "The difference is still there, and is now set aside as noise.",
	result.EndedRuleChanged:     "The ignore rule was changed or removed.",
	result.EndedObjectGone:      "The object no longer exists.",
	result.EndedApplicationGone: "The Application no longer exists.",
	result.EndedCleared:         "Its cause is gone.",
}

// subject is what a finding is about: an object or, with none, an Application or argocd-cm.
type subject struct {
	cluster     string
	application result.ApplicationID
	resource    result.Resource
}

func subjectOf(finding *result.Finding) subject {
	if finding.Resource == nil {
		return subject{application: finding.Application}
	}
	return subject{cluster: finding.Cluster, resource: withoutUID(*finding.Resource)}
}

func withoutUID(resource result.Resource) result.Resource {
	resource.UID = ""
	return resource
}

// outcome tells what became of an earlier finding that this run lacks: how it ended, or else why that is not known.
func (c *comparison) outcome(finding *result.Finding) (ending *result.Ending, whyUnknown string) {
	if reason := c.now.whyUnchecked(finding); reason != "" {
		return nil, reason
	}
	recheck, rechecked := c.res.Rechecks[finding.ID]
	if recheck.Status == result.Unverified {
		return nil, recheck.Reason
	}
	if ending, reason := c.outcomeOfParts(finding); ending != nil || reason != "" {
		return ending, reason
	}
	application, exists := c.now.applications[finding.Application]
	next := c.successor(finding, c.tookOverAField)
	if next == nil && (!rechecked || recheck.How == result.EndedCleared) {
		next = c.successor(finding, c.tookItsPlace)
	}
	if next == nil && recheck.How == result.EndedNoise {
		next = c.successor(finding, sharesAField)
	}
	switch {
	case finding.Application != "" && !exists:
		return &result.Ending{How: result.EndedApplicationGone}, ""
	case next != nil && c.isNewRule(finding, next.Rule):
		return &result.Ending{How: result.EndedHidden, Finding: next.ID}, ""
	case next != nil:
		return &result.Ending{How: result.EndedReplaced, Finding: next.ID}, ""
	case c.isHiddenNow(finding):
		return &result.Ending{How: result.EndedHidden}, ""
	case c.ruleIsGone(finding) && (finding.Resource == nil || recheck.How == result.EndedCleared):
		return &result.Ending{How: result.EndedRuleChanged}, ""
	case rechecked:
		return &result.Ending{How: recheck.How}, ""
	case finding.Category == result.Stuck && c.isOutOfSyncForNoReason(application):
		return nil, "Argo CD still says OutOfSync, and nothing else explains that."
	}
	return &result.Ending{How: result.EndedCleared}, ""
}

// outcomeOfParts is for a finding that stood for others on a cluster, as one does for all that a webhook adds.
// It gives nothing for any other finding, and once all of the parts are seen to be gone.
func (c *comparison) outcomeOfParts(whole *result.Finding) (ending *result.Ending, whyUnknown string) {
	if whole.Application != "" || whole.Resource != nil || whole.Rule != nil {
		return nil, ""
	}
	for _, id := range slices.Sorted(maps.Keys(c.earlier)) {
		switch part := c.earlier[id]; {
		case part.Resource == nil || part.Cluster != whole.Cluster || part.Cause != whole.Cause:
		case c.now.whyUnchecked(part) != "":
			return nil, "Not all of the objects that it stands for could be read."
		case ending == nil && c.current[id] != nil:
			ending = &result.Ending{How: result.EndedReplaced, Finding: id}
		}
	}
	return ending, ""
}

// successor gives the finding that now tells of the same thing. One of the same Application is preferred.
func (c *comparison) successor(finding *result.Finding, follows func(earlier, next *result.Finding) bool) *result.Finding {
	var elsewhere *result.Finding
	for _, next := range c.bySubject[subjectOf(finding)] {
		switch {
		case !follows(finding, next):
		case next.Application == finding.Application:
			return next
		case elsewhere == nil:
			elsewhere = next
		}
	}
	return elsewhere
}

// tookOverAField does not hold for a finding that had the field all along.
func (c *comparison) tookOverAField(earlier, next *result.Finding) bool {
	return slices.ContainsFunc(next.Fields, func(field result.Field) bool {
		before := c.earlier[next.ID]
		return touches(earlier, field.Path) && (before == nil || !touches(before, field.Path))
	})
}

func sharesAField(earlier, next *result.Finding) bool {
	return slices.ContainsFunc(next.Fields, func(field result.Field) bool { return touches(earlier, field.Path) })
}

// tookItsPlace is for findings that have no fields to go by.
func (c *comparison) tookItsPlace(earlier, next *result.Finding) bool {
	switch {
	case c.earlier[next.ID] != nil:
		return false
	case earlier.Resource != nil:
		return earlier.Check != next.Check && (len(earlier.Fields) == 0 || len(next.Fields) == 0)
	case earlier.Rule == nil || next.Rule == nil:
		return false
	}
	// A rule's ID changes when the rule is edited.
	return earlier.Rule.DefinedIn == next.Rule.DefinedIn && earlier.Check == next.Check
}

// touches reports whether a finding has the path, or one above or below it.
func touches(finding *result.Finding, path string) bool {
	isUnder := func(path, parent string) bool {
		rest, found := strings.CutPrefix(path, parent)
		endsAtAStep := rest == "" || rest[0] == '.' || rest[0] == '['
		return found && endsAtAStep
	}
	return slices.ContainsFunc(finding.Fields, func(field result.Field) bool { return isUnder(path, field.Path) || isUnder(field.Path, path) })
}

// isNewRule reports whether a rule has come over a finding's object since the baseline.
func (c *comparison) isNewRule(finding *result.Finding, rule *result.RuleRef) bool {
	if rule == nil || finding.Resource == nil || finding.Rule != nil {
		return false
	}
	return !c.then.hasRule(finding.Application, rule.ID)
}

func (c *comparison) isHiddenNow(finding *result.Finding) bool {
	if finding.Resource == nil {
		return false
	}
	return slices.ContainsFunc(c.hidden[result.Location{Application: finding.Application, Resource: withoutUID(*finding.Resource)}],
		func(field hiddenField) bool { return touches(finding, field.path) && c.isNewRule(finding, &field.rule) })
}

func (c *comparison) ruleIsGone(finding *result.Finding) bool {
	return finding.Rule != nil && !c.now.hasRule(finding.Application, finding.Rule.ID)
}

// isOutOfSyncForNoReason is the sign of a stuck Application that a result has by itself, with no recheck.
func (c *comparison) isOutOfSyncForNoReason(application result.Application) bool {
	return application.ArgoCDSays == "OutOfSync" && !c.explained[application.ID]
}
