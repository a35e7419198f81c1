package trace

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/yamledit"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// Rewritten is one file with another content.
type Rewritten struct {
	From          facts.Files
	Path          string
	Before, After []byte
}

// placed is an operation on a document.
type placed struct {
	*document
	op yamledit.Op
}

// Rewrites yields the ways in which the sources might be made to render an object with some changes, the best first.
// Only a render tells whether one does. With keepToOwn, the Application's own files come before a base.
func (t *Tracer) Rewrites(key kube.Key, ops []yamledit.Op, keepToOwn bool) iter.Seq2[[]Rewritten, error] {
	return func(yield func([]Rewritten, error) bool) {
		o := t.objectOf(key)
		if o == nil {
			yield(nil, errors.New("the file that it comes from is unknown"))
			return
		}
		atSource, err := t.atSource(o, ops)
		ways := [][]placed{atSource}
		inTemplate := slices.ContainsFunc(atSource, func(p placed) bool { return p.kind == result.InTemplate })
		inBase := slices.ContainsFunc(atSource, func(p placed) bool { return o.overlay != nil && !isBeside(p.file, o.overlay.file) })
		switch {
		case o.overlay != nil && inBase && keepToOwn:
			ways = [][]placed{o.asPatch(ops)}
		case o.overlay != nil:
			ways = append(ways, o.asPatch(ops))
		case o.place.Kind == result.InTemplate && (inTemplate || err != nil):
			ways = slices.Concat(t.byValuesOfTheirName(o, ops), ways)
		}
		if err != nil && !yield(nil, err) {
			return
		}
		for _, way := range ways {
			if way != nil && !yield(rewrite(way)) {
				return
			}
		}
	}
}

func isBeside(f, kustomization *file) bool {
	return f.from.RepoURL == kustomization.from.RepoURL && strings.HasPrefix(f.path, strings.TrimPrefix(path.Dir(kustomization.path)+"/", "./"))
}

// atSource puts each operation where the node that it changes, or adds to, is written.
func (t *Tracer) atSource(o *object, ops []yamledit.Op) ([]placed, error) {
	var all []placed
	for _, op := range ops {
		existing := op.Path
		if op.Verb == yamledit.Insert {
			existing = existing[:len(existing)-1]
		}
		_, depth := yamledit.Reach(o.content, existing)
		found := t.find(o, op.Path[:depth])
		switch {
		case found == nil:
			return nil, fmt.Errorf("it comes from %s, which cannot be edited, and no values key was found for it", o.place.File)
		case found.file == t.overrides:
			return nil, fmt.Errorf("the Application's own %s sets it", found.override())
		case !found.verbatim:
			return nil, fmt.Errorf("it is made from %s in %s, and not written as it is rendered", found.path, found.file.path)
		}
		op.Path = found.path.Then(op.Path[depth:]...)
		all = append(all, placed{found.document, op})
	}
	return all, nil
}

// asPatch adds an inline patch to the Application's own kustomization.
func (o *object) asPatch(ops []yamledit.Op) []placed {
	patch, err := yamledit.Fragment(o.content, ops)
	if err != nil {
		return nil
	}
	key := o.manifest.Object.Key()
	if o.own != nil {
		key = o.own.key
	}
	patch["apiVersion"], patch["kind"] = o.content["apiVersion"], key.Kind
	kube.Set(patch, key.Name, "metadata", "name")
	if key.Namespace != "" {
		kube.Set(patch, key.Namespace, "metadata", "namespace")
	}
	entry := kube.Content{"patch": strings.TrimSuffix(yamledit.Encode(patch), "\n")}
	return []placed{{o.overlay, yamledit.Append(yamledit.Fields("patches"), entry)}}
}

// byValuesOfTheirName tries the keys that a chart leaves empty for its users, such as podAnnotations or extraEnv.
func (t *Tracer) byValuesOfTheirName(o *object, ops []yamledit.Op) [][]placed {
	values := slices.DeleteFunc(t.settings(o), func(d *document) bool { return d.kind != result.InValues })
	guesses, most := make([][]placed, len(ops)), 0
	for i, op := range ops {
		if guesses[i] = guessesFor(op, values); len(guesses[i]) == 0 {
			return nil
		}
		most = max(most, len(guesses[i]))
	}
	ways := make([][]placed, min(most, maxSuspects))
	for turn := range ways {
		for _, options := range guesses {
			ways[turn] = append(ways[turn], options[min(turn, len(options)-1)])
		}
	}
	return ways
}

// guessesFor writes into the strongest values file, which is the one most likely to be the Application's alone.
func guessesFor(op yamledit.Op, values []*document) []placed {
	var guesses []placed
	for depth, step := range slices.Backward(op.Path) {
		for _, d := range values {
			for at, node := range d.Nodes() {
				name, isEmpty := strings.ToLower(at[len(at)-1].Name), node == nil || diff.IsZero(node)
				if !step.IsItem && isEmpty && strings.HasSuffix(name, strings.ToLower(step.Name)) {
					guesses = append(guesses, placed{values[0], yamledit.Op{Verb: op.Verb, Path: at.Then(op.Path[depth+1:]...), Value: op.Value}})
				}
			}
		}
	}
	return guesses
}

func rewrite(way []placed) ([]Rewritten, error) {
	var files []Rewritten
	for _, p := range way {
		at := slices.IndexFunc(files, func(f Rewritten) bool { return f.Path == p.file.path && f.From.RepoURL == p.file.from.RepoURL })
		if at < 0 {
			at, files = len(files), append(files, Rewritten{From: p.file.from, Path: p.file.path, Before: p.file.text, After: p.file.text})
		}
		document, err := yamledit.Open(files[at].After, p.Address)
		if err == nil {
			files[at].After, err = document.Edit(p.op)
		}
		if err != nil {
			return nil, fmt.Errorf("in %s, %w", p.file.path, err)
		}
	}
	files = slices.DeleteFunc(files, func(f Rewritten) bool { return bytes.Equal(f.Before, f.After) })
	switch {
	case len(files) == 0:
		return nil, errors.New("its file already says so")
	case slices.ContainsFunc(files, func(f Rewritten) bool { return f.From.RepoURL != files[0].From.RepoURL }):
		return nil, errors.New("its fields come from several repositories")
	}
	return files, nil
}
