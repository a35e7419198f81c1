// Package fix says what to do about a finding, as data: edits to a live object, to a manifest in Git, to an Application
// or to argocd-cm, and steps to take in Argo CD. Snippets and patches are ways to print them.
package fix

import (
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// Fix is what to do about one finding.
type Fix struct {
	Text string
	// Warning says where the obvious fix does harm.
	Warning string
	// Edits are alternatives, the best first.
	Edits []Edit
}

// Edit is one thing to do.
type Edit interface {
	// snippets is empty where the edit cannot be printed: it is too long, or would spell out a masked value.
	snippets(Site) []result.Snippet
}

// Trial is what came of applying an edit to the inputs and judging again.
type Trial struct {
	// Passed says that the finding ended, and nothing worse appeared.
	Passed bool
	// Failure says why the edit is not to be offered. With neither, it could not be tried.
	Failure string
	// Others counts the other Applications that the edit reaches, and that were judged too.
	Others int
	// AlsoSyncs names the other live values that Argo CD then sets to Git's.
	AlsoSyncs []string
}

// Print writes the fix for a report where nothing is known of its surroundings, and so nothing is tried.
func (f Fix) Print() result.Fix { return f.Offer(Site{}, func(Change) Trial { return Trial{} }) }

// PrintFor is Print for a fix to one live object, which no Application has.
func (f Fix) PrintFor(live *kube.Object) result.Fix {
	return f.Offer(Site{Objects: loneObject{live}}, func(Change) Trial { return Trial{} })
}

// Offer writes the fix for a report, with the edits that do not fail their trial.
func (f Fix) Offer(site Site, try func(Change) Trial) result.Fix {
	offered, warnings := result.Fix{Text: f.Text}, []string{f.Warning}
	var refusals []string
	for _, edit := range f.Edits {
		snippets := edit.snippets(site)
		if len(snippets) == 0 {
			continue
		}
		change := ChangeOf(edit, site)
		trial := try(change)
		if trial.Failure != "" {
			refusals = append(refusals, "“"+asFirst(snippets[0].Title)+"” is not offered: "+trial.Failure+".")
			continue
		}
		if len(offered.Snippets) == 0 {
			snippets[0].Title = asFirst(snippets[0].Title)
		}
		for i := range snippets {
			snippets[i].Tried, snippets[i].TriedOnOthers = trial.Passed, trial.Others
		}
		if len(trial.AlsoSyncs) > 0 {
			snippets[0].Note = sentences(snippets[0].Note, "The sync also makes these as Git has them: "+listed(trial.AlsoSyncs)+".")
		}
		if len(change.Application) > 0 {
			warnings = append(warnings, site.ownerWarning())
		}
		offered.Snippets, warnings = append(offered.Snippets, snippets...), append(warnings, change.Warning)
	}
	offered.Text, offered.Warning = sentences(append([]string{f.Text}, refusals...)...), sentences(warnings...)
	return offered
}

// asFirst takes the "Or" off the title of an alternative.
func asFirst(title string) string {
	for _, or := range []string{"Or, ", "Or "} {
		if rest, found := strings.CutPrefix(title, or); found && rest != "" {
			return strings.ToUpper(rest[:1]) + rest[1:]
		}
	}
	return title
}

// sentences joins those that are not empty, each once.
func sentences(all ...string) string {
	var kept []string
	for _, sentence := range all {
		if sentence != "" && !slices.Contains(kept, sentence) {
			kept = append(kept, sentence)
		}
	}
	return strings.Join(kept, " ")
}

// Steps is one edit in several parts, to be made in order.
type Steps []Edit

func (s Steps) snippets(site Site) []result.Snippet {
	var all []result.Snippet
	for i, step := range s {
		snippets := step.snippets(site)
		switch {
		case len(snippets) == 0:
			return nil
		case i == 0:
			all = snippets
		case all[len(all)-1].Language == "sh" && snippets[0].Language == "sh":
			all[len(all)-1].Text += " &&\n" + snippets[0].Text
		default:
			snippets[0].Title, snippets[0].Continues = "Then "+strings.ToLower(snippets[0].Title[:1])+snippets[0].Title[1:], true
			all = append(all, snippets...)
		}
	}
	return all
}
