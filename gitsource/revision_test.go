package gitsource_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/driftaudit/driftaudit/gitsource"
	"github.com/driftaudit/driftaudit/internal/testgit"
)

// commitNamed makes a commit whose one object has the given name.
func commitNamed(repository *testgit.Repository, branch, name string) string {
	return repository.CommitOn(branch, "Name it "+name, files{"app/a.yaml": configMap(name)})
}

func sourceAt(url, revision string) string {
	return fmt.Sprintf("{repoURL: %q, path: app, targetRevision: %q}", url, revision)
}

func TestRevisions(t *testing.T) {
	t.Parallel()
	server := testgit.NewServer(t)
	repository := server.NewRepository("fleet.git")
	commits := map[string]string{}
	for _, tag := range []string{"1.2", "v1.2.5", "v1.10.0", "v2.0.0-rc.1", "web/3.0.0", "web/3.1.0"} {
		commits[tag] = commitNamed(repository, "main", "at-"+tag)
		repository.Git("tag", "--annotate", "--message", "Release", tag)
	}
	untagged := commitNamed(repository, "main", "untagged")
	commitNamed(repository, "feature/x", "feature")
	commitNamed(repository, "9.x-maintenance", "maintenance")
	repository.Git("update-ref", "refs/pull/7/head", commitNamed(repository, "fork", "pulled"))
	repository.Git("branch", "--delete", "--force", "fork")
	commitNamed(repository, "main", "head")
	repository.Git("clone", "--quiet", ".", filepath.Join(server.Root, "clone"))
	ssh := testgit.NewSSHServer(t, server.Root)

	for transport, target := range map[string]string{"HTTP": repository.URL, "SSH": ssh.URL + "/fleet.git", "a bare folder": repository.Dir, "a clone": filepath.Join(server.Root, "clone")} {
		t.Run(transport, func(t *testing.T) {
			scenarios := map[string]scenario{
				"a missing branch": {source: sourceAt(fleetURL, "gone"), fails: fleetURL + " has no branch or tag gone"},
				"an empty range":   {source: sourceAt(fleetURL, "9.x"), fails: "has no tag in the range 9.x"},
				"no such prefix":   {source: sourceAt(fleetURL, "abcdef0"), fails: "has no branch, tag or commit abcdef0"},
				"a lost commit":    {source: sourceAt(fleetURL, strings.Repeat("a", 40)), fails: "does not have the commit aaaa", unavailable: true},
				"a tag prefix":     {source: "{path: app, targetRevision: 3.x, tagPrefix: web/}", names: "at-web/3.1.0"},
			}
			for revision, name := range map[string]string{
				"": "head", "HEAD": "head", "main": "head", "refs/heads/main": "head", "feature/x": "feature", "9.x-maintenance": "maintenance",
				"v1.2.5": "at-v1.2.5", "refs/tags/v1.2.5": "at-v1.2.5", "1.2": "at-1.2", "1.*": "at-v1.10.0", "~1.2": "at-v1.2.5", ">=2.0.0-0": "at-v2.0.0-rc.1",
				commits["1.2"]: "at-1.2", untagged: "untagged", untagged[:7]: "untagged", strings.ToUpper(untagged[:12]): "untagged",
			} {
				scenarios[fmt.Sprintf("%.16s gives %s", revision, name)] = scenario{source: sourceAt(fleetURL, revision), names: name}
			}
			if transport != "a clone" {
				scenarios["a pull request"] = scenario{source: sourceAt(fleetURL, "refs/pull/7/head"), names: "pulled"}
			}
			runScenarios(t, open(t, gitsource.Options{
				RepoMap:     []gitsource.Mapping{{Prefix: fleetURL, Target: target}},
				Credentials: []gitsource.Credential{template(login(ssh.URL, "", "sshPrivateKey", ssh.PrivateKey))},
				KnownHosts:  ssh.KnownHosts,
			}), scenarios)
		})
	}
}

func TestPinnedRevisionWinsAndHeadsTellsTheNewer(t *testing.T) {
	t.Parallel()
	f := newFixture(t, files{"app/a.yaml": configMap("old")})
	newer := commitNamed(f.Repository, "main", "new")
	client := open(t, f.options())
	r := request(t, sourceAt(fleetURL, "main"))
	r.Revisions = []string{f.head}
	equal(t, "rendered", names(t, render(t, client, r)), "old")

	heads, err := client.Heads(t.Context(), r)
	must(t, err)
	equal(t, "head", fmt.Sprint(heads), fmt.Sprint([]gitsource.Change{
		{RepoURL: fleetURL, SHA: newer, Subject: "Name it new", Time: testgit.Epoch.Add(time.Hour), Revisions: []string{newer}},
	}))
}

