package jq

import (
	"context"
	"slices"

	"github.com/itchyny/gojq"
)

// Nearly every rule is a path with a select. Such an expression builds no value, so counting its steps bounds it, and
// it can run in this process with no clock.
const (
	longestPlain = 1000
	plainSteps   = 200_000
)

var (
	plainFunctions = []string{"del", "select", "not", "has", "startswith", "endswith", "contains", "length", "type", "empty"}
	plainOperators = []gojq.Operator{
		0, gojq.OpPipe, gojq.OpComma, gojq.OpAnd, gojq.OpOr, gojq.OpAlt, gojq.OpEq, gojq.OpNe, gojq.OpGt, gojq.OpLt, gojq.OpGe, gojq.OpLe,
	}
)

func isPlain(q *gojq.Query) bool {
	if q == nil {
		return true
	}
	if defines := len(q.FuncDefs)+len(q.Patterns) > 0; defines || !slices.Contains(plainOperators, q.Op) {
		return false
	}
	plainTerm := q.Term == nil || isPlainTerm(q.Term)
	return plainTerm && isPlain(q.Left) && isPlain(q.Right)
}

func isPlainTerm(t *gojq.Term) bool {
	if slices.ContainsFunc(t.SuffixList, func(suffix *gojq.Suffix) bool { return !isPlainIndex(suffix.Index) }) {
		return false
	}
	switch t.Type {
	case gojq.TermTypeIdentity, gojq.TermTypeNull, gojq.TermTypeTrue, gojq.TermTypeFalse, gojq.TermTypeNumber:
		return true
	case gojq.TermTypeString:
		return isLiteral(t.Str)
	case gojq.TermTypeIndex:
		return isPlainIndex(t.Index)
	case gojq.TermTypeQuery:
		return isPlain(t.Query)
	case gojq.TermTypeFunc:
		return slices.Contains(plainFunctions, t.Func.Name) && !slices.ContainsFunc(t.Func.Args, func(q *gojq.Query) bool { return !isPlain(q) })
	default:
		return false
	}
}

// isPlainIndex refuses a slice, one step of which stands for any number of paths.
func isPlainIndex(i *gojq.Index) bool {
	if i == nil {
		return true
	}
	return !i.IsSlice && isLiteral(i.Str) && isPlain(i.Start)
}

func isLiteral(s *gojq.String) bool { return s == nil || len(s.Queries) == 0 }

// stepLimit ends a run after so many steps: gojq asks for Done once in each.
type stepLimit struct {
	context.Context
	cancel context.CancelFunc
	left   int
}

func (s *stepLimit) Done() <-chan struct{} {
	if s.left--; s.left == 0 {
		s.cancel()
	}
	return s.Context.Done()
}

// runPlain reports false where the expression is not plain, or takes too many steps on this object.
func (e *Expression) runPlain(object any) (Answer, bool) {
	if !e.Plain {
		return Answer{}, false
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	answer := e.run(&stepLimit{ctx, cancel, plainSteps}, object)
	return answer, ctx.Err() == nil
}
