package gitsource_test

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/driftaudit/driftaudit/gitsource"
	"github.com/driftaudit/driftaudit/internal/testgit"
)

// BenchmarkMonorepo renders 600 Applications of 12 Deployments from one repository: a third each of plain files, Helm
// and Kustomize.
func BenchmarkMonorepo(b *testing.B) {
	const applications = 600
	content, requests := files{}, make([]gitsource.Request, applications)
	repository := testgit.NewServer(b).NewRepository("fleet.git")
	for i := range requests {
		dir := fmt.Sprint("apps/app-", i)
		for name, text := range benchmarkApplication(i) {
			content[dir+"/"+name] = text
		}
		requests[i] = request(b, fmt.Sprintf("{repoURL: %q, path: %s}", repository.URL, dir))
	}
	repository.Commit("Start", content)
	run := func(b *testing.B, cacheDir string) {
		client, err := gitsource.Open(gitsource.Options{CacheDir: cacheDir, WorkerCommand: workerCommand(b)})
		must(b, err)
		var group errgroup.Group
		group.SetLimit(4)
		for _, r := range requests {
			group.Go(func() error {
				_, err := client.Render(b.Context(), r)
				return err
			})
		}
		must(b, group.Wait())
		must(b, client.Close())
	}
	b.Run("cold", func(b *testing.B) {
		for b.Loop() {
			run(b, "")
		}
	})
	b.Run("warm", func(b *testing.B) {
		cacheDir := b.TempDir()
		run(b, cacheDir)
		for b.Loop() {
			run(b, cacheDir)
		}
	})
}

func benchmarkApplication(number int) files {
	content, names := files{}, make([]string, 12)
	for i := range names {
		names[i] = fmt.Sprintf("part-%d.yaml", i)
		content[names[i]] = strings.ReplaceAll(deployment, "web", fmt.Sprintf("app-%d-%d", number, i))
	}
	switch number % 3 {
	case 1:
		return merged(under("templates", content), files{"Chart.yaml": "{apiVersion: v2, name: app, version: 1.0.0}", "values.yaml": "a: 1"})
	case 2:
		return merged(under("base", content), files{
			"base/kustomization.yaml": "resources: [" + strings.Join(names, ", ") + "]",
			"kustomization.yaml":      fmt.Sprintf("resources: [base]\nnamespace: prod\npatches: [{patch: %q}]", content[names[0]]),
		})
	}
	return content
}
