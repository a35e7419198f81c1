package kustomize

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/driftaudit/driftaudit/gitsource/internal/job"
)

// remoteBase is a folder in another repository.
type remoteBase struct {
	root job.Root
	path string
}

var (
	// gitHost matches what comes before a repository's path in each form that Kustomize takes for a Git URL.
	gitHost = regexp.MustCompile(`^(?i:file://|(?:ssh|https?)://[^/]*/?|[a-z][a-z0-9-]*@[^/:]*[/:]|github\.com[/:])`)
	// gitPaths find where a repository's path ends, in Kustomize's order.
	gitPaths = []*regexp.Regexp{
		regexp.MustCompile(`^(.*?_git/[^/]*)(.*)$`),
		regexp.MustCompile(`^(.*?)//(.*)$`),
		regexp.MustCompile(`^(.*?\.git)(.*)$`),
		regexp.MustCompile(`^([^/]+/[^/]+)(.*)$`),
		regexp.MustCompile(`^(.*)()$`),
	}
	forcedGit = regexp.MustCompile(`^(?i:git::)`)
)

func parseRemoteBase(entry string) (remoteBase, bool) {
	address, rawQuery, _ := strings.Cut(forcedGit.ReplaceAllString(entry, ""), "?")
	host := gitHost.FindString(address)
	if host == "" {
		return remoteBase{}, false
	}
	repository, folder := address[len(host):], ""
	for _, pattern := range gitPaths {
		if match := pattern.FindStringSubmatch(repository); match != nil {
			repository, folder = match[1], match[2]
			break
		}
	}
	switch strings.ToLower(host) {
	case "github.com/", "github.com:":
		host = "https://github.com/"
	case "ssh://git@github.com/", "git@github.com/":
		host = "git@github.com:"
	}
	query, _ := url.ParseQuery(rawQuery)
	root := job.Root{URL: host + repository, Revision: cmp.Or(query.Get("ref"), query.Get("version"))}
	return remoteBase{root: root, path: path.Join(".", folder)}, true
}
