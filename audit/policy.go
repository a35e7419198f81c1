package audit

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/glob"
	"github.com/driftaudit/driftaudit/audit/internal/snapshot"
	"github.com/driftaudit/driftaudit/audit/internal/triage"
)

var kubeVersionPattern = regexp.MustCompile(`^v?\d+\.\d+`)

// Validate says what is wrong with the options, as far as that shows without reading a cluster or a repository.
func (o Options) Validate() error {
	problems := []error{o.Policy.Validate(), o.Access.validateCloudClusters(), o.Access.validateAPI(), o.validateAuditLogs()}
	if o.ArgoCDVersion != "" {
		_, err := argocd.ParseVersion(o.ArgoCDVersion)
		problems = append(problems, err)
	}
	if _, err := o.upgradeTarget(); err != nil {
		problems = append(problems, err)
	}
	if o.KubeVersion != "" && !kubeVersionPattern.MatchString(o.KubeVersion) {
		problems = append(problems, fmt.Errorf("%q is not a Kubernetes version such as v1.34.3", o.KubeVersion))
	}
	if o.Shard != (Shard{}) && (o.Shard.Index < 0 || o.Shard.Index >= o.Shard.Count) {
		problems = append(problems, fmt.Errorf("there is no shard %d of %d", o.Shard.Index, o.Shard.Count))
	}
	if err := errors.Join(problems...); err != nil {
		return optionsError{err}
	}
	return nil
}

// Validate says what is wrong with the policy.
func (p Policy) Validate() error {
	var problems []error
	complain := func(format string, arguments ...any) { problems = append(problems, fmt.Errorf(format, arguments...)) }
	patterns := slices.Concat(p.Select.Applications, p.Select.Projects, p.Select.Namespaces, p.Select.Clusters)
	if _, err := labels.Parse(p.Select.Labels); err != nil {
		complain("select.labels: %w", err)
	}
	for _, id := range slices.Sorted(maps.Keys(p.Checks)) {
		if !slices.ContainsFunc(Checks(), func(c Check) bool { return c.ID == id }) {
			complain("checks: there is no check %q; `driftaudit explain` lists them", id)
		} else if severity := p.Checks[id].Severity; severity != "" && severity.Rank() < 0 {
			complain("checks.%s: %q is no severity", id, severity)
		}
	}
	for i, manager := range p.Managers {
		if patterns = append(patterns, manager.Name); manager.Name == "" || !slices.Contains(triage.Classes, triage.Class(manager.Class)) {
			complain("managers[%d] needs a name, and a class out of %v", i, triage.Classes)
		}
	}
	for i, sensitive := range p.SensitivePaths {
		if patterns = append(patterns, sensitive.Kind); sensitive.Path == "" || sensitive.Severity.Rank() < 0 {
			complain("sensitivePaths[%d] needs a path and a severity", i)
		}
	}
	for _, pattern := range patterns {
		if err := glob.Check(pattern); err != nil {
			complain("the pattern %q is malformed: %w", pattern, err)
		}
	}
	return errors.Join(problems...)
}

func (p Policy) tables() *triage.Tables {
	var managers []triage.Manager
	for _, manager := range p.Managers {
		managers = append(managers, triage.Manager{Names: []string{manager.Name}, Class: triage.Class(manager.Class), Jobs: manager.Paths})
	}
	var paths []triage.Sensitive
	for _, sensitive := range p.SensitivePaths {
		paths = append(paths, triage.Sensitive{Kind: sensitive.Kind, Path: sensitive.Path, Severity: sensitive.Severity})
	}
	return triage.New(managers, paths)
}

func (p Policy) teamOf(app *argocd.Application) string {
	return cmp.Or(app.Metadata.Labels[cmp.Or(p.TeamLabel, "team")], app.Spec.Project)
}

// excludes says why the selector leaves an Application out, or gives "".
func (s Selector) excludes(app *argocd.Application, cluster *snapshot.Cluster) string {
	picks := func(patterns []string, values ...string) bool {
		return len(patterns) == 0 || slices.ContainsFunc(values, func(value string) bool { return glob.Any(patterns, value) })
	}
	selector, err := labels.Parse(s.Labels)
	switch {
	case !picks(s.Applications, app.ID(), app.Metadata.Name):
		return "its name is not selected"
	case !picks(s.Projects, app.Spec.Project):
		return "its project is not selected"
	case !picks(s.Namespaces, app.Spec.Destination.Namespace):
		return "its destination namespace is not selected"
	case !picks(s.Clusters, cluster.Name, cluster.Server):
		return "its cluster is not selected"
	case err == nil && !selector.Matches(labels.Set(app.Metadata.Labels)):
		return "its labels are not selected"
	}
	return ""
}

// of gives the index of the shard that audits an Application.
func (s Shard) of(id string) int {
	if s.Count <= 1 {
		return 0
	}
	sum := sha256.Sum256([]byte(id))
	return int(binary.BigEndian.Uint32(sum[:])>>1) % s.Count
}
