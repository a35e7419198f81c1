package argoversion

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite docs/versions.md")

func page() string {
	var page strings.Builder
	page.WriteString("# Versions of Argo CD\n\n<!-- Generated from internal/argoversion by `make generate`. -->\n\n" +
		"driftaudit renders and judges as the installed version does. It reads the version from the application controller's\n" +
		"image; `--argocd-version` overrides that. Where several releases are named, each is the first on its line.\n")
	fmt.Fprintf(&page, "\nIt knows %s to %s. Any other version is judged as the nearest of those, with a warning in the report and in `doctor`.\n", oldest(), Newest())
	for _, area := range []Area{Setup, Rendering, Comparing, Syncing} {
		fmt.Fprintf(&page, "\n## %s\n\n| From | Behaviour |\n|---|---|\n", area)
		behaviours := slices.DeleteFunc(slices.Clone(all), func(b *Behaviour) bool { return b.Area != area })
		slices.SortStableFunc(behaviours, func(a, b *Behaviour) int { return slices.Compare(a.since[0][:], b.since[0][:]) })
		for _, behaviour := range behaviours {
			fmt.Fprintf(&page, "| %s", behaviour.Releases())
			for _, release := range behaviour.only {
				fmt.Fprintf(&page, ", and in %s alone", release)
			}
			if behaviour.until.Known() {
				fmt.Fprintf(&page, ", and no longer in %s", behaviour.until)
			}
			fmt.Fprintf(&page, " | %s |\n", behaviour.Text)
		}
	}
	page.WriteString("\n## Bundled tools\n\n[Rendering](rendering.md#by-version-of-argo-cd) says which releases stand in for these. Late patch\nreleases of an older line may bundle a newer Kustomize.\n\n| From | Helm | Kustomize |\n|---|---|---|\n")
	for _, bundle := range bundles {
		fmt.Fprintf(&page, "| %s | %s | %s |\n", bundle.since, bundle.Helm, bundle.Kustomize)
	}
	return page.String()
}

func TestVersionsPageIsCurrent(t *testing.T) {
	const file = "../../docs/versions.md"
	if *update {
		if err := os.WriteFile(file, []byte(page()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if stored, err := os.ReadFile(file); err != nil || string(stored) != page() {
		t.Errorf("docs/versions.md is stale: run make generate (%v)", err)
	}
}
