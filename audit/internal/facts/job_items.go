package facts

import (
	"fmt"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/triage"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// inForeignList judges one added item of an atomic list, whose manager is whoever wrote the list last. It is true where
// that controller marks its own items, and this one has no such mark.
func (d *Difference) inForeignList() bool {
	addedItem := d.Kind == diff.OnlyLive && d.Path.Last().IsItem && d.inAtomicList()
	if !addedItem || d.Writer == nil || !d.ByController() {
		return false
	}
	// A long list is a controller's data, such as aggregated rules, and to search it for each item would be slow.
	const longest = 32
	list := d.Path.Parent().Last()
	if len(kube.List(list.Live)) > longest {
		return false
	}
	marks := d.Resource.marksOf(d.Writer)
	marked := func(item any) bool {
		text := strings.ToLower(fmt.Sprint(item))
		return slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(text, mark) })
	}
	addedAndMarked := func(item any) bool {
		return marked(item) && !slices.ContainsFunc(kube.List(list.Git), func(inGit any) bool { return diff.Equal(inGit, item) })
	}
	return !marked(d.Live()) && slices.ContainsFunc(kube.List(list.Live), addedAndMarked)
}

// marksOf gives the texts by which a controller's items are known: its product's name, and what it notes in annotations.
func (r *Resource) marksOf(writer *Writer) []string {
	marks := slices.Clone(triage.OwnItemMarks(writer.Name))
	if words := tellingWords(writer.Name, "./_-"); len(words) > 0 && writer.Class != triage.Kubernetes {
		marks = append(marks, words[0])
	}
	for _, key := range r.keysOf(writer) {
		marks = append(marks, tellingWords(makerOf(domainOf(key)), ".")...)
		if noted := kube.String(r.Content, "metadata", "annotations", key); len(noted) >= 8 {
			marks = append(marks, strings.ToLower(noted))
		}
	}
	if writer.Lists("imagePullSecrets") {
		marks = append(marks, "-dockercfg-")
	}
	return marks
}
