package diff

import (
	"sync"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// counterparts is shared by the items of one compared list. It keeps how they pair with each third version of the
// list, so that a long list is matched once and not once for each difference.
type counterparts struct{ byList sync.Map }

// listID tells one decoded list from another, whatever they hold. Some of its items may be known by their keys.
type listID struct {
	first  *any
	length int
	keyed  bool
}

// finder gives a third version's item for a step, or nil.
type finder func(Step) any

// findItem finds, among a third version's items, the one that the path leads to.
func findItem(at Path, items []any) any {
	if len(items) == 0 {
		return nil
	}
	step, list := at.Last(), at.Parent().Last()
	if found := step.counterparts.in(at, items)(step); found != nil || len(step.Keys) > 0 {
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

func (c *counterparts) in(at Path, items []any) finder {
	id, match := listID{&items[0], len(items), len(at.Last().Keys) > 0}, findByValue
	if id.keyed {
		match = findByKey
	}
	if c == nil {
		return match(at, items)
	}
	known, found := c.byList.Load(id)
	if !found {
		known, _ = c.byList.LoadOrStore(id, match(at, items))
	}
	find, _ := known.(finder)
	return find
}

func findByKey(at Path, items []any) finder {
	byKey := make(map[string]any, len(items))
	// With a repeated key the last item is the one that counts.
	for _, item := range items {
		byKey[at.Last().identity(item)] = item
	}
	return func(step Step) any { return byKey[step.identity(step.Value())] }
}

func findByValue(at Path, items []any) finder {
	list := at.Parent().Last()
	ofLive := sync.OnceValue(func() []any { return byIndexIn(at, kube.List(list.Live), items) })
	ofGit := sync.OnceValue(func() []any { return byIndexIn(at, kube.List(list.Git), items) })
	return func(step Step) any {
		switch {
		case step.Live != nil && ofLive()[step.LiveIndex] != nil:
			return ofLive()[step.LiveIndex]
		case step.Git != nil:
			return ofGit()[step.GitIndex]
		}
		return nil
	}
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
