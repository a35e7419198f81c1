package argocd

import (
	"maps"
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/apply"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/internal/argoversion"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// comparison is the two sides of Argo CD's diff: the live object that it predicts after an apply, and the one that there is.
type comparison struct {
	predicted, live kube.Content
}

func (c comparison) differs() bool { return !diff.Equal(c.predicted, c.live) }

// compare takes Argo CD's steps under some rules.
func (v *View) compare(rules []*Rule) comparison {
	target, live := v.prepared(rules)
	target, live = v.roundTrip(target), v.roundTrip(live)
	if v.Mode == ServerSideDiff {
		return v.dryRun(rules, target, live)
	}
	target, live = v.normalised(rules, target), v.normalised(rules, live)
	var predicted kube.Content
	if v.Mode == ServerSideApply {
		predicted = v.serverSide(isOwnApply, target, live)
		predicted, live = with(predicted, nil, lastAppliedPath...), with(live, nil, lastAppliedPath...)
	} else {
		predicted = v.threeWay(rules, target, live)
	}
	if v.typed && !diff.Equal(predicted, live) {
		defaulted := diff.Evened(predicted, live, v.schema, defaultedByArgoCD)
		live = diff.Evened(live, defaulted, v.schema, defaultedByArgoCD)
		predicted = v.withStampedClaims(predicted, defaulted)
	}
	return comparison{predicted, live}
}

var claimsPath = []string{"spec", "volumeClaimTemplates"}

// withStampedClaims gives the defaulted object. Claim templates that got a default went through the Go types, of which
// older ones write a null time that a newer server does not store.
func (v *View) withStampedClaims(plain, defaulted kube.Content) kube.Content {
	claims, stored := kube.List(defaulted, claimsPath...), kube.List(v.content, claimsPath...)
	stamps := v.Mode == ServerSideApply && !argoversion.ClaimTemplatesUnstamped.In(v.settings.Version)
	if !stamps || len(stored) == 0 || diff.Equal(claims, kube.List(plain, claimsPath...)) {
		return defaulted
	}
	if _, serverStamps := kube.Map(stored[0], "metadata")["creationTimestamp"]; serverStamps {
		return defaulted
	}
	stamped := make([]any, len(claims))
	for i, claim := range claims {
		metadata := kube.Content{"creationTimestamp": nil}
		maps.Copy(metadata, kube.Map(claim, "metadata"))
		stamped[i] = with(kube.Map(claim), metadata, "metadata")
	}
	return with(defaulted, stamped, claimsPath...)
}

// defaultedByArgoCD reports whether its own defaulting of a built-in kind gives one side the value that the other has.
func defaultedByArgoCD(d diff.Difference) bool {
	if d.Kind != diff.OnlyLive {
		return false
	}
	// The server fills these in as it converts an object, not as it defaults one.
	name, holder := d.Path.Last().Name, typeAt(d.Path.Parent())
	if name == "divisor" || (holder == "core.PersistentVolumeClaim" && name != "status") {
		return false
	}
	return d.Nature == diff.Default || (d.Nature == diff.Empty && typeAt(d.Path) == "core.PodSecurityContext")
}

// typeAt names the built-in type of a node, or gives "".
func typeAt(path diff.Path) string {
	if schema := path.Last().Schema; schema != nil {
		return schema.Type
	}
	return ""
}

func (v *View) threeWay(rules []*Rule, target, live kube.Content) kube.Content {
	target = withoutEmpty(target, "metadata", "annotations")
	// The target stands in for a last-applied that is absent, ignored or of no use.
	candidates := []kube.Content{target}
	if v.LastApplied != nil && kube.Get(live, lastAppliedPath...) != nil {
		candidates = []kube.Content{withoutEmpty(v.normalised(rules, v.LastApplied), "metadata", "annotations"), target}
	}
	for _, last := range candidates {
		last = with(last, nil, "metadata", "namespace")
		current := live
		switch {
		case !v.typed:
			current = kube.Map(cutDown(live, last))
		case v.target.Key.Kind == "StatefulSet":
			current = with(live, cutDown(kube.Get(live, claimsPath...), kube.Get(last, claimsPath...)), claimsPath...)
		}
		if predicted, err := (apply.ThreeWay{Kind: v.kind(), LastApplied: last, Config: target, Current: current}).Onto(live); err == nil {
			return predicted
		}
	}
	return v.roughlyApplied(target, live)
}

// roughlyApplied stands in for a client-side apply that cannot be worked out, with the merge of a server-side one.
func (v *View) roughlyApplied(target, live kube.Content) kube.Content {
	last := withoutEmpty(v.LastApplied, "metadata", "annotations")
	// Looking for what to take out is most of the work, and of no use unless Git has dropped something.
	if !slices.ContainsFunc(diff.Compare(target, last, v.schema), func(d diff.Difference) bool { return d.Kind == diff.OnlyLive }) {
		last = nil
	}
	applied, err := apply.LikeKubectl(last, target, live, v.schema)
	if err != nil {
		applied = overlaid(target, live)
	}
	applied = with(applied, kube.Get(live, lastAppliedPath...), lastAppliedPath...)
	return diff.Evened(applied, live, v.schema, func(d diff.Difference) bool {
		return d.Kind == diff.OnlyLive && d.ValueIn(v.LastApplied) == nil
	})
}

// cutDown keeps the keys that like has. Items are paired by place, and further ones stay whole.
func cutDown(node, like any) any {
	if kube.Map(node) != nil && kube.Map(like) != nil {
		kept := kube.Content{}
		for name, other := range kube.Map(like) {
			if value, has := kube.Map(node)[name]; has {
				kept[name] = cutDown(value, other)
			}
		}
		return kept
	}
	if kube.List(node) == nil {
		return node
	}
	items := slices.Clone(kube.List(node))
	for i := range min(len(items), len(kube.List(like))) {
		items[i] = cutDown(items[i], kube.List(like)[i])
	}
	return items
}

// overlaid lays the target's values over live. It stands in for a merge that fails, which leaves Argo CD with no verdict.
func overlaid(target, live kube.Content) kube.Content {
	for name, value := range target {
		if kube.Map(value) != nil && kube.Map(live, name) != nil {
			value = overlaid(kube.Map(value), kube.Map(live, name))
		}
		live = with(live, value, name)
	}
	return live
}

func isOwnApply(m diff.Manager) bool { return IsManager(m.Name) && m.Operation == "Apply" }

// serverSide applies the target in the name of the managers that are Argo CD's own.
func (v *View) serverSide(own func(diff.Manager) bool, target, live kube.Content) kube.Content {
	applier := apply.ServerSide{Schema: v.schema}
	for _, manager := range v.Managers {
		if own(manager) {
			applier.Own = append(applier.Own, manager)
		} else {
			applier.Others = append(applier.Others, manager)
		}
	}
	applied, err := applier.Apply(target, live)
	if err != nil {
		return overlaid(target, live)
	}
	return applied
}
