package directory

import (
	"encoding/json"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftaudit/driftaudit/gitsource/internal/job"
	"github.com/driftaudit/driftaudit/gitsource/spec"
)

var blanksInList = regexp.MustCompile(`\s*([{,}])\s*`)

// asMeant corrects the slips that make include match less than its author thinks, and names them.
func asMeant(written spec.Directory) (meant spec.Directory, slips []string) {
	meant = written
	if meant.Include = blanksInList.ReplaceAllString(written.Include, "$1"); meant.Include != written.Include {
		slips = append(slips, "a blank in a list of patterns is part of the pattern")
	}
	namesFolder := strings.Contains(meant.Include, "/")
	namesFile := meant.Include != "" && !namesFolder && !strings.HasPrefix(meant.Include, "*")
	switch {
	case namesFolder && !written.Recurse:
		meant.Recurse = true
		slips = append(slips, "subfolders are read only with recurse")
	case namesFile && written.Recurse:
		meant.Include = "{" + meant.Include + ",*/" + meant.Include + "}"
		slips = append(slips, "a pattern is matched against a file's whole path, not its name")
	}
	return meant, slips
}

// missed lists the objects that the source would also render but for a slip in include.
func (w *walker) missed() []job.MissedObject {
	meant, slips := asMeant(w.options)
	if len(slips) == 0 {
		return nil
	}
	wider := walker{job: w.job, options: meant, files: w.files}
	if wider.walk(".") != nil {
		return nil // What does not render was hardly meant to.
	}
	rendered := map[string]bool{}
	for _, manifest := range w.result.Manifests {
		rendered[manifest.File] = true
	}
	var missed []job.MissedObject
	for _, manifest := range wider.result.Manifests {
		var object struct {
			APIVersion, Kind string
			Metadata         struct{ Namespace, Name string }
		}
		if rendered[manifest.File] || json.Unmarshal(manifest.JSON, &object) != nil || object.Metadata.Name == "" {
			continue
		}
		missed = append(missed, job.MissedObject{
			Group: schema.FromAPIVersionAndKind(object.APIVersion, object.Kind).Group, Kind: object.Kind,
			Namespace: object.Metadata.Namespace, Name: object.Metadata.Name,
			File: manifest.File, Reason: strings.Join(slips, ", and "), Include: meant.Include, Recurse: meant.Recurse,
		})
	}
	return missed
}
