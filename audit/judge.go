package audit

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/check"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/offer"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// Judge judges these inputs alone.
func (in *Inputs) Judge() (*result.Result, error) {
	return Judge(func(yield func(*Inputs, error) bool) { yield(in, nil) })
}

// Judge explains the differences in one run's inputs, or in those of its shards. It holds one Inputs at a time.
// The Applications of a shard that is missing are failed.
func Judge(inputs iter.Seq2[*Inputs, error]) (*result.Result, error) { return JudgeAfter(nil, inputs) }

// JudgeAfter is Judge for a run that follows baseline, which may be nil. It also looks for the baseline's findings, so
// that report.Review can tell how each one ended, and it keeps a fight that is caught between two rounds.
func JudgeAfter(baseline *result.Result, inputs iter.Seq2[*Inputs, error]) (*result.Result, error) {
	var t *tally
	for in, err := range inputs {
		if err != nil {
			return nil, err
		}
		if t == nil {
			t = newTally(in)
			t.follow(baseline)
		}
		if err := t.add(in); err != nil {
			return nil, err
		}
	}
	if t == nil {
		return nil, errors.New("there are no inputs to judge")
	}
	return t.conclude(), nil
}

// tally adds up the shards of one run.
type tally struct {
	result   *result.Result
	policy   Policy
	shards   map[int]bool
	count    int
	verdicts map[result.ApplicationID]*verdict
	// elsewhere holds the Applications that a shard knew of and left to another.
	elsewhere   map[result.ApplicationID]*verdict
	systemRules map[string]*check.RuleUse
	// installation holds the findings and gaps that belong to no Application.
	installation verdict
	clusters     map[string]result.Cluster
	fleet        offer.Fleet
	earlier      earlierRun
}

func newTally(first *Inputs) *tally {
	plane, settings := first.snapshot.ControlPlane, first.settings(nil)
	t := &tally{
		policy: first.header.Policy, count: max(first.header.Shard.Count, 1), shards: map[int]bool{},
		verdicts: map[result.ApplicationID]*verdict{}, elsewhere: map[result.ApplicationID]*verdict{},
		systemRules: map[string]*check.RuleUse{}, clusters: map[string]result.Cluster{},
	}
	t.result = &result.Result{SchemaVersion: result.SchemaVersion, Run: result.Run{
		Time: plane.Time, ToolVersion: first.header.ToolVersion, Live: plane.Live, MaskKeyID: plane.MaskKeyID,
		ArgoCD: result.ArgoCD{
			Version: settings.Version.String(), Namespace: settings.Namespace, TrackingMethod: settings.Tracking.Method,
			URL: settings.Data["url"], Exclusions: settings.Data["resource.exclusions"], Inclusions: settings.Data["resource.inclusions"],
		},
	}}
	t.installation.findings = check.InvalidSettings(settings)
	return t
}

func (t *tally) add(in *Inputs) error {
	shard := in.header.Shard
	switch {
	case max(shard.Count, 1) != t.count || in.snapshot.ControlPlane.Namespace != t.result.Run.ArgoCD.Namespace:
		return errors.New("the inputs are not the shards of one run")
	case t.shards[shard.Index]:
		return fmt.Errorf("shard %d was given twice", shard.Index)
	}
	t.shards[shard.Index] = true
	installation := in.indexed
	if installation == nil {
		installation = facts.NewInstallation(in.snapshot, in.settings(nil), t.policy.tables(), in.entries())
	}
	verdicts := make([]*verdict, len(installation.Entries))
	copy(verdicts, in.judged)
	inParallel(len(verdicts), processors(), func(i int) {
		if verdicts[i] == nil {
			verdicts[i] = judgeEntry(installation, installation.Entries[i], t.policy)
		}
	})
	t.recheck(installation, verdicts)
	for _, rule := range installation.Settings.Rules {
		t.useOf(rule)
	}
	read := map[int]bool{}
	for i, entry := range installation.Entries {
		if entry.OtherShard {
			t.elsewhere[verdicts[i].application.ID] = verdicts[i]
			continue
		}
		t.verdicts[verdicts[i].application.ID] = verdicts[i]
		read[entry.Cluster] = read[entry.Cluster] || entry.Excluded == ""
		for _, use := range verdicts[i].systemRules {
			t.useOf(use.Rule).Add(use)
		}
	}
	for index, cluster := range installation.Clusters {
		t.addCluster(cluster, installation.Settings, read[index])
	}
	t.addRun(in)
	t.fleet.Add(installation)
	t.addAuditLogs(in.header)
	if in.upgradeTo().Known() {
		t.result.Upgrade = in.previewUpgrade(installation, t.result.Upgrade)
	}
	if len(in.header.Proposal) > 0 {
		t.result.WhatIf = in.whatIf(installation, t.result.WhatIf)
	}
	return nil
}

func (t *tally) useOf(rule *argocd.Rule) *check.RuleUse {
	if t.systemRules[rule.ID] == nil {
		t.systemRules[rule.ID] = check.NewRuleUse(rule)
	}
	return t.systemRules[rule.ID]
}

func (t *tally) addRun(in *Inputs) {
	res, plane := t.result, in.snapshot.ControlPlane
	res.Warnings = slices.Concat(res.Warnings, plane.Warnings, in.header.Warnings)
	res.Run.Incomplete = cmp.Or(res.Run.Incomplete, in.header.Incomplete)
	if plane.Time.After(res.Run.Time) {
		res.Run.Time = plane.Time
	}
	if plane.OtherNamespacesUnread {
		t.installation.gaps = append(t.installation.gaps, result.Gap{
			Group: "argoproj.io", Kind: "Application", Reason: "Applications may be listed only in the namespace " + plane.Namespace,
		})
	}
}

func (t *tally) addCluster(cluster *facts.Cluster, settings *argocd.Settings, read bool) {
	described := t.clusters[cluster.Name]
	described = result.Cluster{
		Name: cluster.Name, Server: cluster.Server, UID: cmp.Or(described.UID, cluster.UID), KubeVersion: cmp.Or(described.KubeVersion, cluster.KubeVersion),
		ReadBy: cmp.Or(described.ReadBy, cluster.ReadBy), Problem: cmp.Or(described.Problem, cluster.Problem), Kinds: described.Kinds,
	}
	defer func() { t.clusters[cluster.Name] = described }()
	if !read || cluster.Problem != "" {
		return
	}
	for _, kind := range cluster.Kinds() {
		listed := slices.ContainsFunc(described.Kinds, func(other result.KindListing) bool { return other.Group == kind.Group && other.Kind == kind.Kind })
		switch {
		case kind.Problem != "" && settings.ExcludedBy(kube.Key{Group: kind.Group, Kind: kind.Kind}, cluster.Server) == "":
			t.installation.gaps = append(t.installation.gaps, result.Gap{Cluster: cluster.Name, Group: kind.Group, Kind: kind.Kind, Reason: kind.Problem})
		case !listed && (kind.Count > 0 || kind.ResourceVersion != ""):
			described.Kinds = append(described.Kinds, result.KindListing{Group: kind.Group, Kind: kind.Kind, Count: kind.Count, ResourceVersion: kind.ResourceVersion})
		}
	}
	for _, object := range cluster.Ownerless {
		finding := check.Ownerless(object)
		finding.Cluster = cluster.Name
		t.installation.findings = append(t.installation.findings, finding)
	}
}
