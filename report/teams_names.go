package report

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/result"
)

const otherApplication = "another team's Application"

// nameLike matches "name" and "namespace/name", and the "namespace_name" of Argo CD's tracking marks.
var nameLike = regexp.MustCompile(`[A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?(?:/[A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?)?`)

// otherTeams knows the Applications that a team's copy must not name.
type otherTeams struct {
	ids map[string]bool
	// names holds the ways in which a tracking mark or a message of Argo CD writes them.
	names map[string]bool
}

// withoutOthers takes the names of the other Applications out of a normalized copy for some teams.
func withoutOthers(ours *result.Result, all []result.Application) *result.Result {
	o := otherTeams{ids: map[string]bool{}, names: map[string]bool{}}
	for _, application := range all {
		namespace, name, _ := strings.Cut(string(application.ID), "/")
		o.ids[string(application.ID)], o.names[name], o.names[namespace+"_"+name] = true, true, true
	}
	for _, application := range ours.Applications {
		namespace, name, _ := strings.Cut(string(application.ID), "/")
		delete(o.ids, string(application.ID))
		delete(o.names, name)
		delete(o.names, namespace+"_"+name)
	}
	for _, findings := range [][]result.Finding{ours.Findings, ours.Resolved, ours.Unverified, ours.PastEvents} {
		for i := range findings {
			o.takeOutOf(&findings[i])
		}
	}
	for i := range ours.Applications {
		ours.Applications[i].Reason = o.text(ours.Applications[i].Reason, "")
	}
	for i := range ours.Gaps {
		ours.Gaps[i].Reason = o.text(ours.Gaps[i].Reason, "")
	}
	ours.Run.Incomplete = o.text(ours.Run.Incomplete, "")
	return ours
}

// text replaces whole IDs only. A name alone, such as "redis", may as well be an object's or an image's.
func (o otherTeams) text(text, ownObject string) string {
	if !strings.Contains(text, "/") {
		return text
	}
	return nameLike.ReplaceAllStringFunc(text, func(name string) string {
		if o.ids[name] && name != ownObject {
			return otherApplication
		}
		return name
	})
}

func (o otherTeams) takeOutOf(finding *result.Finding) {
	// An object of the team's own can have the namespace and name of an Application, or be one.
	ownObject := ""
	if finding.Resource != nil {
		ownObject = finding.Resource.Namespace + "/" + finding.Resource.Name
	}
	var marks []string
	for i := range finding.Fields {
		if field := &finding.Fields[i]; isTrackingMark(field.Path) {
			for _, value := range []*json.RawMessage{&field.Desired, &field.Live, &field.LastApplied} {
				if mark, theirs := o.mark(*value); theirs {
					marks, *value = append(marks, mark), json.RawMessage(`"`+otherApplication+`"`)
				}
			}
		}
	}
	for _, text := range []*string{&finding.Summary, &finding.Why, &finding.Cause, &finding.Fix.Text, &finding.Fix.Warning, &finding.StatusReason} {
		for _, mark := range marks {
			*text = strings.ReplaceAll(*text, `"`+mark+`"`, otherApplication)
		}
		*text = o.text(*text, ownObject)
	}
	o.takeOutOfPlaces(finding)
	// A command with a name taken out would do something else.
	finding.Fix.Snippets = keep(finding.Fix.Snippets, func(snippet result.Snippet) bool {
		hasMark := slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(snippet.Text, mark) })
		return !hasMark && o.text(snippet.Text, ownObject) == snippet.Text
	})
}

// takeOutOfPlaces keeps the files, which a fix needs, and only counts the other teams' Applications that read them.
func (o otherTeams) takeOutOfPlaces(finding *result.Finding) {
	unnamed := func(place result.Place) result.Place {
		place.SharedWith = slices.DeleteFunc(slices.Clone(place.SharedWith), func(id result.ApplicationID) bool { return o.ids[string(id)] })
		return place
	}
	finding.Places, finding.Fix.Snippets = slices.Clone(finding.Places), slices.Clone(finding.Fix.Snippets)
	for i, place := range finding.Places {
		finding.Places[i] = unnamed(place)
	}
	for i, snippet := range finding.Fix.Snippets {
		if snippet.Place != nil {
			finding.Fix.Snippets[i].Place = new(unnamed(*snippet.Place))
		}
	}
	if owner := finding.Owner; owner != nil && o.ids[string(owner.ManagedBy)] {
		finding.Owner = &result.Owner{Kind: owner.Kind, Namespace: owner.Namespace, Name: owner.Name, Place: owner.Place}
		if owner.Kind == result.ParentApplication {
			finding.Owner.Namespace, finding.Owner.Name = "", ""
		}
	}
}

func isTrackingMark(path string) bool {
	return strings.HasPrefix(path, "metadata.") && (strings.HasSuffix(path, "/tracking-id") || strings.HasSuffix(path, "/instance"))
}

// mark reads a tracking label, which is an Application's name, or a tracking annotation, which starts with one.
func (o otherTeams) mark(value json.RawMessage) (mark string, theirs bool) {
	if json.Unmarshal(value, &mark) != nil {
		return "", false
	}
	name, _, _ := strings.Cut(mark, ":")
	return mark, o.names[name]
}
