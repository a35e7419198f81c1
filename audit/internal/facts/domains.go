package facts

import (
	"regexp"
	"slices"
	"strings"
)

// stageLabel is a part of a domain that only says how mature a key is.
var stageLabel = regexp.MustCompile(`(^|\.)(alpha|beta|v\d+\w*)\.`)

// domainOf gives the part of a key or a manager's name before its slash, or "".
func domainOf(key string) string {
	domain, _, has := strings.Cut(strings.ToLower(key), "/")
	if !has {
		return ""
	}
	return stageLabel.ReplaceAllString(domain, "$1")
}

// makerOf gives a domain's last two labels.
func makerOf(domain string) string {
	labels := strings.Split(domain, ".")
	return strings.Join(labels[max(len(labels)-2, 0):], ".")
}

// isCommon is true for the domains in which people, and programs of all kinds, set keys.
func isCommon(domain string) bool {
	return domain == "argocd.argoproj.io" || slices.Contains([]string{"", "kubernetes.io", "k8s.io", "helm.sh", "prometheus.io"}, makerOf(domain))
}

// shareDomain is true where one is the other or lies below it. Two below a company's domain may have nothing in common.
func shareDomain(a, b string) bool {
	related := a == b || strings.HasSuffix(a, "."+b) || strings.HasSuffix(b, "."+a)
	return related && !isCommon(a) && !isCommon(b)
}

func sameMaker(a, b string) bool { return makerOf(a) == makerOf(b) && !isCommon(a) && !isCommon(b) }

var vagueWords = []string{
	"kubernetes", "kube", "controller", "manager", "operator", "provider", "unknown", "agent", "server", "service", "client",
	"ingress", "apps", "config", "cloud", "cluster", "secret", "secrets", "argocd", "argoproj", "helm", "managed", "example",
}

// tellingWords gives the labels of a domain, or the words of a name, that could name a product.
func tellingWords(text, separators string) []string {
	words := strings.FieldsFunc(strings.ToLower(text), func(c rune) bool { return strings.ContainsRune(separators, c) })
	return slices.DeleteFunc(words, func(word string) bool { return len(word) < 4 || slices.Contains(vagueWords, word) })
}

// namedAfter reports whether a manager's name holds a telling label of a domain, as Reloader does of reloader.stakater.com.
func namedAfter(manager, domain string) bool {
	return slices.ContainsFunc(tellingWords(domain, "."), func(word string) bool { return strings.Contains(strings.ToLower(manager), word) })
}
