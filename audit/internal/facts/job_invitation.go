package facts

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/internal/kube"
)

var saysRestore = regexp.MustCompile(`(?i)/.*restore|restore.*/`)

// keyPlaces are where a workload has annotations and labels.
var keyPlaces = [][]string{
	{"metadata", "annotations"}, {"metadata", "labels"},
	{"spec", "template", "metadata", "annotations"}, {"spec", "template", "metadata", "labels"},
}

// keysOf gives the annotations and labels that Git lacks and the writer owns or, for nil, that nobody owns.
// The caller must not change them.
func (r *Resource) keysOf(writer *Writer) []string {
	return Once(r, aboutWriter("keys", writer), func() []string { return r.findKeysOf(writer) })
}

func aboutWriter(question string, writer *Writer) string {
	if writer == nil {
		return question + " with no writer"
	}
	return question + " of " + writer.Name
}

func (r *Resource) findKeysOf(writer *Writer) []string {
	var keys []string
	for _, place := range keyPlaces {
		for _, key := range slices.Sorted(maps.Keys(kube.Map(r.Content, place...))) {
			names := append(slices.Clip(place), key)
			listed := func(m diff.Manager) bool { return (writer == nil || m.Name == writer.Name) && m.Lists(names...) }
			if kube.Get(r.Target.Content, names...) == nil && slices.ContainsFunc(r.Managers, listed) == (writer != nil) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// invitationOf is the evidence that Git, or else the namespace, asks for the writer or, for nil, for the keys that nobody owns.
func (r *Resource) invitationOf(writer *Writer) string {
	return Once(r, aboutWriter("invitation", writer), func() string {
		if writer == nil {
			return r.findInvitation("", r.keysOf(nil))
		}
		return r.findInvitation(writer.Name, r.keysOf(writer))
	})
}

func (r *Resource) findInvitation(manager string, written []string) string {
	answers := func(invitation string) bool {
		domain := domainOf(invitation)
		inItsDomain := func(key string) bool { return shareDomain(domainOf(key), domain) }
		return namedAfter(manager, domain) || inItsDomain(manager) || slices.ContainsFunc(written, inItsDomain)
	}
	inGit := invitationsIn(r.Target.Content)
	if i := slices.IndexFunc(inGit, answers); i >= 0 {
		return fmt.Sprintf("Git asks for it with %s.", inGit[i])
	}
	namespace := r.cluster.Get(kube.Key{Kind: "Namespace", Name: r.Key.Namespace}, "v1").Content()
	inNamespace := invitationsIn(namespace)
	if i := slices.IndexFunc(inNamespace, answers); i >= 0 {
		return fmt.Sprintf("The namespace asks for it with %s.", inNamespace[i])
	}
	return ""
}

// invitationsIn gives an object's annotations, and those of its labels that switch something on.
func invitationsIn(object kube.Content) []string {
	var keys []string
	for _, place := range keyPlaces {
		entries := kube.Map(object, place...)
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			isSwitch := entries[key] == "true" || entries[key] == "enabled"
			if place[len(place)-1] == "annotations" || isSwitch {
				keys = append(keys, key)
			}
		}
	}
	return keys
}
