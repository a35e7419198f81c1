package argocd

import (
	"slices"
	"strconv"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/internal/jq"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// Removal is a node that one of a rule's pointers or expressions takes out of an object before the comparison.
type Removal struct {
	Rule  *Rule
	Entry string
	// Pointer is into the object as it was before any removal.
	Pointer string
}

// Covers reports whether the removal takes the node at a pointer with it.
func (r Removal) Covers(pointer string) bool { return Within(pointer, r.Pointer) }

// Within reports whether a pointer leads to a node or into it.
func Within(pointer, node string) bool {
	rest, under := strings.CutPrefix(pointer, node)
	return under && (rest == "" || rest[0] == '/')
}

// Failure is an expression that failed on an object. Argo CD skips it there and says nothing.
type Failure struct {
	Rule    *Rule
	Entry   string
	Message string
	// Untried says that it was not run here, as it passed a limit on another object.
	Untried bool
}

// Remove finds what the rules take out of one object. answers are those of the object's Application.
func Remove(rules []*Rule, object kube.Content, answers *jq.Answers) ([]Removal, []Failure) {
	var (
		removals []Removal
		failures []Failure
	)
	for _, rule := range rules {
		if object == nil || len(rule.JSONPointers)+len(rule.JQ) == 0 {
			continue
		}
		if named, onlyNames := rule.namedFields(object); onlyNames {
			removals = append(removals, named...)
			continue
		}
		// Each rule meets the whole object, so that two rules over one field both get the credit.
		remains := &remainder{object: jq.Input(object), removedItems: map[string][]int{}}
		remove := func(entry string, paths ...[]string) {
			for _, pointer := range remains.remove(paths) {
				removals = append(removals, Removal{rule, entry, pointer})
			}
		}
		for _, pointer := range rule.JSONPointers {
			if tokens := PointerTokens(pointer); len(tokens) > 0 {
				remove(pointer, tokens)
			}
		}
		for _, compiled := range rule.expressions {
			answer := answers.Of(compiled, remains.object)
			if answer.Failure != "" {
				failures = append(failures, Failure{rule, compiled.Text, answer.Failure, answer.Untried})
			}
			remove(compiled.Text, answer.Paths...)
		}
	}
	return removals, failures
}

// namedFields spares the usual rule a copy of the object and a run of jq: each of its entries names a field of a map.
func (r *Rule) namedFields(object kube.Content) (removals []Removal, onlyNames bool) {
	take := func(entry string, names []string) bool {
		if len(names) == 0 {
			return false
		}
		holder, pointer := kube.Map(object, names[:len(names)-1]...), ""
		for _, name := range names {
			pointer += "/" + diff.EscapePointer(name)
		}
		gone := slices.ContainsFunc(removals, func(earlier Removal) bool { return earlier.Covers(pointer) })
		if _, has := holder[names[len(names)-1]]; has && !gone {
			removals = append(removals, Removal{r, entry, pointer})
		}
		return holder != nil
	}
	for _, pointer := range r.JSONPointers {
		if !take(pointer, PointerTokens(pointer)) {
			return nil, false
		}
	}
	for _, compiled := range r.expressions {
		if !take(compiled.Text, compiled.Fields) {
			return nil, false
		}
	}
	return removals, true
}

// Untried gives an expression that was run on neither side of a resource, or nil. What it ignores there is not known.
func Untried(failures []Failure) *Failure {
	for i, failure := range failures {
		tried := func(other Failure) bool { return other.Entry == failure.Entry && !other.Untried }
		if failure.Untried && !slices.ContainsFunc(failures, tried) {
			return &failures[i]
		}
	}
	return nil
}

var pointerUnescaper = strings.NewReplacer("~1", "/", "~0", "~")

// PointerTokens splits a pointer as JSON Patch does: whatever precedes the first slash is dropped.
func PointerTokens(pointer string) []string {
	tokens := strings.Split(pointer, "/")[1:]
	for i, token := range tokens {
		tokens[i] = pointerUnescaper.Replace(token)
	}
	return tokens
}

// ValueAt follows a pointer's tokens, and gives nil where they lead nowhere.
func ValueAt(node any, tokens []string) any {
	for _, token := range tokens {
		items := kube.List(node)
		if index, err := strconv.Atoi(token); err == nil && index >= 0 && index < len(items) {
			node = items[index]
		} else {
			node = kube.Get(node, token)
		}
	}
	return node
}

// remainder is an object with nodes taken out. Entries run in order, so a later one meets lists that have closed up.
type remainder struct {
	object any
	// removedItems holds, by a list's original pointer, the original indexes that are gone, in order.
	removedItems map[string][]int
}

func (r *remainder) remove(paths [][]string) []string {
	type place struct {
		tokens  []string
		pointer string
	}
	var places []place
	for _, tokens := range paths {
		if pointer, exists := r.originalPointer(tokens); exists {
			places = append(places, place{tokens, pointer})
		}
	}
	pointers := make([]string, len(places))
	// From the back, so that taking out one item does not move the next.
	for i, found := range slices.Backward(places) {
		pointers[i] = found.pointer
		r.object = r.without(r.object, found.tokens, found.pointer)
	}
	return pointers
}

func (r *remainder) originalPointer(tokens []string) (string, bool) {
	node, pointer := r.object, ""
	for _, token := range tokens {
		if entries, isMap := node.(kube.Content); isMap {
			child, exists := entries[token]
			if !exists {
				return "", false
			}
			node, pointer = child, pointer+"/"+diff.EscapePointer(token)
			continue
		}
		items := kube.List(node)
		index, valid := itemIndex(token, len(items))
		if !valid {
			return "", false
		}
		node = items[index]
		for _, removed := range r.removedItems[pointer] {
			if removed <= index {
				index++
			}
		}
		pointer += "/" + strconv.Itoa(index)
	}
	return pointer, true
}

func (r *remainder) without(node any, tokens []string, pointer string) any {
	if len(tokens) == 0 {
		return nil
	}
	if entries, isMap := node.(kube.Content); isMap {
		if len(tokens) == 1 {
			delete(entries, tokens[0])
		} else if child, exists := entries[tokens[0]]; exists {
			entries[tokens[0]] = r.without(child, tokens[1:], pointer)
		}
		return entries
	}
	items := kube.List(node)
	index, valid := itemIndex(tokens[0], len(items))
	if !valid {
		return node
	}
	if len(tokens) > 1 {
		items[index] = r.without(items[index], tokens[1:], pointer)
		return items
	}
	cut := strings.LastIndex(pointer, "/")
	original, _ := strconv.Atoi(pointer[cut+1:])
	r.removedItems[pointer[:cut]] = append(r.removedItems[pointer[:cut]], original)
	slices.Sort(r.removedItems[pointer[:cut]])
	return slices.Delete(items, index, index+1)
}

func itemIndex(token string, length int) (int, bool) {
	index, err := strconv.Atoi(token)
	if index < 0 {
		index += length
	}
	return index, err == nil && index >= 0 && index < length
}
