// Package jq evaluates the jqPathExpressions of ignore rules. Any team can write one, and jq can loop or fill the
// memory, so all but the plainest run in another process.
package jq

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/itchyny/gojq"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// Expression is a jqPathExpression, compiled to list the paths that it deletes.
type Expression struct {
	Text string
	// Err says why it does not compile.
	Err error
	// Plain says that no step of it can take much time or memory.
	Plain bool
	// Fields has its names, where it is no more than a path such as .spec.replicas.
	Fields []string
	code   *gojq.Code
}

// longestCompiled keeps the compiler, which recurses, from filling this process's stack.
const longestCompiled = 16 << 10

var onlyFields = regexp.MustCompile(`^(\.[A-Za-z_]\w*)+$`)

// Compile leaves a very long text to the process that evaluates it, where a mistake in it shows as a Failure.
func Compile(text string) *Expression {
	if len(text) > longestCompiled {
		return &Expression{Text: text}
	}
	return compile(text)
}

// compile redefines del, and does not wrap the text in path(), as Argo CD pastes the text into "del(…)":
// people chain deletions by writing "a) | del(b".
func compile(text string) *Expression {
	asPasted, err := gojq.Parse("del(" + text + ")")
	if err != nil {
		return &Expression{Text: text, Err: err}
	}
	compiled := &Expression{Text: text, Plain: len(text) <= longestPlain && isPlain(asPasted)}
	query, err := gojq.Parse(`def del(f): [path(f)] as $paths | ._deleted += $paths; del(` + text + `) | ._deleted`)
	if err == nil {
		compiled.code, err = gojq.Compile(query)
	}
	if compiled.Err = err; err == nil && onlyFields.MatchString(text) {
		compiled.Fields = strings.Split(text, ".")[1:]
	}
	return compiled
}

// Answer is what an expression does to one object.
type Answer struct {
	// Paths lead to the nodes that it deletes.
	Paths [][]string `json:"paths,omitempty"`
	// Failure says why it fails on the object.
	Failure string `json:"failure,omitempty"`
	// Untried says that it was not run, as it passed a limit on another object. Failure is that limit.
	Untried bool `json:"-"`
}

// run evaluates the expression on an object in jq's form, until ctx ends.
func (e *Expression) run(ctx context.Context, object any) Answer {
	if e.code == nil {
		if e = compile(e.Text); e.Err != nil {
			return Answer{Failure: fmt.Sprintf("%.1000s", e.Err)}
		}
	}
	output, _ := e.code.RunWithContext(ctx, object).Next()
	if err, failed := output.(error); failed {
		return Answer{Failure: fmt.Sprintf("%.1000s", err)}
	}
	var answer Answer
	for _, path := range kube.List(output) {
		answer.Paths = append(answer.Paths, spellOut(object, kube.List(path), nil)...)
	}
	return answer
}

// spellOut turns a jq path into tokens. A slice of a list becomes one path for each of its items.
func spellOut(node any, path []any, prefix []string) [][]string {
	if len(path) == 0 {
		return [][]string{prefix}
	}
	below := func(child any, token string) [][]string {
		return spellOut(child, path[1:], append(prefix[:len(prefix):len(prefix)], token))
	}
	if name, isField := path[0].(string); isField {
		return below(kube.Get(node, name), name)
	}
	items := kube.List(node)
	from := position(path[0], len(items), 0)
	to := from + 1
	if bounds := kube.Map(path[0]); bounds != nil {
		from, to = position(bounds["start"], len(items), 0), position(bounds["end"], len(items), len(items))
		if len(path) > 1 {
			// What follows a slice counts from the slice's start.
			from += position(path[1], to-from, 0)
			path, to = path[1:], from+1
		}
	}
	var paths [][]string
	for index := max(from, 0); index < min(to, len(items)); index++ {
		paths = append(paths, below(items[index], fmt.Sprint(index))...)
	}
	return paths
}

func position(value any, length, otherwise int) int {
	index := otherwise
	switch number := value.(type) {
	case int:
		index = number
	case float64:
		index = int(number)
	case fmt.Stringer:
		_, _ = fmt.Sscan(number.String(), &index)
	}
	if index < 0 {
		return index + length
	}
	return index
}

// Input copies an object, without its fieldsV1 and with the integer type that gojq takes.
func Input(node any) any {
	switch node := node.(type) {
	case kube.Content:
		copied := make(kube.Content, len(node))
		for name, value := range node {
			if name != "fieldsV1" {
				copied[name] = Input(value)
			}
		}
		return copied
	case []any:
		copied := make([]any, len(node))
		for i, item := range node {
			copied[i] = Input(item)
		}
		return copied
	case int64:
		return int(node)
	}
	return node
}
