package check

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// nearMiss is what a pointer, an expression or a manager's name was most likely meant to be.
type nearMiss struct {
	problem   string
	corrected string
}

// findMisses looks at the entries that have found nothing so far.
func (u *RuleUse) findMisses(r *facts.Resource) {
	try := func(entries []string, miss func(string, *facts.Resource) (problem, corrected string)) {
		for _, entry := range entries {
			if _, known := u.misses[entry]; known || u.touches[entry] || u.failures[entry] != "" {
				continue
			}
			if problem, corrected := miss(entry, r); problem != "" {
				u.misses[entry] = nearMiss{fmt.Sprintf("%s %s, and should be %s", entry, problem, corrected), corrected}
			}
		}
	}
	try(u.Rule.JSONPointers, missedPointer)
	try(u.Rule.JQ, missedExpression)
	try(u.Rule.Managers, u.missedManager)
}

var (
	bracketIndex = regexp.MustCompile(`/?\[(\d+|\*)?\]`)
	// flatMaps hold strings, so what follows them in a pointer is one key.
	flatMaps = []string{"annotations", "labels", "matchLabels", "nodeSelector"}
)

func missedPointer(pointer string, r *facts.Resource) (problem, corrected string) {
	tokens := argocd.PointerTokens(pointer)
	flat := slices.IndexFunc(tokens, func(token string) bool { return slices.Contains(flatMaps, token) })
	switch {
	case !strings.HasPrefix(pointer, "/"):
		return "", ""
	case flat >= 0 && len(tokens) > flat+2:
		return "has a slash in a key, which is written ~1", joinPointer(append(tokens[:flat+1:flat+1], strings.Join(tokens[flat+1:], "/")))
	case tokens[0] == "stringData" && r.Key.Kind == "Secret":
		return "names stringData, which Argo CD compares as data", "/data" + strings.TrimPrefix(pointer, "/stringData")
	case slices.Contains(tokens, "*") || containsAny(pointer, "[*]", "[]"):
		return "has a wildcard, which pointers lack", pointerAsJQ(bracketIndex.ReplaceAllString(pointer, "/$1"))
	case bracketIndex.MatchString(pointer):
		return "has an index in brackets", bracketIndex.ReplaceAllString(pointer, "/$1")
	}
	if repaired, changed := repairTokens(tokens, r); changed {
		return "names a field that does not exist", joinPointer(repaired)
	}
	if moved := movedOneLevel(tokens, r); moved != nil {
		return "is one level off", joinPointer(moved)
	}
	return missedByName(pointer, r)
}

// repairTokens follows a pointer down the live object, mending a key that was split at a slash, dots used for slashes,
// and a slip in a field that the schema does not declare.
func repairTokens(tokens []string, r *facts.Resource) (repaired []string, changed bool) {
	var node any = r.Content
	schema := r.Schema
	for len(tokens) > 0 {
		token, rest := tokens[0], tokens[1:]
		if index, err := strconv.Atoi(token); err == nil && index >= 0 && index < len(kube.List(node)) {
			node, schema, repaired, tokens = kube.List(node)[index], schema.Child(""), append(repaired, token), rest
			continue
		}
		head, tail, dotted := strings.Cut(token, ".")
		switch {
		case kube.Get(node, token) != nil:
		case len(rest) > 0 && kube.Get(node, token+"/"+rest[0]) != nil:
			token, rest, changed = token+"/"+rest[0], rest[1:], true
		case dotted && kube.Get(node, head) != nil:
			token, rest, changed = head, append([]string{tail}, rest...), true
		case schema.Drops(token):
			token, changed = closest(token, slices.Sorted(maps.Keys(kube.Map(node)))), true
		}
		if node = kube.Get(node, token); node == nil {
			return nil, false
		}
		schema, repaired, tokens = schema.Child(token), append(repaired, token), rest
	}
	return repaired, changed
}

// missedByName links an entry that finds nothing to a difference that Argo CD shows in a field of the same name.
func missedByName(entry string, r *facts.Resource) (problem, corrected string) {
	words := strings.FieldsFunc(entry, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) })
	for _, d := range r.Differences {
		if !d.Shown || len(words) == 0 || d.Writer == nil && !d.Autoscaled() {
			continue
		}
		last := words[len(words)-1]
		for depth := len(d.Path); depth > max(2, len(d.Path)-3); depth-- {
			name := path.Base(d.Path[depth-1].Name)
			if name == last || closest(last, []string{name}) != "" {
				var narrowest argocd.Entries
				fix.Narrowest(&narrowest, d.Path[:depth])
				return "finds nothing in " + r.Key.Kind + " " + r.Key.Name, slices.Concat(narrowest.JSONPointers, narrowest.JQ)[0]
			}
		}
	}
	return "", ""
}

func (u *RuleUse) missedManager(name string, r *facts.Resource) (problem, corrected string) {
	var present []string
	for _, manager := range r.Managers {
		present = append(present, manager.Name)
	}
	if near := closest(name, present); near != "" {
		return "is no field manager", near
	}
	// A rule for the whole installation may well name a manager that is not at work today, and another name would widen it.
	if u.Rule.IsSystem() {
		return "", ""
	}
	for _, d := range r.Differences {
		if d.Shown && d.Writer != nil && d.ByController() {
			return "is no field manager of " + r.Key.Kind + " " + r.Key.Name, d.Writer.Name
		}
	}
	return "", ""
}

func joinPointer(tokens []string) string {
	var pointer strings.Builder
	for _, token := range tokens {
		pointer.WriteString("/" + diff.EscapePointer(token))
	}
	return pointer.String()
}

func pointerAsJQ(pointer string) string {
	var expression strings.Builder
	for _, token := range argocd.PointerTokens(pointer) {
		if _, err := strconv.Atoi(token); err == nil {
			expression.WriteString("[" + token + "]")
		} else if token == "*" || token == "" {
			expression.WriteString("[]?")
		} else {
			expression.WriteString(fix.JQField(token))
		}
	}
	return "." + strings.TrimPrefix(expression.String(), ".")
}
