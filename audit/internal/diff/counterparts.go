package diff

import (
	"sync"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// counterparts is shared by the items of one compared list. It keeps how they pair with each third version of the
// list, so that a long list is matched once and not once for each difference.
type counterparts struct {
	mutex sync.Mutex
	found map[listID]*counterpart
}

// listID tells one decoded list from another, whatever they hold.
type listID struct {
	first  *any
	length int
}

// counterpart has the items of a third version: by their keys, or by the index of the item on each side.
type counterpart struct {
	byKey         map[string]any
	ofGit, ofLive []any
}

// findItem finds, among a third version's items, the one that the path leads to.
func findItem(at Path, items []any) any {
	if len(items) == 0 {
		return nil
	}
	step, list := at.Last(), at.Parent().Last()
	if found := step.counterparts.find(at, items); found != nil || len(step.Keys) > 0 {
		return found
	}
	switch {
	case step.GitIndex < 0 || step.LiveIndex < 0:
		return nil
	case len(items) == len(kube.List(list.Live)):
		return items[step.LiveIndex]
	case step.GitIndex < len(items):
		return items[step.GitIndex]
	}
	return nil
}

func (c *counterparts) find(at Path, items []any) any {
	if c == nil {
		c = &counterparts{}
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	id, step, list := listID{&items[0], len(items)}, at.Last(), at.Parent().Last()
	if c.found == nil {
		c.found = map[listID]*counterpart{}
	}
	if c.found[id] == nil {
		c.found[id] = &counterpart{}
	}
	third := c.found[id]
	if len(step.Keys) > 0 {
		return third.withKey(step, items)
	}
	if third.ofLive == nil {
		third.ofLive, third.ofGit = byIndexIn(at, kube.List(list.Live), items), byIndexIn(at, kube.List(list.Git), items)
	}
	switch {
	case step.Live != nil && third.ofLive[step.LiveIndex] != nil:
		return third.ofLive[step.LiveIndex]
	case step.Git != nil:
		return third.ofGit[step.GitIndex]
	}
	return nil
}

func (c *counterpart) withKey(step Step, items []any) any {
	if c.byKey == nil {
		c.byKey = make(map[string]any, len(items))
		// With a repeated key the last item is the one that counts.
		for _, item := range items {
			c.byKey[step.identity(item)] = item
		}
	}
	return c.byKey[step.identity(step.Value())]
}

// byIndexIn gives, for each item of one side, the item that reads back as it, or nil.
func byIndexIn(at Path, side, items []any) []any {
	p, placed := newPairing(items, side), make([]any, len(side))
	p.matchByValue(at)
	for i, j := range p.liveOf {
		if j >= 0 {
			placed[j] = items[i]
		}
	}
	return placed
}
