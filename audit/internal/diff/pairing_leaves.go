package diff

import (
	"fmt"
	"hash/maphash"
	"iter"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// leafIndex narrows down the stored items that a written one could have become. The server adds values, drops empty
// ones and respells others, but each value that was written is still there in one of its readings.
type leafIndex struct {
	// holders lists, in order, the items that have a leaf.
	holders map[leaf][]int
	taken   []bool
}

// leaf is one reading of a scalar, with the names of the fields that lead to it. Both are hashes: a clash only adds a candidate.
type leaf struct{ fields, reading uint64 }

func indexLeaves(items []any, taken []bool) leafIndex {
	index := leafIndex{holders: map[leaf][]int{}, taken: taken}
	for i, item := range items {
		if taken[i] {
			continue
		}
		add := func(found leaf) {
			if holders := index.holders[found]; len(holders) == 0 || holders[len(holders)-1] != i {
				index.holders[found] = append(holders, i)
			}
		}
		add(anyItem)
		eachScalar(item, 0, func(fields uint64, value any) {
			for reading := range readings(value) {
				add(leaf{fields, reading})
			}
		})
	}
	return index
}

// anyItem is a leaf that every item has.
var anyItem = leaf{}

// holdersOf yields the free items that have all of an item's values.
func (x leafIndex) holdersOf(item any) iter.Seq[int] {
	needs := [][]int{x.holders[anyItem]}
	eachScalar(item, 0, func(fields uint64, value any) {
		if isZero(value) {
			return
		}
		var holders []int
		for reading := range readings(value) {
			holders = union(holders, x.holders[leaf{fields, reading}])
		}
		needs = append(needs, holders)
	})
	slices.SortFunc(needs, func(a, b []int) int { return len(a) - len(b) })
	return func(yield func(int) bool) {
		for _, candidate := range needs[0] {
			lacks := func(holders []int) bool { _, has := slices.BinarySearch(holders, candidate); return !has }
			if !x.taken[candidate] && !slices.ContainsFunc(needs[1:], lacks) && !yield(candidate) {
				return
			}
		}
	}
}

// union joins two sorted sets, and changes neither.
func union(a, b []int) []int {
	switch {
	case len(a) == 0:
		return b
	case len(b) == 0 || slices.Equal(a, b):
		return a
	}
	both := slices.Concat(a, b)
	slices.Sort(both)
	return slices.Compact(both)
}

func eachScalar(node any, fields uint64, visit func(fields uint64, value any)) {
	switch node := node.(type) {
	case nil:
	case kube.Content:
		for name, child := range node {
			eachScalar(child, maphash.Comparable(hashSeed, [2]uint64{fields, maphash.String(hashSeed, name)}), visit)
		}
	case []any:
		for _, item := range node {
			eachScalar(item, fields, visit)
		}
	default:
		visit(fields, node)
	}
}

// readings gives two scalars one in common wherever spelling could take them for the same value.
func readings(value any) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		text, isText := value.(string)
		if !isText {
			text = fmt.Sprint(value)
		}
		if !yield(maphash.String(hashSeed, strings.Map(withoutSpace, text))) || !startsAsNumber(text) {
			return
		}
		if length, err := time.ParseDuration(text); err == nil && !yield(maphash.Comparable(hashSeed, length)) {
			return
		}
		const mostInThousandths = math.MaxInt64 / 1000
		switch amount, isQuantity := parseQuantity(text); {
		case !isQuantity:
		case math.Abs(amount.AsApproximateFloat64()) >= mostInThousandths:
			yield(math.MaxInt64)
		default:
			yield(maphash.Comparable(hashSeed, amount.MilliValue()))
		}
	}
}

func withoutSpace(r rune) rune {
	if unicode.IsSpace(r) {
		return -1
	}
	return r
}
