package offer

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/check"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/internal/yamledit"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// Try applies a change to the evidence and judges again: the objects that it can bear on, here and in the other
// Applications that it reaches.
func (b *Bench) Try(finding check.Finding, change fix.Change) fix.Trial {
	edits := change.Live != nil || change.Deletes || change.Manifest != nil || change.Application != nil
	r := b.resources[change.Object]
	switch {
	case !edits && change.Syncs != nil:
		return b.trySync(finding, *change.Syncs)
	case !edits || (change.Application == nil && !canBeSupposed(r)):
		return fix.Trial{}
	}
	now := b.scopeOf(finding, change)
	then, err := b.changed(now, change)
	if err != nil {
		return fix.Trial{Failure: err.Error()}
	}
	trial := b.compare(now, then, change).judge(finding)
	if trial.Failure == "" {
		if trial.Others, trial.Failure = b.tryOnOthers(change); trial.Failure != "" {
			trial.Passed = false
		}
	}
	return trial
}

func canBeSupposed(r *facts.Resource) bool {
	return r != nil && r.Role != facts.Excluded && r.Role != facts.ManagedNamespace
}

// trySync needs no second judgement: the evidence already says what a sync does to each difference.
func (b *Bench) trySync(finding check.Finding, sync fix.Sync) fix.Trial {
	trial := fix.Trial{Passed: len(finding.Differences) > 0 && !b.app.Status.Operation.Failed()}
	own := map[*facts.Difference]bool{}
	for _, d := range finding.Differences {
		own[d], trial.Passed = true, trial.Passed && isChangedBySync(d, sync)
	}
	for _, r := range b.app.Resources {
		for _, d := range r.Differences {
			if d.Noise == nil && !own[d] && isChangedBySync(d, sync) {
				trial.AlsoSyncs = append(trial.AlsoSyncs, nameOf(d))
			}
		}
	}
	return trial
}

func isChangedBySync(d *facts.Difference, sync fix.Sync) bool {
	switch r := d.Resource; {
	case r.Role == facts.Extraneous:
		return sync.Prune && !argocd.HasOption(r.Live, "sync-options", "Prune=false")
	case r.Role != facts.Compared:
		return false
	case r.View == nil:
		return true
	default:
		return d.NextSync() != argocd.Keeps
	}
}

// scopeOf is the part of the Application that a change can bear on, as it is.
func (b *Bench) scopeOf(finding check.Finding, change fix.Change) facts.Supposition {
	scope, resources := facts.Supposition{Application: b.app.Application}, b.app.Resources
	if change.Application == nil {
		resources = []*facts.Resource{b.resources[change.Object]}
	}
	differs := func(d *facts.Difference) bool { return d.Noise == nil || d.Ignored() }
	for _, r := range resources {
		concerned := r.Key == change.Object || finding.Resource == nil || slices.ContainsFunc(r.Differences, differs)
		switch {
		case !concerned || !canBeSupposed(r):
		case r.Target != nil:
			scope.Targets = append(scope.Targets, r.Target)
		case r.Key == change.Object:
			scope.LiveOnly = append(scope.LiveOnly, r)
		}
	}
	return scope
}

var errDoesNotApply = errors.New("it does not apply to what was read")

func (b *Bench) changed(scope facts.Supposition, change fix.Change) (facts.Supposition, error) {
	var errs [3]error
	if change.Application != nil {
		scope.Application, errs[0] = withSpec(scope.Application, change.Application)
	}
	if change.Manifest != nil {
		scope.Targets, errs[1] = withManifest(scope.Targets, change)
	}
	if change.Deletes || change.Live != nil {
		scope.Live = map[kube.Key]*kube.Object{}
		scope.Live[change.Object], errs[2] = patched(b.resources[change.Object].Live, change)
	}
	if cmp.Or(errs[:]...) != nil {
		return scope, errDoesNotApply
	}
	return scope, nil
}

func withSpec(app *argocd.Application, ops []yamledit.Op) (*argocd.Application, error) {
	content := app.Object.Content()
	delete(content, "status")
	changed, err := yamledit.Apply(content, ops...)
	if err != nil {
		return nil, err
	}
	object, err := kube.NewObject(kube.Map(changed))
	if err != nil {
		return nil, err
	}
	edited, err := argocd.ParseApplication(object)
	edited.Status = app.Status
	return edited, err
}

func withManifest(targets []*argocd.Target, change fix.Change) ([]*argocd.Target, error) {
	targets = slices.Clone(targets)
	for i, target := range targets {
		if target.Key != change.Object {
			continue
		}
		content, err := yamledit.Apply(target.Content, change.Manifest...)
		if err != nil {
			return nil, err
		}
		targets[i] = new(*target)
		targets[i].Content = kube.Map(content)
	}
	return targets, nil
}

// patched gives nil for an object that is gone, as one is whose deletion waited only for its finalizers.
func patched(live *kube.Object, change fix.Change) (*kube.Object, error) {
	if live == nil || change.Deletes {
		return nil, nil
	}
	encoded, err := json.Marshal(change.Live)
	if err != nil {
		return nil, err
	}
	patch, err := jsonpatch.DecodePatch(encoded)
	if err != nil {
		return nil, err
	}
	if encoded, err = patch.Apply(live.JSON()); err != nil {
		return nil, err
	}
	content, err := kube.Decode(encoded)
	if metadata := kube.Map(content, "metadata"); err != nil || (metadata["deletionTimestamp"] != nil && metadata["finalizers"] == nil) {
		return nil, err
	}
	return kube.NewObject(content)
}
