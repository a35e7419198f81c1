package check

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

var copiedTracking = &Check{
	ID: "copied-tracking", Category: result.Stuck,
	Title:    "A copy carries the tracking label",
	Meaning:  "A controller copied an object's labels to an object of its own. With label tracking Argo CD claims the copy, stays OutOfSync, and deletes the copy when it prunes.",
	Evidence: "An object with the tracking label and no owner is not in Git, and Argo CD never wrote it.",
	Remedy:   "Switch to annotation tracking, which checks that the mark names the object that carries it.",

	explains: func(d *facts.Difference) bool { return d.Resource.IsCopy() },
	describe: func(g group) Finding {
		maker, source, originalKey := cmp.Or(g.writerName(), "Something other than Argo CD"), "", kube.Key{}
		if original := originalOf(g.Resource); original != nil {
			source, originalKey = fmt.Sprintf(", copied from %s", original.Key), original.Key
		}
		severity := result.Low
		if automation := g.App.AutoSync(); automation != nil && automation.Prune {
			severity = result.Medium
		}
		return Finding{
			Severity: severity,
			Summary:  fmt.Sprintf("%s made %s with this Application's tracking label%s.", maker, g.Key, source),
			Why: fmt.Sprintf("Argo CD takes every ownerless object with the label %s for its own. This one is not in Git, so the Application stays OutOfSync.",
				g.App.Settings.Tracking.LabelKey),
			Cause: maker + " copies the tracking label",
			Fix: fix.Fix{
				Text:    "Switch to annotation tracking and sync every Application. Until then, annotate the original so that its copies are disregarded.",
				Warning: "Do not prune: that deletes an object that its controller needs.",
				Edits: []fix.Edit{
					fix.SetSetting{Title: "In argocd-cm", Key: "application.resourceTrackingMethod", Value: argocd.ByAnnotation},
					fix.Annotate{Title: "Or on the original, if its annotations are copied too", Object: originalKey, Annotations: map[string]string{
						kube.ArgoCDPrefix + "compare-options": "IgnoreExtraneous", kube.ArgoCDPrefix + "sync-options": "Prune=false",
					}},
				},
			},
		}
	},
}

// originalOf finds the Application's object that is most like the copy.
func originalOf(copied *facts.Resource) *facts.Resource {
	var original *facts.Resource
	best := 0
	for _, r := range copied.App.Resources {
		if r.Role != facts.Compared || r.Live == nil {
			continue
		}
		likeness := 0
		if r.Key.Kind == copied.Key.Kind {
			likeness += 2
		}
		if strings.Contains(copied.Key.Name, r.Key.Name) {
			likeness += 2
		}
		if r.Live.Labels() == copied.Live.Labels() {
			likeness++
		}
		for _, field := range []string{"data", "spec"} {
			if r.Content[field] != nil && diff.Equal(r.Content[field], copied.Content[field]) {
				likeness += 5
			}
		}
		if likeness > best {
			original, best = r, likeness
		}
	}
	return original
}