func TestFetchesOnceAndAsLittleAsItCan(t *testing.T) {
	t.Parallel()
	var seen traffic
	repository := testgit.NewServer(t, seen.record).NewRepository("fleet.git")
	var commits []string
	for i := range 8 {
		commits = append(commits, commitNamed(repository, "main", fmt.Sprint("n", i)))
	}
	var log journal
	options := gitsource.Options{CacheDir: t.TempDir(), Log: log.logger()}
	client := open(t, options)

	must(t, client.Probe(t.Context(), "", request(t, sourceAt(repository.URL, "main")).Sources[0]))
	equal(t, "a probe's requests", seen.take(), "refs")
	var group sync.WaitGroup
	for _, url := range []string{repository.URL, repository.URL, repository.URL + "/", strings.TrimSuffix(repository.URL, ".git")} {
		r := request(t, sourceAt(url, "main"))
		group.Go(func() {
			if _, err := client.Render(t.Context(), r); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	equal(t, "requests", seen.take(), "refs git-upload-pack")
	equal(t, "depths", log.take(t, "fetching", "depth"), "1")

	scenario{source: sourceAt(repository.URL, commits[2]), names: "n2"}.check(t, client)
	scenario{source: sourceAt(repository.URL, commits[1]), names: "n1"}.check(t, client)
	equal(t, "depths for commits that the server does not offer", log.take(t, "fetching", "depth"), "250")

	seen.take()
	scenario{source: sourceAt(repository.URL, commits[4]), names: "n4"}.check(t, open(t, options))
	equal(t, "requests of the next run", seen.take(), "")

	repository.Git("config", "uploadpack.allowReachableSHA1InWant", "true")
	client = open(t, gitsource.Options{Log: log.logger()})
	for i, commit := range commits {
		scenario{source: sourceAt(repository.URL, commit), names: fmt.Sprint("n", i)}.check(t, client)
	}
	equal(t, "depths where any commit may be asked for", log.take(t, "fetching", "depth"), "1 1 1 250")
	scenario{source: sourceAt(repository.URL, strings.Repeat("b", 40)), fails: "does not have the commit", unavailable: true}.check(t, client)
}

func TestSubmodules(t *testing.T) {
	t.Parallel()
	server := testgit.NewServer(t, testgit.RequirePassword("reader", canary))
	inner, middle, outer := server.NewRepository("libs/inner.git"), server.NewRepository("libs/middle.git"), server.NewRepository("team/fleet.git")
	module := func(path, url string) string {
		return fmt.Sprintf("[submodule %q]\n\tpath = %s\n\turl = %s\n", path, path, url)
	}
	pinned := inner.Commit("Start", files{"a.yaml": configMap("pinned")})
	inner.Commit("Move on", files{"a.yaml": configMap("newer")})
	outer.Commit("Start", files{
		".gitmodules": module("app/vendor", "../../libs/middle.git") + module("down/sub", server.URL+"/gone.git") + module("local/sub", inner.Dir),
		"app/vendor":  testgit.Submodule(middle.Commit("Start", files{".gitmodules": module("inner", inner.URL), "inner": testgit.Submodule(pinned)})),
		"app/z.yaml":  configMap("own"),
		"down/sub":    testgit.Submodule(pinned),
		"local/sub":   testgit.Submodule(pinned),
	})
	at := func(path string) string {
		return fmt.Sprintf("{repoURL: %q, path: %s, directory: {recurse: true}}", outer.URL, path)
	}
	runScenarios(t, open(t, gitsource.Options{Credentials: []gitsource.Credential{login(outer.URL, canary)}}), map[string]scenario{
		"nested, with the parent's login": {source: at("app"), names: "pinned own"},
		"as the path":                     {source: at("app/vendor/inner"), names: "pinned"},
		"turned off":                      {source: at("app"), settings: map[string]string{"reposerver.enable.git.submodule": "false"}, names: "own"},
		"one that is down":                {source: at("down"), fails: "the submodule down/sub", unavailable: true},
		"a local one":                     {source: at("local"), fails: "local path", unavailable: true},
	})
}

func TestLargeFilesAreNotTakenForTheirPointers(t *testing.T) {
	t.Parallel()
	repository := testgit.NewServer(t).NewRepository("fleet.git")
	repository.Commit("Start", files{"app/a.yaml": "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"})
	client := open(t, gitsource.Options{Credentials: []gitsource.Credential{{Data: map[string]string{"url": repository.URL, "enableLfs": "true"}}}})
	scenario{source: sourceAt(repository.URL, ""), fails: "app/a.yaml is kept in Git LFS", unavailable: true}.check(t, client)
}

func TestEmptyOrAbsentRepository(t *testing.T) {
	t.Parallel()
	server := testgit.NewServer(t)
	empty := server.NewRepository("empty.git")
	must(t, os.Mkdir(filepath.Join(server.Root, "plain"), 0o750))
	runScenarios(t, open(t, gitsource.Options{RepoMap: []gitsource.Mapping{{Prefix: origin, Target: server.Root}}}), map[string]scenario{
		"empty":          {source: sourceAt(empty.URL, ""), fails: "has no HEAD"},
		"an empty one":   {source: sourceAt(origin+"empty.git", ""), fails: "has no HEAD"},
		"absent":         {source: sourceAt(server.URL+"/gone.git", ""), fails: "does not exist, or is hidden", unavailable: true},
		"a plain folder": {source: sourceAt(origin+"plain", ""), fails: "not a Git repository", unavailable: true},
		"no scheme":      {source: sourceAt("example.com/fleet", ""), fails: "not the URL of a Git repository"},
		"another scheme": {source: sourceAt("ftp://example.com/fleet", ""), fails: "not supported", unavailable: true},
	})
}
