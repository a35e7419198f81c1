package facts

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/result"
)

// Readers holds the Applications that read each file, shard by shard.
type Readers []listIndex[reader]

type reader struct{ application, branch, revision string }

var notOfRepository = regexp.MustCompile(`^(\w+://)?([^@/]*@)?|(\.git)?/*$`)

// RepositoryID is the same for each way of writing one repository's address.
func RepositoryID(url string) string {
	return strings.Replace(notOfRepository.ReplaceAllString(strings.ToLower(url), ""), ":", "/", 1)
}

func readersOf(entries []*Entry) Readers {
	var shard listIndex[reader]
	for _, entry := range entries {
		if entry.Render == nil {
			continue
		}
		for _, files := range entry.Render.Files {
			repository, branch := RepositoryID(files.RepoURL), strings.TrimPrefix(strings.TrimPrefix(files.TargetRevision, "refs/heads/"), "HEAD")
			reads := shard.adder(reader{entry.ID(), branch, files.Revision})
			for _, path := range files.Paths {
				reads(digestOf(repository, path))
			}
		}
	}
	return Readers{shard}
}

// Reached yields the other Applications that a commit to an Application's file would reach, some more than once.
func (r Readers) Reached(application string, place result.Place) iter.Seq[string] {
	return func(yield func(string) bool) {
		file := digestOf(RepositoryID(place.RepoURL), place.File)
		var readers []reader
		for _, shard := range r {
			readers = append(readers, shard.get(file)...)
		}
		own := slices.IndexFunc(readers, func(candidate reader) bool { return candidate.application == application })
		for _, other := range readers {
			// The default branch goes by two names.
			reached := own >= 0 && (other.branch == readers[own].branch || other.revision == readers[own].revision)
			if reached && other.application != application && !yield(other.application) {
				return
			}
		}
	}
}
