package fix

import (
	"slices"
	"strconv"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
)

// Undo is the patch that sets live back to Git at these differences. keep holds the resource's other differences that
// must survive it.
func Undo(title string, key kube.Key, differences, keep []diff.Difference) Patch {
	var guards, edits, removals []Operation
	guarded, edited, holdKept := map[string]bool{}, map[string]bool{}, nodesAround(keep)
	for _, d := range differences {
		path := widest(d, holdKept)
		guards = append(guards, guardsOf(path, guarded)...)
		edit := undoAt(path)
		repeated := edited[edit.Path] && !strings.HasSuffix(edit.Path, "/-")
		switch edited[edit.Path] = true; {
		case repeated:
		case edit.Op == "remove":
			removals = append(removals, edit)
			// The server would fill the field in again from its deprecated alias.
			if pod := path.Parent(); path.Last().Name == "serviceAccountName" && diff.Equal(kube.Get(pod.Last().Live, "serviceAccount"), path.Last().Live) {
				removals = append(removals, Operation{Op: "remove", Path: pod.LivePointer() + "/serviceAccount"})
				edited[pod.LivePointer()+"/serviceAccount"] = true
			}
		default:
			edits = append(edits, edit)
		}
	}
	// From the back, so that taking out one item does not move the next.
	slices.SortFunc(removals, func(a, b Operation) int { return comparePointers(b.Path, a.Path) })
	return Patch{Title: title, Object: key, Operations: slices.Concat(guards, edits, removals)}
}

// nodesAround gives the live pointers of the differences and of all that holds them.
func nodesAround(differences []diff.Difference) map[string]bool {
	around := map[string]bool{}
	for _, d := range differences {
		for path := d.Path; len(path) > 1 && !around[path.LivePointer()]; path = path.Parent() {
			around[path.LivePointer()] = true
		}
	}
	return around
}

// widest climbs from a one-sided leaf to the whole node that the other side lacks, as half a probe is not valid.
func widest(d diff.Difference, holdKept map[string]bool) diff.Path {
	path := d.Path
	for len(path) > 2 {
		parent := path.Parent()
		sharedByAll := len(parent) == 2 || parent.Last().Name == "annotations"
		mustStay := parent.Last().Git != nil || holdKept[parent.LivePointer()] || sharedByAll
		if parent.Last().Live != nil && mustStay {
			break
		}
		path = parent
	}
	return path
}

func undoAt(path diff.Path) Operation {
	switch last := path.Last(); {
	case last.Git == nil:
		return Operation{Op: "remove", Path: path.LivePointer()}
	case last.Live != nil:
		return Operation{Op: "replace", Path: path.LivePointer(), Value: last.Git}
	case last.IsItem:
		return Operation{Op: "add", Path: path.Parent().LivePointer() + "/-", Value: last.Git}
	default:
		return Operation{Op: "add", Path: path.LivePointer(), Value: last.Git}
	}
}

// guardsOf makes the patch fail, and not hit the wrong item, if a list has changed since the audit. It passes over
// the items that are guarded already, and adds the others to those.
func guardsOf(path diff.Path, guarded map[string]bool) []Operation {
	var guards []Operation
	for depth, step := range path {
		if !step.IsItem || step.Live == nil {
			continue
		}
		pointer := path[:depth+1].LivePointer()
		if guarded[pointer] {
			continue
		}
		guarded[pointer] = true
		if len(step.Keys) == 0 && !mask.Masked(compactJSON(step.Live)) {
			guards = append(guards, Operation{Op: "test", Path: pointer, Value: step.Live})
		} else if len(step.Keys) > 0 && kube.Get(step.Live, step.Keys[0]) != nil {
			guards = append(guards, Operation{Op: "test", Path: pointer + "/" + diff.EscapePointer(step.Keys[0]), Value: kube.Get(step.Live, step.Keys[0])})
		}
	}
	return guards
}

func comparePointers(a, b string) int {
	return slices.CompareFunc(strings.Split(a, "/"), strings.Split(b, "/"), func(a, b string) int {
		first, firstErr := strconv.Atoi(a)
		if second, err := strconv.Atoi(b); firstErr == nil && err == nil {
			return first - second
		}
		return strings.Compare(a, b)
	})
}
