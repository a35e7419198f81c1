package facts

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/snapshot"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
)

// newResource takes from the installation all that there is to know of one object, but for its differences.
func (e *examiner) newResource(key kube.Key, role Role, target *argocd.Target, live *kube.Object) *Resource {
	r := &Resource{
		App: e.app, Key: key, Role: role, Target: target, Live: live, Verdict: e.statuses[key],
		OtherClaimants: e.otherClaimants(key, live), Autoscaler: e.cluster.autoscalerOf(key),
		past: e.app.history.of(key), second: e.app.second.of(key), answers: &sync.Map{},
	}
	if live == nil {
		presence, _ := e.cluster.WhyNot(key)
		r.KindNotServed = presence == snapshot.NotServed && e.entry.Render.definitionOf(key) == nil
		return r
	}
	if earlier := e.earlier.resourceOf(key, live); earlier != nil {
		r.Content, r.Managers = earlier.Content, earlier.Managers
	} else {
		r.Content = live.ReadOnlyContent()
		r.Managers = diff.Managers(r.Content)
	}
	r.Created, _ = time.Parse(time.RFC3339, kube.String(r.Content, "metadata", "creationTimestamp"))
	r.Creator = e.app.creatorAmong(r.Managers, r.Created)
	r.TrackedBy = e.installation.Owner(e.app.Settings.Tracking.MarkOf(live).Instance)
	r.Mutators, r.hasOwnDefaulter = e.cluster.admissionOf(live)
	return r
}

func (e *examiner) otherClaimants(key kube.Key, live *kube.Object) []string {
	var others []string
	for _, claimant := range e.cluster.claimants(key) {
		if claimant != e.entry {
			others = append(others, claimant.ID())
		}
	}
	if live != nil {
		if other := e.app.Settings.Tracking.OtherInstallation(live); other != "" {
			others = append(others, "the Argo CD installation "+other)
		}
	}
	return others
}

// compare adds a resource that both Git and the cluster have.
func (e *examiner) compare(r *Resource) {
	if !e.entry.Stop.IsZero() {
		return
	}
	kind := e.cluster.schemaOf(r.Key, r.Live.Version())
	r.Schema = kind.schema
	var earlierView *argocd.View
	if earlier := e.earlier.resourceOf(r.Key, r.Live); earlier != nil && earlier.Target == r.Target {
		earlierView, r.withheld = earlier.View, earlier.withheld
	}
	gaps := r.assumeWithheld()
	pair := argocd.Pair{Target: r.Target, Live: r.Live, Content: r.Content, Managers: r.Managers, Schema: r.Schema}
	r.View = e.app.Settings.View(e.app.Application, e.app.AllRules, pair, e.app.JQ, earlierView)
	e.app.resources[r.Key] = r
	if untried := argocd.Untried(r.View.Failures); untried != nil {
		e.addGap(r.Key, fmt.Sprintf("the ignore rule %.200s was not tried on it, since on another object %s", untried.Entry, untried.Message))
		return
	}
	r.applied = r.trustedLastApplied()
	found := slices.Clone(r.View.Differences)
	if r.Live.Version() == r.Target.Version || kind.versionsAlike {
		e.add(r, found, gaps...)
		return
	}
	found = slices.DeleteFunc(found, func(d diff.Difference) bool { return d.Kind != diff.Changed && !d.Path.Under("metadata") })
	e.add(r, found, fmt.Sprintf("Git has it at %s and it was read at %s, so only the fields in both were compared", r.Target.Version, r.Live.Version()))
}

// add completes a resource with its differences, and with the reasons for which some of it could not be compared.
func (e *examiner) add(r *Resource, found []diff.Difference, gaps ...string) {
	differences := make([]Difference, 0, len(found))
	for _, one := range found {
		if !e.entry.Stop.IsZero() {
			return
		}
		if one.Kind == diff.Changed && !mask.Comparable(kube.String(one.Git()), kube.String(one.Live())) {
			gaps = append(gaps, "its secret values were masked with another key, so only their names were compared; give that key with --mask-key")
			continue
		}
		d := r.examine(one)
		if d.Noise == indistinguishable {
			gaps = append(gaps, "with neither its CRD nor managedFields in the snapshot, a default cannot be told from an edit")
		}
		differences = append(differences, d)
	}
	for _, reason := range slices.Compact(gaps) {
		e.addGap(r.Key, reason)
	}
	r.Incomplete = len(gaps) > 0
	differences = r.correctedBySyncStatus(differences)
	for i := range differences {
		r.Differences = append(r.Differences, &differences[i])
	}
	e.app.Resources = append(e.app.Resources, r)
}
