package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/gitsource"
	"github.com/driftaudit/driftaudit/report"
)

// load gives the config of `driftaudit run` with a file in dir.
func load(t *testing.T, dir, file string, args ...string) *config {
	t.Helper()
	path := filepath.Join(dir, "config.yaml")
	must(t, os.WriteFile(path, []byte(file), 0o600))
	groups := []flagGroup{(*config).auditFlags, (*config).gateFlags}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.String(configFlag, "", "")
	bind(&config{}, flags, groups)
	must(t, flags.Parse(append(args, "--config", path)))
	cfg, err := loadConfig(flags, groups)
	must(t, err)
	return cfg
}

func TestFlagsWinThenVariablesThenTheFile(t *testing.T) {
	t.Setenv("DRIFTAUDIT_CONTEXT", "variable")
	t.Setenv("DRIFTAUDIT_ARGOCD_NAMESPACE", "variable")
	t.Setenv("DRIFTAUDIT_PROJECT", "a, b")
	t.Setenv("DRIFTAUDIT_CLUSTER", "variable")
	t.Setenv("DRIFTAUDIT_KUBE_VERSION", "")
	cfg := load(t, t.TempDir(), `
context: file
argocdNamespace: file
kubeVersion: 1.30
select: {projects: [file], clusters: [file], applications: [file]}
formats: [junit]
failOn: high
failOnGaps: true
timeout: 5m
`, "--context=flag", "--cluster={x,y}", "--cluster=z", "--format=sarif", "--fail-on=", "--fail-on-gaps=false", "--timeout=0")

	equal(t, "texts", []string{cfg.Context, cfg.ArgoCDNamespace, cfg.KubeVersion, cfg.Out}, []string{"flag", "variable", "1.30", "driftaudit-reports"})
	equal(t, "lists", [][]string{cfg.Select.Clusters, cfg.Select.Projects, cfg.Select.Applications}, [][]string{{"{x,y}", "z"}, {"a", "b"}, {"file"}})
	equal(t, "formats", cfg.Formats, []report.Format{report.SARIF})
	if cfg.FailOn != result.Severity("") || cfg.FailOnGaps || cfg.Timeout != 0 {
		t.Errorf("a flag did not switch off what the file set: %+v", cfg)
	}
}

func TestPathsInTheFileStartAtItsFolder(t *testing.T) {
	dir := t.TempDir()
	cfg := load(t, dir, `
snapshots: [dump.json, "-"]
waivers: waivers.yaml
archive: {location: "s3://bucket/prefix"}
repoMap: ["https://a/=clones/", "https://b/=git@c:d/", "https://e/=https://f/"]
repositories: [{url: "https://a/", password: {file: token}}]
`, "--baseline=report.json")
	in := func(name string) string { return filepath.Join(dir, name) }
	equal(t, "paths",
		append(cfg.Snapshots, cfg.Waivers, cfg.Archive.Location, cfg.Repositories[0].Password.File, cfg.Baseline),
		[]string{in("dump.json"), "-", in("waivers.yaml"), "s3://bucket/prefix", in("token"), "report.json"})
	equal(t, "repoMap", cfg.RepoMap, []string{"https://a/=" + in("clones") + "/", "https://b/=git@c:d/", "https://e/=https://f/"})
}

func TestCredentialsAndLimitsReachTheAuditButNotTheEffectiveConfig(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "key"), []byte("\ufeffMARKED key\r\n"), 0o600))
	t.Setenv("GIT_TOKEN", "MARKED token")
	cfg := load(t, dir, `
limits: {fetchTimeout: 90s, renderMemory: 512MiB}
repositories:
  - {url: "https://a/", template: true, password: {env: GIT_TOKEN}, proxy: "http://me:MARKED@proxy:3128", insecure: yes}
  - {url: "git@b:c", sshPrivateKey: {file: key}, githubAppID: 12}
`, "--pushgateway=https://me:MARKED@gateway/", "--repo-map=https://a/=https://me:MARKED@b/")
	options, err := cfg.auditOptions(newTerminal(nil, io.Discard, io.Discard))
	must(t, err)
	equal(t, "credentials", options.Git.Credentials, []gitsource.Credential{
		{Template: true, Data: map[string]string{"url": "https://a/", "password": "MARKED token", "proxy": "http://me:MARKED@proxy:3128", "insecure": "true"}},
		{Data: map[string]string{"url": "git@b:c", "sshPrivateKey": "MARKED key", "githubAppID": "12"}},
	})
	equal(t, "limits", []int64{int64(options.Git.FetchTimeout), options.Git.RenderMemory}, []int64{int64(90 * time.Second), 512 << 20})

	var effective strings.Builder
	must(t, cfg.write(&effective))
	if strings.Contains(effective.String(), "MARKED") {
		t.Errorf("a secret is in:\n%s", &effective)
	}
	again := load(t, dir, effective.String())
	equal(t, "limits, read back", again.Limits, cfg.Limits)
	equal(t, "a repository, read back", again.Repositories[1], cfg.Repositories[1])
}

func TestSizeWithoutAUnitIsRefused(t *testing.T) {
	for _, text := range []string{"512", "512m", "-1Gi", "much"} {
		if err := new(byteSize).UnmarshalText([]byte(text)); err == nil {
			t.Errorf("%s was taken", text)
		}
	}
}
