package present

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/driftaudit/driftaudit/audit/result"
)

// Place gives "values.yaml:4, key queue.size".
func Place(place result.Place) string {
	text := place.File
	if place.Line > 0 {
		text += ":" + strconv.Itoa(place.Line)
	}
	if place.Chart != "" {
		text += " of the chart " + place.Chart + " " + place.Revision
	}
	switch {
	case place.Kind == result.InApplication:
		return Join(", ", text, "the Application's "+place.Key)
	case place.Kind == result.InTemplate:
		return text + " (a template: no values key was found)"
	case place.Key != "":
		return text + ", key " + place.Key
	}
	return text
}

// FirstPlace is where a finding comes from, or nothing.
func FirstPlace(finding *result.Finding) string {
	if len(finding.Places) == 0 {
		return ""
	}
	return Place(finding.Places[0])
}

// Sharing names the other Applications that read a place's file, or nothing.
func Sharing(place result.Place) string {
	if place.Shared == 0 {
		return ""
	}
	var names []string
	for _, id := range place.SharedWith {
		names = append(names, string(id))
	}
	if unnamed := place.Shared - len(names); unnamed > 0 {
		names = append(names, Count(unnamed, "other Application"))
	}
	return "Also read by " + strings.Join(names, ", ")
}

// Owner names what defines a finding's Application.
func Owner(owner *result.Owner) string {
	if owner == nil {
		return ""
	}
	if owner.Name == "" {
		return "Another team's Application"
	}
	return fmt.Sprintf("%s %s/%s", owner.Kind, owner.Namespace, owner.Name)
}

// Trial says whether a snippet was tried.
func Trial(snippet result.Snippet) string {
	switch {
	case !snippet.Tried:
		return "Not tried"
	case snippet.TriedOnOthers > 0:
		return "Tried on the model, also with " + Count(snippet.TriedOnOthers, "other Application") + " that it reaches"
	}
	return "Tried on the model"
}

// Caption is all that is said of a snippet, on one line.
func Caption(snippet result.Snippet) string {
	where := ""
	if snippet.Place != nil {
		where = "In " + Place(*snippet.Place) + "."
	}
	return Line(Join(" ", snippet.Title+".", where, snippet.Note, Trial(snippet)+"."))
}

// PlaceURL gives a line's web page, or nothing where the repository's address does not tell it. A host that does not
// say what it runs gets GitHub's form, which GitLab serves too.
func PlaceURL(place result.Place) string {
	repository := repositoryPage(place.RepoURL)
	isFileInGit := place.File != "" && place.Chart == "" && commitHash.MatchString(place.Revision)
	if repository == nil || !isFileInGit {
		return ""
	}
	path, line := strings.TrimSuffix(strings.TrimRight(repository.Path, "/"), ".git"), strconv.Itoa(max(place.Line, 1))
	page, file := url.URL{Scheme: repository.Scheme, Host: repository.Host, Fragment: "L" + line}, place.Revision+"/"+place.File
	switch parts, host := strings.Split(path, "/"), strings.ToLower(repository.Hostname()); {
	case strings.HasPrefix(host, "git-codecommit."):
		return ""
	case strings.Contains(path, "/_git/"): // Azure DevOps
		page.Path, page.Fragment = path, ""
		page.RawQuery = url.Values{
			"path": {"/" + place.File}, "version": {"GC" + place.Revision}, "line": {line},
			"lineEnd": {strconv.Itoa(max(place.Line, 1) + 1)}, "lineStartColumn": {"1"}, "lineEndColumn": {"1"},
		}.Encode()
	case host == "bitbucket.org":
		page.Path, page.Fragment = path+"/src/"+file, "lines-"+line
	case len(parts) == 4 && parts[1] == "scm": // Bitbucket Data Center
		page.Path, page.RawQuery, page.Fragment = "/projects/"+parts[2]+"/repos/"+parts[3]+"/browse/"+place.File, "at="+place.Revision, line
	case strings.Contains(host, "gitlab"):
		page.Path = path + "/-/blob/" + file
	case host == "codeberg.org" || strings.Contains(host, "gitea") || strings.Contains(host, "forgejo"):
		page.Path = path + "/src/commit/" + file
	default:
		page.Path = path + "/blob/" + file
	}
	return page.String()
}
