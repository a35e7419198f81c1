package fix

import (
	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// AddSyncOption gives the finding's Application a sync option.
type AddSyncOption struct{ Option string }

func (a AddSyncOption) snippets() []result.Snippet {
	return nested("Add to the Application", []string{a.Option}, "spec", "syncPolicy", "syncOptions")
}

// SetCompareOptions sets the compare-options annotation of the finding's Application.
type SetCompareOptions struct{ Title, Options string }

func (s SetCompareOptions) snippets() []result.Snippet {
	return nested(s.Title, s.Options, "metadata", "annotations", kube.ArgoCDPrefix+"compare-options")
}

// SetDirectory corrects which files the source of the finding's Application reads.
type SetDirectory struct {
	Recurse bool   `json:"recurse"`
	Include string `json:"include"`
}

func (s SetDirectory) snippets() []result.Snippet {
	return nested("In the Application's source", s, "directory")
}

// AddIgnoreRule gives the finding's Application a rule, and the option that makes syncs respect it.
type AddIgnoreRule struct {
	Selector argocd.Selector
	Entries  argocd.Entries
}

func (a AddIgnoreRule) snippets() []result.Snippet {
	return fragment("Or add the narrowest rule to the Application", kube.Content{"spec": kube.Content{
		"ignoreDifferences": []*argocd.Rule{{Selector: a.Selector, Entries: a.Entries}},
		"syncPolicy":        kube.Content{"syncOptions": []string{argocd.RespectOption}},
	}})
}
