package argocd

import (
	"maps"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/apply"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/internal/argoversion"
	"github.com/driftaudit/driftaudit/internal/kube"
)

var lastAppliedPath = []string{"metadata", "annotations", kube.LastAppliedAnnotation}

// stored is the live object without the bulk of managedFields and last-applied, which are read apart.
func (v *View) stored() kube.Content {
	live := with(v.content, nil, "metadata", "managedFields")
	if kube.Get(live, lastAppliedPath...) != nil {
		live = with(live, "recorded", lastAppliedPath...)
	}
	return live
}

// prepared gives both sides after the steps that see both: the masking of a change of tracking method, and the rules by manager.
func (v *View) prepared(rules []*Rule) (target, live kube.Content) {
	target, live = v.target.Content, v.stored()
	if tracking := v.settings.Tracking; tracking.Method != ByLabel && v.live.Labels().Get(tracking.LabelKey) != "" && !IsCRD(v.target.Key) {
		if id := []string{"metadata", "annotations", TrackingAnnotation}; tracking.MasksMigration(v.live) {
			live = with(live, kube.Get(target, id...), id...)
		}
		if label := []string{"metadata", "labels", tracking.LabelKey}; kube.String(target, label...) == "" {
			live = withoutEmpty(with(live, nil, label...), "metadata", "labels")
		}
	}
	trusted := slices.DeleteFunc(slices.Clone(v.Managers), func(m diff.Manager) bool {
		return !slices.ContainsFunc(rules, func(rule *Rule) bool { return rule.Trusts(m.Name) })
	})
	if len(trusted) == 0 || Misfit(v.schema, target) != "" || Misfit(v.schema, live) != "" {
		return target, live
	}
	restOfTarget, restOfLive, err := apply.WithoutConflicts(target, live, v.schema, trusted)
	if err != nil {
		return target, live
	}
	return v.afterRemoval(restOfTarget, target), v.afterRemoval(restOfLive, live)
}

// afterRemoval turns what our library leaves of an object into what the one in this release of Argo CD leaves.
func (v *View) afterRemoval(rest, whole kube.Content) kube.Content {
	if argoversion.EmptiedMapsKept.In(v.settings.Version) {
		return kube.Map(withEmptiedMaps(rest, whole))
	}
	return rest
}

// withEmptiedMaps has {} or [] where rest has null in place of one of whole's maps or lists.
func withEmptiedMaps(rest, whole any) any {
	if kube.List(whole) != nil {
		items := append([]any{}, kube.List(rest)...)
		if len(items) == len(kube.List(whole)) {
			for i := range items {
				items[i] = withEmptiedMaps(items[i], kube.List(whole)[i])
			}
		}
		return items
	}
	if kube.Map(whole) == nil {
		return rest
	}
	entries := kube.Content{}
	for name, value := range kube.Map(rest) {
		entries[name] = withEmptiedMaps(value, kube.Get(whole, name))
	}
	return entries
}

// roundTrip passes a built-in object through its Go type, which Argo CD gives up at a field that the type lacks.
func (v *View) roundTrip(object kube.Content) kube.Content {
	if !v.typed || strings.HasPrefix(Misfit(v.schema, object), "has the field") {
		return object
	}
	return diff.Canonical(object, v.schema)
}

// normalised is one side as the comparison meets it.
func (v *View) normalised(rules []*Rule, object kube.Content) kube.Content {
	if v.isRole() {
		aggregated := v.settings.ignoreAggregatedRoles && object["aggregationRule"] != nil
		if granted, has := object["rules"]; aggregated || (has && len(kube.List(granted)) == 0) {
			object = maps.Clone(object)
			object["rules"] = nil
		}
	}
	return v.withoutIgnored(rules, with(object, nil, "metadata", "creationTimestamp"))
}

func (v *View) isRole() bool {
	return v.target.Key.Group == "rbac.authorization.k8s.io" && strings.HasSuffix(v.target.Key.Kind, "Role")
}

// withoutIgnored applies the pointers and expressions of the rules and of the compare options, and then knownTypeFields.
func (v *View) withoutIgnored(rules []*Rule, object kube.Content) kube.Content {
	s, key := v.settings, v.target.Key
	if v.ignoresStatus() {
		object = with(object, nil, "status")
	}
	if s.ignoreStatus == "crd" && IsCRD(key) && !argoversion.PreserveUnknownFieldsCompared.In(s.Version) {
		object = with(object, nil, "spec", "preserveUnknownFields")
	}
	// Each rule meets what the one before it has left.
	for i := range rules {
		removals, _ := Remove(rules[i:i+1], object, v.answers)
		paths := make([][]string, len(removals))
		for j, removal := range removals {
			paths[j] = PointerTokens(removal.Pointer)
		}
		object = kube.Map(without(object, paths))
	}
	for _, known := range v.knownTypeFields() {
		object = kube.Map(throughType(object, strings.Split(known.Field, "."), knownTypes()[known.Type]))
	}
	return object
}

func (v *View) knownTypeFields() []knownTypeField {
	return v.settings.knownTypeFields[v.target.Key.Group+"/"+v.target.Key.Kind]
}
