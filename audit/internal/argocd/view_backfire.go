package argocd

import (
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/internal/argoversion"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// DryRunsWithoutIgnored reports whether the server-side diff sends the target with the ignored fields taken out.
func (v *View) DryRunsWithoutIgnored() bool {
	return v != nil && v.Mode == ServerSideDiff && len(v.FromGit) > 0 && !argoversion.RulesAfterDryRun.In(v.settings.Version)
}

// Emptied finds a map of Git's that has no key left after these removals. It gives its pointer and one of them.
func (v *View) Emptied(removals []Removal) (string, *Removal) {
	for i, removal := range removals {
		tokens := PointerTokens(removal.Pointer)
		if len(tokens) < 2 {
			continue
		}
		parent := removal.Pointer[:strings.LastIndex(removal.Pointer, "/")]
		var removed []string
		for _, other := range removals {
			if path := PointerTokens(other.Pointer); len(path) == len(tokens) && Within(other.Pointer, parent) {
				removed = append(removed, path[len(path)-1])
			}
		}
		slices.Sort(removed)
		if len(slices.Compact(removed)) == len(kube.Map(v.target.Content, tokens[:len(tokens)-1]...)) {
			return parent, &removals[i]
		}
	}
	return "", nil
}
