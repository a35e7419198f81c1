package facts

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAnIndexHoldsWhatAMapOfListsWould(t *testing.T) {
	// Joined without their lengths, several of these names would be one.
	parts := []string{"", "a", "b", "ab", "a/b", "\x01a"}
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		var got listIndex[int]
		want := map[[2]string][]int{}
		for value := range 8 {
			add := got.adder(value)
			for range random.IntN(20) {
				name := [2]string{parts[random.IntN(len(parts))], parts[random.IntN(len(parts))]}
				add(digestOf(name[:]...))
				want[name] = slices.Compact(append(want[name], value))
			}
		}
		for _, first := range parts {
			for _, second := range parts {
				if list, wanted := got.get(digestOf(first, second)), want[[2]string{first, second}]; !slices.Equal(list, wanted) {
					t.Fatalf("seed %d: %q and %q have %v, want %v", seed, first, second, list, wanted)
				}
			}
		}
	}
}
