package present

import (
	"net/url"
	"regexp"
	"strings"

	"github.com/driftaudit/driftaudit/audit/result"
)

var (
	scpLike    = regexp.MustCompile(`^[\w.-]+@([A-Za-z0-9.-]+):/?([\w.~][\w.~/%-]*)$`)
	commitHash = regexp.MustCompile(`^[0-9a-fA-F]{7,64}$`)
)

// WebURL gives an http or https address without its credentials, and nothing for any other text.
func WebURL(text string) string {
	if address := parseWeb(text); address != nil {
		return address.String()
	}
	return ""
}

// ListURL leads to one of report.html's lists, filtered down to what a topic counts.
func ListURL(topic Topic, severities ...result.Severity) string {
	query, list := url.Values{}, string(topic)
	switch topic {
	case "":
		return ""
	case AboutNew, AboutWorse, AboutReopened:
		query.Set("age", string(topic))
		list = string(AboutOpen)
	default:
	}
	if len(severities) > 0 {
		names := make([]string, len(severities))
		for i, severity := range severities {
			names[i] = string(severity)
		}
		query.Set("severity", strings.Join(names, ","))
	}
	return "?" + query.Encode() + "#" + list
}

// CommitURL gives a commit's web page, or nothing where the repository's address does not tell it.
func CommitURL(repoURL, sha string) string {
	repository := repositoryPage(repoURL)
	if repository == nil || !commitHash.MatchString(sha) {
		return ""
	}
	path := strings.TrimSuffix(strings.TrimRight(repository.Path, "/"), ".git")
	page := url.URL{Scheme: repository.Scheme, Host: repository.Host, Path: path + "/commit/" + sha}
	switch parts := strings.Split(path, "/"); {
	case page.Host == "bitbucket.org":
		page.Path = path + "/commits/" + sha
	case len(parts) == 4 && parts[1] == "scm": // Bitbucket Data Center
		page.Path = "/projects/" + parts[2] + "/repos/" + parts[3] + "/commits/" + sha
	case strings.HasPrefix(page.Host, "git-codecommit."):
		return ""
	}
	return page.String()
}

// ApplicationURL gives an Application's page in Argo CD, where the installation's address is known.
func ApplicationURL(argocd result.ArgoCD, id result.ApplicationID) string {
	home := parseWeb(argocd.URL)
	namespace, name, found := strings.Cut(string(id), "/")
	if home == nil || !found {
		return ""
	}
	return home.JoinPath("applications", url.PathEscape(namespace), url.PathEscape(name)).String()
}

func repositoryPage(repoURL string) *url.URL {
	// With a port of its own, SSH is likely served apart from the web pages.
	if rest, isSSH := strings.CutPrefix(repoURL, "ssh://"); isSSH && !strings.Contains(rest, ":") {
		repoURL = strings.Replace(rest, "/", ":", 1)
	}
	match := scpLike.FindStringSubmatch(repoURL)
	if match == nil {
		return parseWeb(repoURL)
	}
	host, path := match[1], match[2]
	if parts := strings.Split(path, "/"); host == "ssh.dev.azure.com" && len(parts) == 4 {
		host, path = "dev.azure.com", parts[1]+"/"+parts[2]+"/_git/"+parts[3]
	}
	return parseWeb("https://" + host + "/" + path)
}

func parseWeb(text string) *url.URL {
	address, err := url.Parse(text)
	isWeb := err == nil && (address.Scheme == "http" || address.Scheme == "https")
	if !isWeb || address.Hostname() == "" {
		return nil
	}
	address.User = nil
	return address
}
