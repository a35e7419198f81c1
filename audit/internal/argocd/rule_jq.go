package argocd

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/itchyny/gojq"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// expression is a jqPathExpression, compiled to list the paths that it deletes.
type expression struct {
	text string
	code *gojq.Code
	err  error
	// overran is the limit that it has passed, so that it does not cost as much again for every object.
	overran atomic.Pointer[error]
}

// compileExpression redefines del, and does not wrap the text in path(), as Argo CD pastes the text into "del(…)":
// people chain deletions by writing "a) | del(b".
func compileExpression(text string) *expression {
	compiled := &expression{text: text}
	if _, compiled.err = gojq.Parse("del(" + text + ")"); compiled.err != nil {
		return compiled
	}
	query, err := gojq.Parse(`def del(f): [path(f)] as $paths | ._deleted += $paths; del(` + text + `) | ._deleted`)
	if err == nil {
		compiled.code, err = gojq.Compile(query)
	}
	compiled.err = err
	return compiled
}

// paths gives the nodes that the expression deletes from an object in jq's form.
func (e *expression) paths(object any) ([][]string, error) {
	if e.code == nil {
		return nil, nil
	}
	if limit := e.overran.Load(); limit != nil {
		return nil, *limit
	}
	ctx, done := withinLimits()
	defer done()
	output, _ := e.code.RunWithContext(ctx, object).Next()
	if err, failed := output.(error); failed {
		if limit := context.Cause(ctx); limit != nil {
			e.overran.Store(&limit)
			return nil, limit
		}
		return nil, err
	}
	var paths [][]string
	for _, path := range kube.List(output) {
		paths = append(paths, spellOut(object, kube.List(path), nil)...)
	}
	return paths, nil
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

// CompilesAsJQ reports whether Argo CD would take the text as an expression.
func CompilesAsJQ(text string) bool { return compileExpression(text).err == nil }
