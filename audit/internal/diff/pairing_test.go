package diff

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// listShape makes item i as it is written and as the server stores it, and puts a list in its object.
type listShape struct {
	schema          *Schema
	path            []string
	written, stored func(i int) any
}

func listShapes() map[string]listShape {
	policy := BuiltInSchema(schema.GroupVersionKind{Group: "networking.k8s.io", Version: "v1", Kind: "NetworkPolicy"})
	cidr := func(i int) any { return fmt.Sprintf("10.%d.%d.0/24", i/250, i%250) }
	peer := func(i int) any {
		return kube.Content{"from": []any{kube.Content{"ipBlock": kube.Content{"cidr": cidr(i)}}}}
	}
	// No one value tells such an item from the others.
	bits := func(i int, wait string) any {
		item := kube.Content{"wait": wait}
		for bit := range 13 {
			item[fmt.Sprint("bit", bit)] = []string{"off", "on"}[i>>bit&1]
		}
		return item
	}
	return map[string]listShape{
		"scalars": {nil, []string{"spec", "ranges"}, cidr, cidr},
		"maps":    {policy, []string{"spec", "ingress"}, peer, peer},
		"defaulted": {
			policy, []string{"spec", "ingress"},
			func(i int) any { return kube.Content{"ports": []any{kube.Content{"port": int64(i + 1)}}} },
			func(i int) any {
				return kube.Content{"ports": []any{kube.Content{"port": int64(i + 1), "protocol": "TCP"}}}
			},
		},
		"respelled": {
			nil, []string{"spec", "volumes"},
			func(i int) any { return kube.Content{"size": fmt.Sprint(1024*(i+1), "Mi"), "note": ""} },
			func(i int) any { return kube.Content{"size": fmt.Sprint(i+1, "Gi")} },
		},
		"alike": {nil, []string{"spec", "flags"}, func(i int) any { return bits(i, "60s") }, func(i int) any { return bits(i, "1m0s") }},
	}
}

func (s listShape) object(item func(int) any, numbers []int) kube.Content {
	var items []any
	for _, number := range numbers {
		items = append(items, item(number))
	}
	object := kube.Content{}
	kube.Set(object, items, s.path...)
	return object
}

func numbers(from, to, step int) []int {
	var all []int
	for number := from; number < to; number += step {
		all = append(all, number)
	}
	return all
}

func TestLongListsWithoutKeys(t *testing.T) {
	const size = 3000
	all := numbers(0, size, 1)
	shuffled := slices.Clone(all)
	rand.New(rand.NewPCG(1, 0)).Shuffle(size, func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	for name, shape := range listShapes() {
		for change, test := range map[string]struct {
			live []int
			// want counts the items with a real change, by its kind.
			want map[Kind]int
		}{
			"reordered": {shuffled, map[Kind]int{}},
			"thinned":   {numbers(1, size, 2), map[Kind]int{OnlyGit: size / 2}},
			"grown":     {slices.Concat(numbers(size, size+10, 1), all), map[Kind]int{OnlyLive: 10}},
			"replaced":  {numbers(size, 2*size, 1), map[Kind]int{Changed: size}},
		} {
			git, applied := shape.object(shape.written, all), shape.object(shape.written, all)
			got, counted := map[Kind]int{}, map[string]bool{}
			for _, d := range Compare(git, shape.object(shape.stored, test.live), shape.schema) {
				if d.Nature != RealChange {
					continue
				}
				if !d.GitAgreesWith(applied) || d.LiveAgreesWith(applied) {
					t.Fatalf("%s, %s: what was applied has %v at %s", name, change, d.ValueIn(applied), d.describe())
				}
				if item := d.Path[:4].String(); !counted[item] {
					counted[item] = true
					got[d.Kind]++
				}
			}
			if !maps.Equal(got, test.want) {
				t.Errorf("%s, %s: %v items differ, want %v", name, change, got, test.want)
			}
		}
	}
}

func TestTheIndexOfLeavesLosesNoMatch(t *testing.T) {
	values := []any{
		nil, "", false, true, "true", int64(0), int64(1), 1.0, "1", "1000m", 0.5, "500m", "1m", "60s", "0.001", "1Gi", "1024Mi",
		int64(1 << 30), 1e6, int64(1e6), "1M", "9Ei", "a", []any{}, []any{"a", "1m"}, []any{"60s", "a"}, kube.Content{},
	}
	at := Path{{}, {Name: "resources"}, {IsItem: true}}
	for _, written := range values {
		for _, stored := range values {
			git, live := kube.Content{"size": written}, kube.Content{"size": stored}
			found := len(slices.Collect(indexLeaves([]any{live}, []bool{false}).holdersOf(git))) > 0
			if same(at, git, live, false) && !found {
				t.Errorf("%#v reads back as %#v, and is not found", written, stored)
			}
		}
	}
}
