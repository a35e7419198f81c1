package worker

import (
	"path"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/gitsource/internal/job"
)

// known holds the answers for one Job that need no question.
type known map[job.Query]job.Answer

func (k known) learn(offers map[job.Query]job.Answer) {
	for query, answer := range offers {
		k[query] = answer
		k[job.Query{Op: job.OpStat, Root: query.Root, Path: query.Path}] = job.Answer{Kind: answer.Kind, Real: answer.Real}
	}
}

// answer gives nothing twice that the renderer may change.
func (k known) answer(query job.Query) (job.Answer, bool) {
	answer, isKnown := k[query]
	if !isKnown {
		return job.Answer{}, k.isAbsent(query)
	}
	if query.Op == job.OpRead {
		delete(k, query)
	}
	answer.Entries = slices.Clone(answer.Entries)
	return answer, true
}

// isAbsent is true for a path whose folder is known to have no such name.
func (k known) isAbsent(query job.Query) bool {
	name := path.Base(query.Path)
	if !query.Op.IsAboutPath() || slices.Contains([]string{".", "..", "/"}, name) {
		return false
	}
	folder, listed := k[job.Query{Op: job.OpList, Root: query.Root, Path: path.Dir(query.Path)}]
	_, has := slices.BinarySearchFunc(folder.Entries, name, func(entry job.Entry, name string) int { return strings.Compare(entry.Name, name) })
	return listed && !has
}
