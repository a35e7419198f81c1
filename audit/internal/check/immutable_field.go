package check

import (
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/internal/glob"
	"github.com/driftaudit/driftaudit/audit/result"
)

var immutableField = &Check{
	ID: "immutable-field", Category: result.Stuck,
	Title:    "The field cannot be changed",
	Meaning:  "Git changes a field that the API server does not let change, such as a selector or a Job's template.",
	Evidence: "The latest sync was refused as immutable, or the field is one of Kubernetes' known immutable fields.",
	Remedy:   "Put the old value back in Git, or recreate the object.",

	ignoresWriter: true,
	explains: func(d *facts.Difference) bool {
		changedField := !d.IsWhole() && d.Nature == diff.RealChange
		if !d.Shown || d.Resource.SyncStatus() == argocd.Synced || !changedField {
			return false
		}
		r, message := d.Resource, refusal(d.Resource)
		if !saysImmutable(message) {
			willBeRefused := isImmutable(d) && !r.View.SyncOption("Force=true") && !d.WasApplied()
			return message == "" && showing(d) && willBeRefused
		}
		return facts.Once(r, "refused fields", func() func(*facts.Difference) bool { return refusedFields(r, message) })(d)
	},
	describe: func(g group) Finding {
		why := "The API server does not let this field change, so a sync will fail."
		if message := refusal(g.Resource); message != "" {
			why = "The API server refused it: " + quote(message)
		}
		return Finding{
			Severity: result.Medium,
			Summary:  g.change() + ", and that cannot be changed on an existing object.",
			Why:      why,
			Cause:    "Git changes an immutable field of a " + g.Key.Kind,
			Commit:   g.commit(),
			Fix: fix.Fix{
				Text:    "Put the live value back in Git, give the object a new name, or have it recreated.",
				Warning: strings.TrimSpace("Recreating destroys the object and what it owns, and the annotation does so on every sync until you remove it. " + deletionWarning(g.Key)),
				Edits:   g.keepOrRecreate(),
			},
		}
	},
}

// refusedFields tells the differences that a refusal is about: the known immutable ones, or those that it names, or all.
func refusedFields(r *facts.Resource, message string) func(*facts.Difference) bool {
	named := func(d *facts.Difference) bool { return namedIn(message, d) }
	for _, narrows := range []func(*facts.Difference) bool{isImmutable, named} {
		if slices.ContainsFunc(r.Differences, func(d *facts.Difference) bool { return d.Shown && narrows(d) }) {
			return narrows
		}
	}
	return func(*facts.Difference) bool { return true }
}

var immutablePaths = map[string][]string{
	"apps/Deployment":        {"spec.selector"},
	"apps/DaemonSet":         {"spec.selector"},
	"apps/ReplicaSet":        {"spec.selector"},
	"apps/StatefulSet":       {"spec.selector", "spec.serviceName", "spec.volumeClaimTemplates", "spec.podManagementPolicy"},
	"batch/Job":              {"spec.selector", "spec.template", "spec.completionMode"},
	"/Service":               {"spec.clusterIP"},
	"/Secret":                {"type"},
	"/PersistentVolumeClaim": {"spec.storageClassName", "spec.accessModes", "spec.volumeName", "spec.volumeMode", "spec.selector"},

	"storage.k8s.io/StorageClass":                   {"provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"},
	"scheduling.k8s.io/PriorityClass":               {"value", "preemptionPolicy"},
	"networking.k8s.io/IngressClass":                {"spec.controller"},
	"apiextensions.k8s.io/CustomResourceDefinition": {"spec.scope"},
}

func saysImmutable(message string) bool {
	return containsAny(message, "immutable", "may not change", "may not be changed", "updates to ", "cannot change")
}

func isImmutable(d *facts.Difference) bool {
	r := d.Resource
	if r.Key.Group == "" && r.Content["immutable"] == true && !d.IsMetadata() {
		return true
	}
	return slices.ContainsFunc(immutablePaths[r.Key.Group+"/"+r.Key.Kind], func(path string) bool { return glob.Covers(path, d.Path.String()) })
}

// namedIn reports whether a validation error, such as "spec.size: Invalid value", names the field or one above it.
func namedIn(message string, d *facts.Difference) bool {
	for depth := len(d.Path); depth > 1; depth-- {
		if strings.Contains(message, " "+d.Path[:depth].String()+": ") {
			return true
		}
	}
	return false
}
