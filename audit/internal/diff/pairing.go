package diff

import (
	"fmt"
	"hash/maphash"
	"slices"
	"strconv"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// pairing gives, for each of Git's items, the index of its live one, or -1. Each way to match takes what is still
// free, and tries an item's own place first.
type pairing struct {
	git, live []any
	liveOf    []int
	taken     []bool
	joined    int
}

func newPairing(git, live []any) *pairing {
	return &pairing{git: git, live: live, liveOf: slices.Repeat([]int{-1}, len(git)), taken: make([]bool, len(live))}
}

func (p *pairing) join(gitIndex, liveIndex int) {
	p.liveOf[gitIndex], p.taken[liveIndex] = liveIndex, true
	p.joined++
}

// matchInPlace reports whether both sides still have free items afterwards.
func (p *pairing) matchInPlace(fits func(git, live any) bool) bool {
	for i := range min(len(p.git), len(p.live)) {
		if p.liveOf[i] < 0 && !p.taken[i] && fits(p.git[i], p.live[i]) {
			p.join(i, i)
		}
	}
	return p.joined < min(len(p.git), len(p.live))
}

// matchFree pairs the items that have one key, in their order. An item whose key is "" stays free.
func (p *pairing) matchFree(key func(item any) string) {
	free := map[string][]int{}
	for j, item := range p.live {
		if !p.taken[j] {
			its := key(item)
			free[its] = append(free[its], j)
		}
	}
	for i, item := range p.git {
		if p.liveOf[i] >= 0 {
			continue
		}
		if its := key(item); its != "" && len(free[its]) > 0 {
			p.join(i, free[its][0])
			free[its] = free[its][1:]
		}
	}
}

func (p *pairing) matchBy(key func(item any) string) {
	if p.matchInPlace(func(git, live any) bool { its := key(git); return its != "" && its == key(live) }) {
		p.matchFree(key)
	}
}

// matchByValue pairs equal items, and then those that differ only by defaults and spellings. at leads to an item.
func (p *pairing) matchByValue(at Path) {
	if !p.matchInPlace(Equal) {
		return
	}
	p.matchFree(digest)
	readsBackAs := func(git, live any) bool { return same(at, git, live, false) }
	if !p.matchInPlace(readsBackAs) {
		return
	}
	index, hopeless := indexLeaves(p.live, p.taken), map[string]bool{}
	for i, item := range p.git {
		if p.liveOf[i] >= 0 {
			continue
		}
		its := digest(item)
		if hopeless[its] {
			continue
		}
		for j := range index.holdersOf(item) {
			if readsBackAs(item, p.live[j]) {
				p.join(i, j)
				break
			}
		}
		hopeless[its] = p.liveOf[i] < 0
	}
}

// matchByNeighbours takes a free item for edited in place, if a free one follows the same neighbour on the other side.
func (p *pairing) matchByNeighbours() {
	next := 0
	for i, j := range p.liveOf {
		if j < 0 && next < len(p.live) && !p.taken[next] {
			p.join(i, next)
		}
		if p.liveOf[i] >= 0 {
			next = p.liveOf[i] + 1
		}
	}
}

func (p *pairing) inOrder() bool {
	return slices.IsSorted(slices.DeleteFunc(slices.Clone(p.liveOf), func(index int) bool { return index < 0 }))
}

// digest is the same for equal items.
func digest(item any) string { return strconv.FormatUint(hashOf(item), 36) }

var hashSeed = maphash.MakeSeed()

func hashOf(node any) (hash uint64) {
	switch node := node.(type) {
	case kube.Content:
		// A sum does not depend on the order of the names.
		for name, child := range node {
			hash += maphash.Comparable(hashSeed, [2]uint64{maphash.String(hashSeed, name), hashOf(child)})
		}
		return hash
	case []any:
		hash = 1
		for _, item := range node {
			hash = maphash.Comparable(hashSeed, [2]uint64{hash, hashOf(item)})
		}
		return hash
	case float64:
		if whole := int64(node); float64(whole) == node {
			return hashOf(whole)
		}
	case string, int64, bool, nil:
		return maphash.Comparable(hashSeed, node)
	}
	return maphash.String(hashSeed, fmt.Sprint(node))
}

func nameOf(item any) string { return kube.String(item, "name") }
