package fix

import (
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/yamledit"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// RulesPath is where an Application has its ignore rules.
var RulesPath = yamledit.Fields("spec", "ignoreDifferences")

var syncOptionsPath = yamledit.Fields("spec", "syncPolicy", "syncOptions")

// AddSyncOption gives the finding's Application a sync option.
type AddSyncOption struct{ Option string }

func (a AddSyncOption) change(site Site) Change {
	change := Change{BeyondModel: a.Option != argocd.RespectOption}
	if !slices.Contains(kube.Strings(yamledit.Get(site.definition(), syncOptionsPath)), a.Option) {
		change.Application = []yamledit.Op{yamledit.Append(syncOptionsPath, a.Option)}
	}
	return change
}

func (a AddSyncOption) snippets(site Site) []result.Snippet {
	return site.inApplication("Add to the Application", a.change(site))
}

// SetCompareOptions adds to the compare-options annotation of the finding's Application.
type SetCompareOptions struct{ Title, Options string }

func (s SetCompareOptions) change(site Site) Change {
	return Change{Application: []yamledit.Op{annotation(site.definition(), kube.ArgoCDPrefix+"compare-options", s.Options)}, BeyondModel: true}
}

func (s SetCompareOptions) snippets(site Site) []result.Snippet {
	return site.inApplication(s.Title, s.change(site))
}

// annotation sets one. To a list of options it adds, as an option that is there may be all that keeps an object from harm.
func annotation(manifest kube.Content, name, value string) yamledit.Op {
	path := yamledit.Fields("metadata", "annotations", name)
	if !strings.HasSuffix(name, "-options") {
		return yamledit.Op{Path: path, Value: value}
	}
	var options []string
	for option := range strings.SplitSeq(kube.String(yamledit.Get(manifest, path)), ",") {
		option = strings.TrimSpace(option)
		setting, _, _ := strings.Cut(option, "=")
		if replaced := strings.Contains(","+value+",", ","+option+",") || strings.Contains(","+value, ","+setting+"="); option != "" && !replaced {
			options = append(options, option)
		}
	}
	return yamledit.Op{Path: path, Value: strings.Join(append(options, value), ",")}
}

// SetDirectory corrects which files the source of the finding's Application reads.
type SetDirectory struct {
	Recurse bool
	Include string
}

func (s SetDirectory) change(site Site) Change {
	source := yamledit.Fields("spec", "source")
	if sources := kube.List(site.definition(), "spec", "sources"); len(sources) > 0 {
		includes := func(source any) bool { return kube.String(source, "directory", "include") != "" }
		first := slices.IndexFunc(sources, includes)
		if first < 0 || slices.ContainsFunc(sources[first+1:], includes) {
			return Change{}
		}
		source = yamledit.Fields("spec", "sources").Then(yamledit.Item(first))
	}
	return Change{BeyondModel: true, Application: yamledit.Under(source, []yamledit.Op{
		{Path: yamledit.Fields("directory", "include"), Value: s.Include}, {Path: yamledit.Fields("directory", "recurse"), Value: s.Recurse},
	})}
}

func (s SetDirectory) snippets(site Site) []result.Snippet {
	const title = "In the Application's source"
	if change := s.change(site); change.Application != nil {
		return site.inApplication(title, change)
	}
	return fragment(title, kube.Content{"directory": kube.Content{"include": s.Include, "recurse": s.Recurse}})
}

// AddIgnoreRule gives the finding's Application a rule, and the option that makes syncs respect it.
type AddIgnoreRule struct {
	Selector argocd.Selector
	Entries  argocd.Entries
}

func (a AddIgnoreRule) change(site Site) Change {
	rule := yamledit.Append(RulesPath, asContent(argocd.Rule{Selector: a.Selector, Entries: a.Entries}))
	return Change{Ignores: true, Application: append([]yamledit.Op{rule}, AddSyncOption{argocd.RespectOption}.change(site).Application...)}
}

func (a AddIgnoreRule) snippets(site Site) []result.Snippet {
	return site.inApplication("Or add the narrowest rule", a.change(site))
}

// inApplication prints a change to the Application as one to whatever defines it.
func (s Site) inApplication(title string, change Change) []result.Snippet {
	content, err := yamledit.Fragment(s.definition(), change.Application)
	if err != nil || len(content) == 0 {
		return nil
	}
	key, version := kube.KeyOf(s.Application)
	if s.isGenerated() {
		key.Kind, key.Namespace, key.Name = string(s.Owner.Kind), s.Owner.Namespace, s.Owner.Name
		content = kube.Content{"spec": kube.Content{"template": content}}
	}
	snippets := fragment(title, identified(content, key, version))
	if len(snippets) > 0 && s.Owner != nil {
		snippets[0].Place = s.Owner.Place
	}
	if len(snippets) > 0 && s.isGenerated() {
		snippets[0].Note = "It reaches every Application of the set."
		if s.Template == nil {
			snippets[0].Note += " The set could not be read, so its lists are shown as this Application has them: keep the template's parameters."
		}
	}
	return snippets
}
