package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/internal/kube"
)

var nameKey = []string{"name"}

// pairedList makes the steps to a list's items.
type pairedList struct {
	*pairing
	item Step
	// gitNames and liveNames count the items of each name, in a list that has no keys.
	gitNames, liveNames map[string]int
}

func (c *comparison) items() {
	list := c.path.Last()
	known := list.Schema.orUnknown()
	git, live := kube.List(list.Git), kube.List(list.Live)
	if len(known.Keys) == 0 && !slices.ContainsFunc(git, isMap) && Equal(list.Git, list.Live) {
		return
	}
	p := pairedList{pairing: newPairing(git, live), item: Step{IsItem: true, Keys: known.Keys, Schema: known.Element, counterparts: &counterparts{}}}
	if len(known.Keys) > 0 {
		// The prefix lets items that lack their key match too.
		p.matchBy(func(item any) string { return "=" + p.item.identity(item) })
	} else {
		c.pairWithoutKeys(p)
		p.gitNames, p.liveNames = countNames(git), countNames(live)
	}
	if !p.inOrder() {
		c.recordOrder(list.Name)
	}
	repeated := c.recordRepeats(p)
	for i, j := range p.liveOf {
		if step := p.step(i, j); repeated == nil || !repeated[p.item.identity(step.Git)] {
			c.descend(step, nil)
		}
	}
	for j, taken := range p.taken {
		if !taken {
			c.descend(p.step(-1, j), nil)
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

// step lets a name that no other item has stand in for a key.
func (p pairedList) step(gitIndex, liveIndex int) Step {
	item := p.item
	item.GitIndex, item.LiveIndex, item.SetInGit = gitIndex, liveIndex, gitIndex >= 0
	if gitIndex >= 0 {
		item.Git = p.git[gitIndex]
	}
	if liveIndex >= 0 {
		item.Live = p.live[liveIndex]
	}
	name := nameOf(item.Value())
	unique := p.gitNames[name] == min(gitIndex+1, 1) && p.liveNames[name] == min(liveIndex+1, 1)
	if len(item.Keys) == 0 && name != "" && unique {
		item.Keys = nameKey
	}
	return item
}

func countNames(items []any) map[string]int {
	var counts map[string]int
	for _, item := range items {
		if name := nameOf(item); name != "" {
			if counts == nil {
				counts = map[string]int{}
			}
			counts[name]++
		}
	}
	return counts
}

func (c *comparison) pairWithoutKeys(p pairedList) {
	if len(p.git) == 1 && len(p.live) == 1 {
		p.join(0, 0)
		return
	}
	p.matchByValue(append(slices.Clone(c.path), p.item))
	if !c.path.Last().Schema.orUnknown().Set {
		p.matchBy(nameOf)
		p.matchByNeighbours()
	}
}

// recordRepeats records each key that Git has more than once, with the items that win on each side. It gives the keys
// whose items live does not have in full, as comparing those one by one would only repeat this difference.
func (c *comparison) recordRepeats(p pairedList) map[string]bool {
	item := p.item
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
		if len(places[key]) < 2 || i != places[key][len(places[key])-1] {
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
		c.path = append(c.path, p.step(i, winner))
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
