package offer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/yamledit"
	"github.com/driftaudit/driftaudit/audit/result"
)

// maxNamed bounds the Applications that a place names, as hundreds may share a chart.
const maxNamed = 10

// Fleet is what findings learn only once all shards are in: who else reads their files, and where argocd-cm is written.
type Fleet struct {
	readers facts.Readers
	// others caches the readers of a file, its own Application among them.
	others        map[sharedFile][]string
	settings      *facts.ObjectPlaces
	settingsOwner string
	settingsKeys  map[string]string
}

type sharedFile struct{ repoURL, revision, path string }

// Add takes in one shard.
func (f *Fleet) Add(installation *facts.Installation) {
	if f.others == nil {
		f.others, f.settingsKeys = map[sharedFile][]string{}, map[string]string{}
	}
	f.readers = append(f.readers, installation.Readers()...)
	key := SettingsKey(installation.Settings)
	for _, entry := range installation.HomeClaimants(key) {
		if places := entry.Places.Of(key); places != nil {
			f.settings, f.settingsOwner = places, entry.ID()
		}
	}
	for _, rule := range installation.Settings.Rules {
		f.settingsKeys[rule.ID] = rule.SettingKey
	}
}

// Complete gives a finding what only the whole fleet tells. It changes nothing that the finding points to.
func (f *Fleet) Complete(finding *result.Finding) {
	if finding.Application == "" {
		f.aimAtSettings(finding)
		return
	}
	finding.Places, finding.Fix.Snippets = slices.Clone(finding.Places), slices.Clone(finding.Fix.Snippets)
	for i := range finding.Places {
		finding.Places[i] = f.shared(finding.Application, finding.Places[i])
	}
	for i, snippet := range finding.Fix.Snippets {
		if snippet.Place != nil {
			finding.Fix.Snippets[i].Place = new(f.shared(finding.Application, *snippet.Place))
		}
	}
	if at := slices.IndexFunc(finding.Places, func(p result.Place) bool { return p.Shared > 0 }); at >= 0 && finding.Severity != result.Info {
		finding.Fix.Warning = strings.TrimSpace(finding.Fix.Warning + " " + sharingWarning(finding.Places[at]))
	}
}

func (f *Fleet) shared(application result.ApplicationID, place result.Place) result.Place {
	file := sharedFile{place.RepoURL, place.Revision, place.File}
	readers := f.others[file]
	if _, known := slices.BinarySearch(readers, string(application)); !known {
		if readers = slices.Collect(f.readers.Reached(string(application), place)); readers == nil {
			return place
		}
		readers = slices.Compact(slices.Sorted(slices.Values(append(readers, string(application)))))
		f.others[file] = readers
	}
	place.Shared, place.SharedWith = len(readers)-1, nil
	for _, other := range readers[:min(len(readers), maxNamed+1)] {
		if other != string(application) && len(place.SharedWith) < maxNamed {
			place.SharedWith = append(place.SharedWith, result.ApplicationID(other))
		}
	}
	return place
}

func sharingWarning(place result.Place) string {
	others := string(place.SharedWith[0])
	if place.Shared > 1 {
		others += fmt.Sprintf(" and %d more", place.Shared-1)
	}
	return fmt.Sprintf("A change in %s also reaches %s.", place.File, others)
}

func (f *Fleet) aimAtSettings(finding *result.Finding) {
	if f.settings == nil || finding.Rule == nil {
		return
	}
	nearest, _ := f.settings.Nearest(yamledit.Fields("data", f.settingsKeys[finding.Rule.ID]))
	finding.Places, finding.Fix.Snippets = []result.Place{nearest.Place}, slices.Clone(finding.Fix.Snippets)
	for i := range finding.Fix.Snippets {
		finding.Fix.Snippets[i].Place = &nearest.Place
	}
	finding.Fix.Warning = strings.TrimSpace(fmt.Sprintf("%s The Application %s has argocd-cm in Git: make the change in %s.",
		finding.Fix.Warning, f.settingsOwner, nearest.File))
}
