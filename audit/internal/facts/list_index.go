package facts

import (
	"crypto/sha256"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// listIndex holds a list for each object or file of a fleet. It goes by digests and places, which the collector passes over.
type listIndex[V comparable] struct {
	places map[digest]int
	lists  [][]V
}

type digest [sha256.Size / 2]byte

func digestOf(names ...string) digest {
	var room [256]byte
	sum := sha256.Sum256(kube.AppendTexts(room[:0], names...))
	return digest(sum[:])
}

func (x *listIndex[V]) get(name digest) []V {
	if place, found := x.places[name]; found {
		return x.lists[place]
	}
	return nil
}

// adder gives the function that appends a value to a name's list, unless it is the last there.
func (x *listIndex[V]) adder(value V) func(name digest) {
	if x.places == nil {
		x.places = map[digest]int{}
	}
	// Most names have one value, and share its list.
	alone := len(x.lists)
	x.lists = append(x.lists, []V{value})
	return func(name digest) {
		switch list := x.get(name); {
		case len(list) == 0:
			x.places[name] = alone
		case list[len(list)-1] == value:
		case len(list) == 1:
			x.places[name], x.lists = len(x.lists), append(x.lists, []V{list[0], value})
		default:
			x.lists[x.places[name]] = append(list, value)
		}
	}
}
