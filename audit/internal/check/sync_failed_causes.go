package check

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// failureCause is a refusal in plain words, with its own fix.
type failureCause struct {
	words string
	fix   fix.Fix
}

var (
	deniedBy         = regexp.MustCompile(`(admission webhook "[^"]+"|ValidatingAdmissionPolicy '[^']+')`)
	missingNamespace = regexp.MustCompile(`namespaces "([^"]+)" not found`)
)

func causeOf(message string, r *facts.Resource) failureCause {
	cause := func(words, text string, edits ...fix.Edit) failureCause {
		return failureCause{words, fix.Fix{Text: text, Edits: edits}}
	}
	exported, misfit := serverMetadataIn(r), mistypedField(r)
	notTriedYet := message == "" && !r.KindNotServed
	switch {
	case len(exported) > 0 && (saysStale(message) || notTriedYet):
		return cause("its manifest was exported from a cluster, and still has "+enumerate(exported, 3),
			"Take "+enumerate(exported, 3)+" out of Git. The server sets these, and refuses a write that has old ones.")
	case misfit != "" && saysMistyped(message):
		return cause(misfit, "Correct the value in Git. In YAML, text that looks like a number, true or false needs quotes, and a number has none.")
	case strings.Contains(message, "can not be less than"):
		return shrinkingClaim(r)
	case strings.Contains(message, "status.storedVersions"):
		return cause("Git drops a version in which objects may still be stored",
			"Keep the version in Git for now. Rewrite every object at the storage version, take the old one out of status.storedVersions, and then drop it.")
	case message == "" || containsAny(message, "could not find", "no matches for kind", "failed to discover server resources"):
		return cause(fmt.Sprintf("the cluster does not serve %s at %s", r.Key.GroupKind(), r.Target.Version),
			"Install the CRD, or correct the apiVersion. If an earlier wave of the same sync installs it, skip the dry run.",
			fix.SetSyncOptions("On the manifest", r.Key, "SkipDryRunOnMissingResource=true"))
	case strings.Contains(message, "262144"):
		return cause("it is too large for the last-applied annotation",
			"Use ServerSideApply=true, which needs no such annotation.", fix.SetSyncOptions("On the manifest", r.Key, "ServerSideApply=true"))
	case missingNamespace.MatchString(message):
		return cause("the namespace "+missingNamespace.FindStringSubmatch(message)[1]+" does not exist",
			"Commit a Namespace manifest or, for the destination's namespace, add CreateNamespace=true.", fix.AddSyncOption{Option: "CreateNamespace=true"})
	case strings.Contains(message, "failed calling webhook"):
		return cause("an admission webhook does not answer", "Repair the webhook's service, or remove its configuration if it is no longer installed. Then sync.")
	case deniedBy.MatchString(message):
		return cause(deniedBy.FindString(message)+" denies it", "Change the manifest so that it passes, or have the policy make an exception.")
	case strings.Contains(message, "not permitted in project"):
		return cause("the project does not permit it", "Allow its kind and namespace in the AppProject "+r.App.Spec.Project+", or take it out of Git.")
	case strings.Contains(message, "exceeded quota"):
		return cause("it exceeds a quota", "Raise the namespace's ResourceQuota, or ask for less.")
	case saysExclusive(message):
		return exclusiveFields(message, r)
	case saysImmutable(message):
		return cause("Git changes a field that cannot be changed", "Put the live value back in Git, give the object a new name, or have it recreated.")
	case containsAny(message, "unknown field", "field not declared in schema"):
		return cause("it has a field that the server does not know", "Correct the field's name or indentation in Git.")
	case containsAny(message, "cannot patch", "cannot create", "cannot get", "cannot update", "attempting to grant"):
		return cause("Argo CD lacks the permission", "Grant the permission to Argo CD's service account in the destination.")
	}
	return cause("the API server refuses it", "Correct what the message names in Git, then sync.")
}

func saysExclusive(message string) bool {
	return containsAny(message, "may not be specified when", "may not specify more than", "may not have more than", "mutually exclusive")
}

func exclusiveFields(message string, r *facts.Resource) failureCause {
	cause := failureCause{"a field that is only in the cluster rules out one that Git sets", fix.Fix{
		Text: "Clear the old field once, in the same patch that sets the new one. Or sync once with Replace=true, which also drops every other field that only the cluster has.",
	}}
	if strategy := kube.Map(r.Target.Content, "spec", "strategy"); strategy != nil && strings.Contains(message, "spec.strategy") {
		cause.fix.Edits = []fix.Edit{fix.Patch{Title: "Clear rollingUpdate", Object: r.Key, Operations: []fix.Operation{{Op: "replace", Path: "/spec/strategy", Value: strategy}}}}
	}
	return cause
}

func shrinkingClaim(r *facts.Resource) failureCause {
	cause := failureCause{"Git asks for less storage than the claim has grown to, and a volume cannot shrink", fix.Fix{
		Text: "Raise the size in Git to the live one.", Warning: "Do not recreate the claim: that destroys its data.",
	}}
	for _, d := range r.Differences {
		if d.Path.Under("spec", "resources", "requests", "storage") {
			cause.fix.Edits = []fix.Edit{fix.Declare{Title: "The live size", Object: r.Key, Fields: []diff.Difference{d.Difference}}}
		}
	}
	return cause
}
