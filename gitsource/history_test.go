package gitsource_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/driftaudit/driftaudit/gitsource"
	"github.com/driftaudit/driftaudit/internal/testgit"
)

func history(t *testing.T, client *gitsource.Client, r gitsource.Request, limit int) ([]gitsource.Change, string) {
	t.Helper()
	changes, err := client.History(t.Context(), r, limit)
	must(t, err)
	subjects := make([]string, len(changes))
	for i, change := range changes {
		subjects[i] = change.Subject
	}
	return changes, strings.Join(subjects, ", ")
}

func TestHistoryFollowsWhatARenderReads(t *testing.T) {
	t.Parallel()
	repository := testgit.NewServer(t).NewRepository("fleet.git")
	repository.Commit("before the overlay", files{"old/kustomization.yaml": "resources: [a.yaml]", "old/a.yaml": configMap("one")})
	repository.Commit("add the overlay", files{"app/kustomization.yaml": "resources: [../old]"})
	repository.Commit("change the old base\n\nA body.", files{"old/a.yaml": configMap("two")})
	repository.Commit("add a base that is not used yet", files{"new/kustomization.yaml": "resources: [a.yaml]", "new/a.yaml": configMap("three")})
	switched := repository.Commit("switch bases", files{"app/kustomization.yaml": "resources: [../new]"})
	repository.Commit("change what is no longer used", files{"old/a.yaml": configMap("unused")})
	repository.Commit("add notes", files{"app/README.md": "x", "link": testgit.Link("app")})
	side := repository.CommitOn("side", "change on a branch", files{"new/a.yaml": configMap("four")})
	repository.Git("update-ref", "refs/heads/main", repository.Git("commit-tree", side+"^{tree}", "-p", "main", "-p", side, "-m", "merge the branch"))
	repository.Commit("change another Application", files{"other/a.yaml": configMap("other")})

	var log journal
	client, r := open(t, gitsource.Options{Log: log.logger()}), request(t, sourceAt(repository.URL, "main"))
	render(t, client, r)
	equal(t, "depth before History", log.take(t, "fetching", "depth"), "1")
	changes, subjects := history(t, client, r, 20)
	equal(t, "changes", subjects, "merge the branch, switch bases, change the old base, add the overlay")
	equal(t, "depth for History", log.take(t, "fetching", "depth"), "250")
	equal(t, "a change", changes[1].RepoURL+" "+changes[1].SHA, repository.URL+" "+switched)
	equal(t, "its time", changes[1].Time, testgit.Epoch.Add(4*time.Hour))

	var rendered []string
	for _, change := range changes {
		earlier := r
		earlier.Revisions = change.Revisions
		rendered = append(rendered, names(t, render(t, client, earlier)))
	}
	equal(t, "renders", strings.Join(rendered, " "), "four three two one")
	equal(t, "renders that History had not made", log.take(t, "rendering", "application"), "")

	_, subjects = history(t, client, r, 1)
	equal(t, "the latest change", subjects, "merge the branch")
	r.Revisions = []string{switched}
	_, subjects = history(t, client, r, 2)
	equal(t, "changes from a pinned commit", subjects, "switch bases, change the old base")
}

func TestHistoryOfSeveralSources(t *testing.T) {
	t.Parallel()
	f := newFixture(t, files{"extra/a.yaml": configMap("extra")})
	writeChartRepository(t, filepath.Join(f.root, "charts"), "", releases("web-1.0.0"))
	settings := testgit.Init(t, filepath.Join(f.root, "settings.git"))
	settings.Now = testgit.Epoch.Add(time.Minute)
	first := settings.Commit("first values", files{"prod.yaml": "a: 1"})
	added := f.Commit("add a file", files{"extra/b.yaml": configMap("more")})
	settings.Commit("second values", files{"prod.yaml": "a: 2"})
	settings.Commit("other values", files{"test.yaml": "a: 3"})
	f.Commit("remove a file", files{"extra/a.yaml": testgit.Deleted})

	client := open(t, f.options())
	r := request(t, "[{repoURL: '"+origin+"charts', chart: web, helm: {valueFiles: [$v/prod.yaml]}}, {repoURL: '"+origin+"settings.git', ref: v}, {path: extra}]")
	changes, subjects := history(t, client, r, 20)
	equal(t, "changes", subjects, "remove a file, second values, add a file, first values")
	equal(t, "revisions", strings.Join(changes[2].Revisions, " "), "1.0.0 "+first+" "+added)

	r.Sources = r.Sources[:1]
	r.Sources[0].Helm = nil
	_, subjects = history(t, client, r, 20)
	equal(t, "changes of a chart alone", subjects, "")
}

func TestFolderHistoryLeavesWhatLiesBetweenUnnamed(t *testing.T) {
	t.Parallel()
	repository := testgit.NewServer(t).NewRepository("fleet.git")
	repository.Commit("start", files{"base/a": "1"})
	repository.Commit("add", files{"app/deep/a": "1"})
	repository.Commit("release", files{"app/deep/a": "2"})
	base := repository.Commit("change the base", files{"base/a": "2", "app-two/a": "1"})
	repository.Commit("release again", files{"app/deep/a": "3"})
	client, r := open(t, gitsource.Options{}), request(t, "{repoURL: '"+repository.URL+"', path: ./app/, plugin: {name: vault}}")
	changes, err := client.FolderHistory(t.Context(), r, 4)
	must(t, err)
	var subjects []string
	for _, change := range changes {
		subjects = append(subjects, change.Subject)
	}
	equal(t, "changes", strings.Join(subjects, ", "), "release again, , release, add")
	equal(t, "what lies between", changes[1].Revisions[0], base)
}
