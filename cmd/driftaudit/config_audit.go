package main

import (
	"bytes"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/driftaudit/driftaudit/audit"
	"github.com/driftaudit/driftaudit/gitsource"
	"github.com/driftaudit/driftaudit/internal/job"
	"github.com/driftaudit/driftaudit/internal/textfile"
)

// auditOptions reads the keys and credentials that the config names. It reports every fault at once.
func (c *config) auditOptions(term *terminal) (audit.Options, error) {
	git, gitErr := c.gitOptions()
	maskKey, keyErr := readMaskKey(c.MaskKeyFile)
	api, apiErr := c.apiOptions()
	standIns, shown, pluginErr := c.pluginOptions()
	git.Log, git.Plugins = term.log, standIns
	options := audit.Options{
		Access: audit.Access{
			Snapshots: c.Snapshots, Stdin: term.stdin, Kubeconfig: c.Kubeconfig, Context: c.Context,
			ArgoCDNamespace: c.ArgoCDNamespace, ClusterContexts: c.ClusterContexts, AllowedExecCommands: c.AllowedExecCommands,
			CloudClusters: c.CloudIdentity.Clusters, ArgoCDAPI: api,
		},
		Git: git, NoGit: c.NoGit, ArgoCDVersion: c.ArgoCDVersion, KubeVersion: c.KubeVersion, MaskKey: maskKey, ShowPluginValues: shown,
		AuditLogs: c.AuditLog, HideValues: c.HideValues, Policy: c.Policy, WhatIf: c.whatIf, UpgradeTo: c.upgradeTo, ToolVersion: toolVersion(), Log: term.log,
		JudgeTimeout: time.Duration(c.Limits.JudgeTimeout),
	}
	return options, errors.Join(gitErr, keyErr, apiErr, pluginErr, options.Validate(), c.checkInputs())
}

// checkInputs looks at the files that the audit itself will open.
func (c *config) checkInputs() error {
	problems := []error{exists("--what-if", c.whatIf)}
	if c.CacheDir != "" {
		problems = append(problems, about("--cache-dir", checkWritable(c.CacheDir)))
	}
	if len(c.Snapshots) == 0 {
		problems = append(problems, exists("--kubeconfig", c.Kubeconfig))
	}
	for _, path := range c.Snapshots {
		if path == "" {
			problems = append(problems, errors.New("--snapshot: the path is empty"))
		} else if path != "-" {
			problems = append(problems, exists("--snapshot", path))
		}
	}
	return errors.Join(problems...)
}

func exists(flag, path string) error {
	if path == "" {
		return nil
	}
	_, err := os.Stat(path)
	return about(flag, err)
}

// about names the setting that err, if there is one, comes from.
func about(setting string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", setting, err)
}

func readMaskKey(path string) ([]byte, error) {
	const shortest = 16
	if path == "" {
		return nil, nil
	}
	key, err := os.ReadFile(path)
	// An editor's line break does not make another key.
	if key = bytes.TrimRight(key, "\r\n"); err == nil && len(key) < shortest {
		err = fmt.Errorf("%s has under %d bytes, so masked values could be guessed: use `openssl rand -hex 32`", path, shortest)
	}
	return key, about("--mask-key", err)
}

func (c *config) gitOptions() (gitsource.Options, error) {
	worker, err := workerCommand()
	problems := []error{err}
	options := gitsource.Options{
		CacheDir: c.CacheDir, WorkerCommand: worker, TLSCertificates: map[string]string{},
		FetchTimeout: time.Duration(c.Limits.FetchTimeout), RenderTimeout: time.Duration(c.Limits.RenderTimeout),
		RenderMemory: int64(c.Limits.RenderMemory), WorkloadIdentityURLs: slices.Clone(c.CloudIdentity.Repositories),
	}
	for _, mapping := range c.RepoMap {
		prefix, target, _ := strings.Cut(mapping, "=")
		if prefix == "" || target == "" {
			problems = append(problems, fmt.Errorf("--repo-map: %q is not PREFIX=OTHER", mapping))
		}
		options.RepoMap = append(options.RepoMap, gitsource.Mapping{Prefix: prefix, Target: target})
	}
	for i, repo := range c.Repositories {
		credential, err := repo.credential()
		options.Credentials = append(options.Credentials, credential)
		problems = append(problems, about(fmt.Sprintf("repositories[%d]", i), err))
		if repo.UseAzureWorkloadIdentity {
			options.WorkloadIdentityURLs = append(options.WorkloadIdentityURLs, repo.URL)
		}
	}
	if c.KnownHostsFile != "" {
		hosts, err := textfile.ReadFile(c.KnownHostsFile)
		options.KnownHosts = string(hosts)
		problems = append(problems, about("knownHostsFile", err))
	}
	for host, path := range c.TLSCertificateFiles {
		certificates, err := textfile.ReadFile(path)
		if err == nil && !x509.NewCertPool().AppendCertsFromPEM(certificates) {
			err = fmt.Errorf("%s holds no PEM certificate", path)
		}
		options.TLSCertificates[host] = string(certificates)
		problems = append(problems, about("tlsCertificateFiles", err))
	}
	return options, errors.Join(problems...)
}

// limited ends ctx at --timeout.
func (c *config) limited(ctx context.Context) (context.Context, context.CancelFunc) {
	return job.WithTimeout(ctx, time.Duration(c.Timeout))
}
