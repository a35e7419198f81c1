package upgrade

import (
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/gitsource/spec"
	"github.com/driftaudit/driftaudit/internal/argoversion"
)

// shippedExclusions are the kinds in the shipped argocd-cm that people also keep in Git.
var shippedExclusions = []string{"Endpoints", "EndpointSlice.discovery.k8s.io", "CertificateRequest.cert-manager.io", "CertificateSigningRequest.certificates.k8s.io"}

// addCaveats says what the forecast does not rest on. untried is why the new release's render could not be had.
func (f *forecast) addCaveats(untried string) {
	caveat := func(format string, arguments ...any) {
		f.Caveats = append(f.Caveats, fmt.Sprintf(format, arguments...))
	}
	if untried != "" {
		caveat("It is taken to render as it does today: %s.", untried)
	}
	if gaps := f.after.Gaps; len(gaps) > 0 {
		caveat("Not all of it was compared: %s.", gaps[0].Reason)
	}
	if f.today.Frozen != "" && !f.today.SkipsReconcile() && !f.today.Cluster.SkipReconcile {
		caveat("Today's verdict is old, and the restart may change it: %s.", f.today.Frozen)
	}
	ownExclusions := f.after.Settings.Data["resource.exclusions"] != ""
	for _, r := range f.after.Resources {
		if f.staysUnexplained(r) && f.modeChanges(r.Key) {
			caveat("We cannot say why %s is OutOfSync today, so the new diff mode may clear it.", r.Key)
		}
		shipped := r.Role == facts.Compared && slices.Contains(shippedExclusions, r.Key.GroupKind().String())
		if shipped && !ownExclusions && f.changes(argoversion.ShippedExclusions) {
			caveat("If the upgrade brings the shipped argocd-cm, Argo CD will neither compare nor apply %s.", r.Key)
		}
	}
	if f.changes(argoversion.NoRepositoriesInConfigMap) && slices.ContainsFunc(f.today.SpecSources(), listedIn(f.today.Settings)) {
		caveat("Its repository is listed in argocd-cm, which is no longer read. If it needs those credentials, move them to a Secret first.")
	}
}

func listedIn(settings *argocd.Settings) func(spec.Source) bool {
	var prefixes []string
	for _, key := range []string{"repositories", "repository.credentials"} {
		var entries []struct {
			URL string `json:"url"`
		}
		// A list that does not load gives no credentials today either.
		_ = yaml.Unmarshal([]byte(settings.Data[key]), &entries)
		for _, entry := range entries {
			prefixes = append(prefixes, strings.ToLower(strings.TrimSuffix(entry.URL, ".git")))
		}
	}
	return func(source spec.Source) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool {
			return prefix != "" && strings.HasPrefix(strings.ToLower(source.RepoURL), prefix)
		})
	}
}
