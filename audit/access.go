package audit

import (
	"errors"
	"io/fs"
	"log/slog"

	"github.com/driftaudit/driftaudit/audit/internal/snapshot"
	"github.com/driftaudit/driftaudit/internal/mask"
)

func (a Access) options(masker *mask.Masker, log *slog.Logger) snapshot.Options {
	options := snapshot.Options{
		Masker: masker, Log: log,
		Kubeconfig: a.Kubeconfig, Context: a.Context, ArgoCDNamespace: a.ArgoCDNamespace,
		ClusterContexts: a.ClusterContexts, AllowedExecCommands: a.AllowedExecCommands,
	}
	for _, cluster := range a.CloudClusters {
		options.CloudClusters = append(options.CloudClusters, snapshot.CloudCluster(cluster))
	}
	return options
}

// open reads the snapshot files or, where there are none, prepares to read the cluster.
func (a Access) open(masker *mask.Masker, log *slog.Logger) (snapshot.Source, error) {
	options := a.options(masker, log)
	if len(a.Snapshots) > 0 {
		source, err := snapshot.OpenFiles(a.Snapshots, a.Stdin, options)
		if errors.Is(err, fs.ErrNotExist) {
			err = optionsError{err}
		}
		return source, err
	}
	source, err := snapshot.OpenLive(options)
	if err != nil {
		return nil, optionsError{err}
	}
	return source, nil
}
