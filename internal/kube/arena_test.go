package kube

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"
)

func TestAnArenaChangesNoObject(t *testing.T) {
	var (
		arena      Arena
		made, kept []*Object
	)
	// These fill several blocks, and some are too large for one.
	for i := range 3 * objectsInBlock {
		var data strings.Builder
		for j := range i {
			fmt.Fprintf(&data, "%x", sha256.Sum256(fmt.Append(nil, i, j)))
		}
		object, err := NewObject(Content{"apiVersion": "apps/v1", "kind": "Thing", "data": data.String(), "metadata": Content{
			"name": fmt.Sprint("thing-", i), "uid": fmt.Sprint(i), "labels": Content{"n": fmt.Sprint(i)},
		}})
		if err != nil {
			t.Fatal(err)
		}
		made, kept = append(made, object), append(kept, arena.Keep(object))
	}
	for i := range made {
		if *kept[i] != *made[i] {
			t.Fatalf("%v became %v", made[i].Key(), kept[i].Key())
		}
	}
}
