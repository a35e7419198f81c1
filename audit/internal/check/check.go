// Package check gives each difference exactly one cause, and says what to do about it.
package check

import (
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/result"
)

// Check recognises one kind of situation, and carries its own documentation.
type Check struct {
	ID       string
	Category result.Category
	// Title is a few words; the others are short paragraphs.
	Title, Meaning, Evidence, Remedy string

	// explains claims a difference, and describe writes the finding for those of one resource, rule and writer.
	explains func(*facts.Difference) bool
	describe func(group) Finding
	// ignoresWriter keeps a finding whole, and its ID steady, where the writer is not the cause.
	ignoresWriter bool
	// inspect finds what is no difference, given what was found so far in the Application.
	inspect func(*facts.Application, []Finding) []Finding
	// review judges an ignore rule by its use, and gives nil where nothing is wrong.
	review func(*RuleUse) *Finding
}

// all is in order of precedence: the first check that explains a difference has it.
var all = []*Check{
	uncomparedResource,
	ruleRemovalHazard, ignoredGitChange, ruleNotRespected, ignoredClusterChange,
	untrackedResource, copiedTracking, orphanedResource,
	unstableRender, duplicateDefinition, sharedResource,
	immutableField, syncFailed, comparisonError, equivalentValue,
	ruleInvalid, syncKeepsLiveValue, droppedField, serverDefault, admissionRewrite, controllerFight, expiredJob, pruneBlocked,
	leftoverField, unmanagedField,
	pendingSync, staleStatus, renderMismatch, unexplained,
	syncHung, parameterOverride, revertedChange,
	ruleMatchesNothing, ruleOrSemantics, ruleTooBroad,
}

// All lists the checks in order of precedence.
func All() []*Check { return slices.Clone(all) }
