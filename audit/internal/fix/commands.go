package fix

import (
	"regexp"
	"strings"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// Sync syncs an Application.
type Sync struct {
	Application string
	Prune       bool
}

func (s Sync) change(Site) Change { return Change{Syncs: &s} }

func (s Sync) snippets(Site) []result.Snippet {
	sync := ArgoCD{Title: "Sync", Verb: "sync", Application: s.Application}
	if s.Prune {
		sync.Flags = []string{"--prune"}
	}
	return sync.snippets(Site{})
}

// ArgoCD is any other "argocd app" command on one Application.
type ArgoCD struct {
	Title, Verb, Application string
	Flags                    []string
}

// HardRefresh makes Argo CD render and compare again.
func HardRefresh(title, application string) ArgoCD {
	return ArgoCD{Title: title, Verb: "get", Application: application, Flags: []string{"--hard-refresh"}}
}

func (a ArgoCD) snippets(Site) []result.Snippet {
	return command(a.Title, append([]string{"argocd", "app", a.Verb, a.Application}, a.Flags...)...)
}

// ShowRender prints our render of an Application, and changes nothing.
type ShowRender struct{ Title, Application string }

func (s ShowRender) snippets(Site) []result.Snippet {
	return command(s.Title, "driftaudit", "render", s.Application)
}

var plainWord = regexp.MustCompile(`^[A-Za-z0-9_@%+=:,./-]+$`)

// command quotes each word for a POSIX shell, as names from a cluster are anyone's text.
func command(title string, words ...string) []result.Snippet {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return []result.Snippet{{Title: title, Language: "sh", Text: strings.Join(quoted, " ")}}
}

// kubectl is a command on one object. Its name follows its kind and a slash, so it is never read as a flag.
func kubectl(title, verb string, key kube.Key, arguments ...string) []result.Snippet {
	kind := strings.ToLower(key.Kind)
	if key.Group != "" {
		kind += "." + key.Group
	}
	words := strings.Fields("kubectl " + verb)
	words = append(words, strings.TrimLeft(kind, "-")+"/"+key.Name)
	if key.Namespace != "" {
		words = append(words, "--namespace="+key.Namespace)
	}
	return command(title, append(words, arguments...)...)
}
