package audit

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/auditlog"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/mask"
)

// AuditLogs says where the API servers' audit logs are. Its JSON names are keys of the config file.
type AuditLogs struct { //nolint:revive // They are Kubernetes' audit logs, and not this package's logs.
	// Paths are files, folders, buckets' URLs, or "-" for Access.Stdin. They serve the clusters that have none of their own.
	Paths []string `json:"paths,omitempty"`
	// Clusters maps a destination's name or server to its own paths.
	Clusters map[string][]string `json:"clusters,omitempty"`
	// Pseudonyms has people's names replaced as they are read. They stay the same as long as the mask key does.
	Pseudonyms bool `json:"pseudonyms,omitempty"`
}

func (a AuditLogs) allPaths() []string {
	paths := slices.Clone(a.Paths)
	for _, cluster := range slices.Sorted(maps.Keys(a.Clusters)) {
		paths = append(paths, a.Clusters[cluster]...)
	}
	return paths
}

func (o Options) validateAuditLogs() error {
	var problems []error
	paths := o.AuditLogs.allPaths()
	if slices.Contains(paths, "") {
		problems = append(problems, errors.New("the audit log's path is empty"))
	}
	fromStdin := slices.DeleteFunc(slices.Concat(paths, o.Access.Snapshots), func(path string) bool { return path != "-" })
	if slices.Contains(paths, "-") && len(fromStdin) > 1 {
		problems = append(problems, errors.New("standard input can be read only once: give - for one snapshot or one audit log"))
	}
	if o.AuditLogs.Pseudonyms && len(o.MaskKey) == 0 {
		problems = append(problems, errors.New("pseudonyms need a mask key, which keeps them the same from run to run: give --mask-key"))
	}
	return errors.Join(problems...)
}

// checkAuditLogs spares a run that would fail at its end.
func (o Options) checkAuditLogs() error {
	if err := auditlog.Check(o.AuditLogs.allPaths(), o.Access.Stdin); err != nil {
		return optionsError{err}
	}
	return nil
}

// loggedCluster is what a run's inputs keep of one cluster's log, beside the Applications' timelines.
type loggedCluster struct {
	result.AuditLog
	Problems []string `json:"problems,omitempty"`
}

// addAuditLogs takes each cluster's coverage from the first shard that read its log.
func (t *tally) addAuditLogs(header inputsHeader) {
	run := &t.result.Run
	run.Pseudonyms = run.Pseudonyms || header.Pseudonyms
	for _, log := range header.AuditLogs {
		if !slices.ContainsFunc(run.AuditLogs, func(known result.AuditLog) bool { return known.Cluster == log.Cluster }) {
			run.AuditLogs = append(run.AuditLogs, log.AuditLog)
		}
		// The kind keeps the gap from covering any object.
		for _, problem := range log.Problems {
			t.installation.gaps = append(t.installation.gaps,
				result.Gap{Cluster: log.Cluster, Group: "audit.k8s.io", Kind: "Event", Reason: "audit log: " + problem})
		}
	}
}

func (o Options) diagnoseAuditLogs(ctx context.Context) (diagnoses []Diagnosis) {
	for _, path := range o.AuditLogs.allPaths() {
		sample, err := auditlog.Probe(ctx, path, o.Access.Stdin)
		diagnosis := Diagnosis{Subject: "audit log", Outcome: OutcomeOK, Message: fmt.Sprintf(
			"%s; a sample up to %s has %s, %d of them with bodies",
			counted(sample.Files, "file"), facts.Stamp(sample.Latest), counted(sample.Writes, "write"), sample.Bodies)}
		if sample.Name != "" {
			diagnosis.Subject += " " + sample.Name
		}
		switch {
		case err != nil:
			diagnosis.Outcome, diagnosis.Message = OutcomeFailure, mask.Text(err.Error())
			diagnosis.Fix = "Check the path, and let the job list and read the files there."
		case sample.Bodies == 0:
			diagnosis.Outcome = OutcomeWarning
			diagnosis.Fix = "Log writes at the level RequestResponse. Without bodies fewer people are named, and most reverted changes are not seen."
		}
		diagnoses = append(diagnoses, diagnosis)
	}
	return diagnoses
}
