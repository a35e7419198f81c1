package helm

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/driftaudit/driftaudit/gitsource/internal/job"
)

func missingDependencies(parent *chart.Chart) []string {
	var missing []string
	for _, wanted := range parent.Metadata.Dependencies {
		if !slices.ContainsFunc(parent.Dependencies(), func(c *chart.Chart) bool { return c.Name() == wanted.Name }) {
			missing = append(missing, wanted.Name)
		}
	}
	return missing
}

// dependencyBuilder does the work of `helm dependency build` in memory.
type dependencyBuilder struct {
	files           job.Files
	dir             string
	passCredentials bool
}

func (b dependencyBuilder) build(files Chart, parent *chart.Chart) (Chart, error) {
	var fetched Chart
	var inPlace []string
	seen := map[[3]string]bool{}
	for i, dependency := range parent.Metadata.Dependencies {
		if dependency.Repository == "" {
			inPlace = append(inPlace, dependency.Name)
			continue
		}
		version, err := lockedVersion(parent.Lock, i, dependency)
		key := [3]string{dependency.Repository, dependency.Name, version}
		var added Chart
		if err == nil && !seen[key] {
			seen[key] = true
			added, err = b.fetch(dependency, version, fmt.Sprintf("charts/dependency-%d", i))
		}
		if err != nil {
			return nil, fmt.Errorf("the dependency %s: %w", dependency.Name, err)
		}
		fetched = append(fetched, added...)
	}
	// Helm deletes the archives that it did not just fetch.
	kept := slices.DeleteFunc(slices.Clone(files), func(file File) bool {
		isArchive := path.Dir(file.Name) == "charts" && path.Ext(file.Name) == ".tgz"
		return isArchive && !slices.ContainsFunc(inPlace, func(name string) bool { return strings.HasPrefix(file.Name, "charts/"+name+"-") })
	})
	return append(kept, fetched...), nil
}

// lockedVersion relies on Helm writing a lock file in the order of the chart's own list.
func lockedVersion(lock *chart.Lock, index int, wanted *chart.Dependency) (string, error) {
	if lock == nil {
		return wanted.Version, nil
	}
	if index < len(lock.Dependencies) {
		locked := lock.Dependencies[index]
		if locked != nil && locked.Name == wanted.Name &&
			(wanted.Version == "" || locked.Version == wanted.Version || chartutil.IsCompatibleRange(wanted.Version, locked.Version)) {
			return locked.Version, nil
		}
	}
	return "", errors.New("the chart's lock file is out of date; run `helm dependency update`")
}

func (b dependencyBuilder) fetch(dependency *chart.Dependency, version, target string) (Chart, error) {
	folder, isLocal := strings.CutPrefix(dependency.Repository, "file://")
	if !isLocal {
		answer := b.files.Host.Ask(job.Query{
			Op:              job.OpChart,
			Root:            job.Root{URL: dependency.Repository, Revision: version},
			Path:            dependency.Name,
			PassCredentials: b.passCredentials,
		})
		return Chart{{Name: target + ".tgz", Data: answer.Data}}, answer.Failure.Err()
	}
	dir, err := job.Join(b.dir, folder)
	if err != nil || path.IsAbs(folder) {
		return nil, fmt.Errorf("%s leads outside the repository", dependency.Repository)
	}
	files, err := ReadChart(b.files, dir)
	for i := range files {
		files[i].Name = path.Join(target, files[i].Name)
	}
	return files, err
}
