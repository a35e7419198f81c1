package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// searchLimit bounds the pairs of items that are tried in a list with no keys. Longer lists are paired by place.
const searchLimit = 250_000

var nameKey = []string{"name"}

// pairing gives, for each of Git's items, the index of its live one, or -1.
type pairing struct {
	git, live []any
	liveOf    []int
	taken     []bool
}

func (p *pairing) join(gitIndex, liveIndex int) {
	p.liveOf[gitIndex], p.taken[liveIndex] = liveIndex, true
}

// match pairs what is still free: first each item with the one at its own place, then with any other.
func (p *pairing) match(fits func(git, live any) bool) {
	for i, item := range p.git {
		if p.liveOf[i] < 0 && i < len(p.live) && !p.taken[i] && fits(item, p.live[i]) {
			p.join(i, i)
		}
	}
	tried := 0
	for i, item := range p.git {
		for j := 0; p.liveOf[i] < 0 && j < len(p.live) && tried < searchLimit; j++ {
			if p.taken[j] {
				continue
			}
			if tried++; fits(item, p.live[j]) {
				p.join(i, j)
			}
		}
	}
}

func (p *pairing) inOrder() bool {
	return slices.IsSorted(slices.DeleteFunc(slices.Clone(p.liveOf), func(index int) bool { return index < 0 }))
}

func (c *comparison) items() {
	list := c.path.Last()
	known := list.Schema.orUnknown()
	p := pairing{git: kube.List(list.Git), live: kube.List(list.Live)}
	if len(known.Keys) == 0 && !slices.ContainsFunc(p.git, isMap) && Equal(list.Git, list.Live) {
		return
	}
	p.liveOf, p.taken = slices.Repeat([]int{-1}, len(p.git)), make([]bool, len(p.live))
	item := Step{IsItem: true, Keys: known.Keys, Schema: known.Element}
	if len(item.Keys) > 0 {
		p.match(func(git, live any) bool { return item.identity(git) == item.identity(live) })
	} else {
		c.pairWithoutKeys(&p, item)
	}
	if !p.inOrder() {
		c.recordOrder(list.Name)
	}
	repeated := c.recordRepeats(&p, item)
	for i, j := range p.liveOf {
		if step := p.step(item, i, j); repeated == nil || !repeated[item.identity(step.Git)] {
			c.descend(step, nil)
		}
	}
	for j, taken := range p.taken {
		if !taken {
			c.descend(p.step(item, -1, j), nil)
		}
	}
}

func (c *comparison) recordOrder(list string) {
	if list == "args" || list == "command" || list == "initContainers" {
		c.record(Reordered, RealChange)
	} else {
		c.record(Reordered, Order)
	}
}

func (p *pairing) step(item Step, gitIndex, liveIndex int) Step {
	item.GitIndex, item.LiveIndex, item.SetInGit = gitIndex, liveIndex, gitIndex >= 0
	if gitIndex >= 0 {
		item.Git = p.git[gitIndex]
	}
	if liveIndex >= 0 {
		item.Live = p.live[liveIndex]
	}
	name := kube.String(item.Value(), "name")
	if len(item.Keys) == 0 && name != "" && countNamed(p.git, name) == min(gitIndex+1, 1) && countNamed(p.live, name) == min(liveIndex+1, 1) {
		item.Keys = nameKey
	}
	return item
}

func countNamed(items []any, name string) int {
	count := 0
	for _, item := range items {
		if kube.String(item, "name") == name {
			count++
		}
	}
	return count
}

func (c *comparison) pairWithoutKeys(p *pairing, item Step) {
	if len(p.git) == 1 && len(p.live) == 1 {
		p.join(0, 0)
		return
	}
	at := append(slices.Clone(c.path), item)
	p.match(Equal)
	p.match(func(git, live any) bool { return same(at, git, live, false) })
	if c.path.Last().Schema.orUnknown().Set {
		return
	}
	p.match(func(git, live any) bool {
		return kube.String(git, "name") != "" && kube.String(git, "name") == kube.String(live, "name")
	})
	// What is left was edited in place, if it stands between the same neighbours.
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

// recordRepeats records each key that Git has more than once, with the items that win on each side. It gives the keys
// whose items live does not have in full, as comparing those one by one would only repeat this difference.
func (c *comparison) recordRepeats(p *pairing, item Step) map[string]bool {
	if len(item.Keys) == 0 || len(p.git) < 2 || c.firstOnly {
		return nil
	}
	places := map[string][]int{}
	for i, git := range p.git {
		places[item.identity(git)] = append(places[item.identity(git)], i)
	}
	var cutShort map[string]bool
	for i, git := range p.git {
		key := item.identity(git)
		if len(places[key]) < 2 || i != slices.Max(places[key]) {
			continue
		}
		winner := -1
		for _, place := range places[key] {
			winner = max(winner, p.liveOf[place])
			if p.liveOf[place] < 0 {
				if cutShort == nil {
					cutShort = map[string]bool{}
				}
				cutShort[key] = true
			}
		}
		c.path = append(c.path, p.step(item, i, winner))
		c.record(Repeated, RealChange)
		c.path = c.path.Parent()
	}
	return cutShort
}

func (s Step) identity(item any) string {
	if len(s.Keys) == 1 {
		if text, isText := s.KeyValue(item, s.Keys[0]).(string); isText {
			return text
		}
	}
	var text strings.Builder
	for _, key := range s.Keys {
		fmt.Fprintf(&text, "%v\x00", s.KeyValue(item, key))
	}
	return text.String()
}
