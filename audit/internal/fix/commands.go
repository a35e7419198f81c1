// Package fix writes the things to paste: commands, lines for Git, and ignore rules.
package fix

import (
	"regexp"
	"strings"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

var plainWord = regexp.MustCompile(`^[A-Za-z0-9_@%+=:,./-]+$`)

// Command quotes each word for a POSIX shell, as names from a cluster are anyone's text.
func Command(title string, words ...string) result.Snippet {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return result.Snippet{Title: title, Language: "sh", Text: strings.Join(quoted, " ")}
}

// Kubectl is a command on one object. Its name follows its kind and a slash, so it is never read as a flag.
func Kubectl(title, verb string, key kube.Key, arguments ...string) result.Snippet {
	kind := strings.ToLower(key.Kind)
	if key.Group != "" {
		kind += "." + key.Group
	}
	words := strings.Fields("kubectl " + verb)
	words = append(words, strings.TrimLeft(kind, "-")+"/"+key.Name)
	if key.Namespace != "" {
		words = append(words, "--namespace="+key.Namespace)
	}
	return Command(title, append(words, arguments...)...)
}

// ArgoCD is an "argocd app" command on one Application.
func ArgoCD(title, verb, application string, arguments ...string) result.Snippet {
	return Command(title, append([]string{"argocd", "app", verb, application}, arguments...)...)
}
