package check

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/internal/kube"
)

var plainExpression = regexp.MustCompile(`^(\.\w+)+$`)

// missedExpression treats an expression that is only a path as the pointer that it stands for.
func missedExpression(expression string, r *facts.Resource) (problem, corrected string) {
	if plainExpression.MatchString(expression) {
		if moved := movedOneLevel(strings.Split(expression, ".")[1:], r); moved != nil {
			return "is one level off", pointerAsJQ(joinPointer(moved))
		}
	}
	return missedByName(expression, r)
}

// movedOneLevel finds what a pointer leads to with one level added or left out, or gives nil. A pointer to a field that
// the schema declares is in the right place, and only unused.
func movedOneLevel(tokens []string, r *facts.Resource) []string {
	schema, depth := r.Schema, 0
	for ; depth < len(tokens) && argocd.ValueAt(r.Content, tokens[:depth+1]) != nil; depth++ {
		schema = schema.Child(tokens[depth])
	}
	declared := depth < len(tokens) && schema.Child(tokens[depth]) != nil && kube.List(argocd.ValueAt(r.Content, tokens[:depth])) == nil
	if depth == len(tokens) || declared {
		return nil
	}
	head, rest := tokens[:depth], tokens[depth:]
	var candidates [][]string
	node := argocd.ValueAt(r.Content, head)
	for _, level := range slices.Sorted(maps.Keys(kube.Map(node))) {
		if level != "status" {
			candidates = append(candidates, slices.Concat(head, []string{level}, rest))
		}
	}
	// An index past the end of a list is no level, but a field's name in its place lacks one.
	if _, err := strconv.Atoi(rest[0]); err != nil && len(kube.List(node)) > 0 {
		candidates = append(candidates, slices.Concat(head, []string{"0"}, rest))
	}
	if len(rest) > 1 {
		candidates = append(candidates, slices.Concat(head, rest[1:]))
	}
	if depth > 0 {
		candidates = append(candidates, slices.Concat(head[:depth-1], rest))
	}
	for _, candidate := range candidates {
		// To mend a rule into one for a whole spec would be no help.
		if len(candidate) > 1 && argocd.ValueAt(r.Content, candidate) != nil {
			return candidate
		}
	}
	return nil
}
