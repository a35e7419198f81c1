package fix

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
)

// maxPaste is the size beyond which a snippet is no help.
const maxPaste = 8 << 10

type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value,omitempty"`
}

// Undo is the kubectl patch that sets live back to Git at these differences. keep holds the resource's other
// differences that must survive it. It gives nothing where it would have to spell out a masked value.
func Undo(title string, key kube.Key, differences, keep []diff.Difference) []result.Snippet {
	var guards, edits, removals []operation
	for _, d := range differences {
		path := widest(d, keep)
		for _, guard := range guardsOf(path) {
			if !slices.ContainsFunc(guards, func(other operation) bool { return other.Path == guard.Path }) {
				guards = append(guards, guard)
			}
		}
		edit := undoAt(path)
		switch {
		case slices.ContainsFunc(slices.Concat(edits, removals), func(other operation) bool { return other.Path == edit.Path && !strings.HasSuffix(edit.Path, "/-") }):
		case edit.Op == "remove":
			removals = append(removals, edit)
			// The server would fill the field in again from its deprecated alias.
			if pod := path.Parent(); path.Last().Name == "serviceAccountName" && diff.Equal(kube.Get(pod.Last().Live, "serviceAccount"), path.Last().Live) {
				removals = append(removals, operation{Op: "remove", Path: pod.LivePointer() + "/serviceAccount"})
			}
		default:
			edits = append(edits, edit)
		}
	}
	// From the back, so that taking out one item does not move the next.
	slices.SortFunc(removals, func(a, b operation) int { return comparePointers(b.Path, a.Path) })
	patch := compactJSON(slices.Concat(guards, edits, removals))
	if mask.Masked(patch) || len(patch) > maxPaste {
		return nil
	}
	return []result.Snippet{Kubectl(title, "patch", key, "--type=json", "--patch", patch)}
}

// widest climbs from a one-sided leaf to the whole node that the other side lacks, as half a probe is not valid.
func widest(d diff.Difference, keep []diff.Difference) diff.Path {
	path := d.Path
	for len(path) > 2 {
		parent := path.Parent()
		holdsKept := slices.ContainsFunc(keep, func(other diff.Difference) bool {
			return strings.HasPrefix(other.Path.LivePointer()+"/", parent.LivePointer()+"/")
		})
		if parent.Last().Live != nil && (parent.Last().Git != nil || holdsKept || len(parent) == 2 || parent.Last().Name == "annotations") {
			break
		}
		path = parent
	}
	return path
}

func undoAt(path diff.Path) operation {
	switch last := path.Last(); {
	case last.Git == nil:
		return operation{Op: "remove", Path: path.LivePointer()}
	case last.Live != nil:
		return operation{Op: "replace", Path: path.LivePointer(), Value: last.Git}
	case last.IsItem:
		return operation{Op: "add", Path: path.Parent().LivePointer() + "/-", Value: last.Git}
	default:
		return operation{Op: "add", Path: path.LivePointer(), Value: last.Git}
	}
}

// guardsOf makes the patch fail, and not hit the wrong item, if a list has changed since the audit.
func guardsOf(path diff.Path) []operation {
	var guards []operation
	for depth, step := range path {
		if !step.IsItem || step.Live == nil {
			continue
		}
		pointer := path[:depth+1].LivePointer()
		if len(step.Keys) == 0 && !mask.Masked(compactJSON(step.Live)) {
			guards = append(guards, operation{Op: "test", Path: pointer, Value: step.Live})
		} else if len(step.Keys) > 0 && kube.Get(step.Live, step.Keys[0]) != nil {
			guards = append(guards, operation{Op: "test", Path: pointer + "/" + diff.EscapePointer(step.Keys[0]), Value: kube.Get(step.Live, step.Keys[0])})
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

func compactJSON(value any) string {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	// The value came from JSON, so it encodes.
	_ = encoder.Encode(value)
	return strings.TrimSpace(encoded.String())
}

// Brief writes a value for a sentence.
func Brief(value any) string {
	text := compactJSON(value)
	if mask.Masked(text) {
		return "a masked value"
	}
	if runes := []rune(text); len(runes) > 80 {
		return string(runes[:79]) + "…"
	}
	return text
}
