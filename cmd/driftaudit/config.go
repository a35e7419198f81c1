package main

import (
	"encoding/json"
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/driftaudit/driftaudit/audit"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/mask"
	"github.com/driftaudit/driftaudit/report"
	"github.com/driftaudit/driftaudit/report/archive"
	"github.com/driftaudit/driftaudit/report/mail"
)

// config is the config file, with the variables and flags laid over it. It names where secrets are, and holds none.
type config struct {
	Kubeconfig          string            `json:"kubeconfig,omitempty"`
	Context             string            `json:"context,omitempty"`
	Snapshots           []string          `json:"snapshots,omitempty"`
	ArgoCDNamespace     string            `json:"argocdNamespace,omitempty"`
	ArgoCDVersion       string            `json:"argocdVersion,omitempty"`
	KubeVersion         string            `json:"kubeVersion,omitempty"`
	ClusterContexts     map[string]string `json:"clusterContexts,omitempty"`
	AllowedExecCommands []string          `json:"allowedExecCommands,omitempty"`
	CloudIdentity       cloudIdentity     `json:"cloudIdentity,omitzero"`
	MaskKeyFile         string            `json:"maskKeyFile,omitempty"`
	HideValues          bool              `json:"hideValues,omitempty"`
	Timeout             duration          `json:"timeout,omitempty"`

	argoCDAPI
	Plugins []plugin `json:"plugins,omitempty"`

	AuditLog audit.AuditLogs `json:"auditLog,omitzero"`

	NoGit               bool              `json:"noGit,omitempty"`
	CacheDir            string            `json:"cacheDir,omitempty"`
	RepoMap             []string          `json:"repoMap,omitempty"`
	Repositories        []repository      `json:"repositories,omitempty"`
	KnownHostsFile      string            `json:"knownHostsFile,omitempty"`
	TLSCertificateFiles map[string]string `json:"tlsCertificateFiles,omitempty"`
	Limits              limits            `json:"limits,omitzero"`

	audit.Policy

	Out         string          `json:"out,omitempty"`
	Formats     []report.Format `json:"formats,omitempty"`
	Baseline    string          `json:"baseline,omitempty"`
	Waivers     string          `json:"waivers,omitempty"`
	FailOn      result.Severity `json:"failOn,omitempty"`
	FailOnGaps  bool            `json:"failOnGaps,omitempty"`
	Archive     archive.Config  `json:"archive,omitzero"`
	Mail        mail.Config     `json:"mail,omitzero"`
	Pushgateway pushgateway     `json:"pushgateway,omitzero"`

	PullRequests []pullRequestServer `json:"pullRequests,omitempty"`

	Schedule string      `json:"schedule,omitempty"`
	TimeZone string      `json:"timeZone,omitempty"`
	Listen   string      `json:"listen,omitempty"`
	Shards   shardConfig `json:"shards,omitzero"`
	Log      logConfig   `json:"log,omitzero"`

	// These belong to one invocation, so the file has no key for them.
	whatIf     string
	upgradeTo  string
	mailDryRun bool
	image      string
	runOnStart bool
	openPR     bool
}

// cloudIdentity says where the token of our own workload identity may go.
type cloudIdentity struct {
	Clusters     []audit.CloudCluster `json:"clusters,omitempty"`
	Repositories []string             `json:"repositories,omitempty"`
}

type limits struct {
	FetchTimeout  duration `json:"fetchTimeout,omitempty"`
	RenderTimeout duration `json:"renderTimeout,omitempty"`
	RenderMemory  byteSize `json:"renderMemory,omitempty"`
	JudgeTimeout  duration `json:"judgeTimeout,omitempty"`
}

type pushgateway struct {
	URL      string            `json:"url,omitempty"`
	Job      string            `json:"job,omitempty"`
	Grouping map[string]string `json:"grouping,omitempty"`
}

type shardConfig struct {
	Count int      `json:"count,omitempty"`
	Parts string   `json:"parts,omitempty"`
	Wait  duration `json:"wait,omitempty"`

	shard   string
	runID   string
	noMerge bool
}

func defaultConfig() config { return config{Out: "driftaudit-reports", Listen: "127.0.0.1:8080"} }

// anchor makes the paths that a file gave relative to its folder, so that it means the same from anywhere.
func (c *config) anchor(dir string) {
	anchored := func(path string) string {
		if path == "" || path == "-" || filepath.IsAbs(path) || strings.Contains(path, "://") {
			return path
		}
		return filepath.Join(dir, path)
	}
	paths := []*string{
		&c.Kubeconfig, &c.MaskKeyFile, &c.CacheDir, &c.KnownHostsFile, &c.Out, &c.Baseline, &c.Waivers, &c.Shards.Parts,
		&c.ArgoCDTokenFile, &c.ArgoCDCAFile,
		&c.Archive.Location, &c.Archive.SigningKeyFile, &c.Mail.SMTP.CAFile, &c.Mail.SMTP.PasswordFile, &c.Mail.SMTP.OAuth.ClientSecretFile,
	}
	for _, list := range slices.AppendSeq([][]string{c.Snapshots, c.AuditLog.Paths}, maps.Values(c.AuditLog.Clusters)) {
		for i := range list {
			paths = append(paths, &list[i])
		}
	}
	for i := range c.Repositories {
		for _, secret := range c.Repositories[i].secrets() {
			paths = append(paths, &secret.File)
		}
	}
	for i := range c.PullRequests {
		paths = append(paths, &c.PullRequests[i].TokenFile, &c.PullRequests[i].CAFile)
	}
	for _, path := range paths {
		*path = anchored(*path)
	}
	for host, path := range c.TLSCertificateFiles {
		c.TLSCertificateFiles[host] = anchored(path)
	}
	for i, mapping := range c.RepoMap {
		// A colon marks a URL, also one like git@host:path.
		if prefix, target, _ := strings.Cut(mapping, "="); !strings.Contains(target, ":") && anchored(target) != target {
			// Join drops a final slash, which counts in a prefix.
			c.RepoMap[i] = prefix + "=" + anchored(target) + target[len(strings.TrimRight(target, "/")):]
		}
	}
}

// write gives the effective config as a config file, without the passwords that its URLs may hold.
func (c *config) write(w io.Writer) error {
	encoded, err := json.Marshal(c)
	if err != nil {
		return err
	}
	masked := quotedText.ReplaceAllFunc(encoded, func(quoted []byte) []byte {
		var text string
		_ = json.Unmarshal(quoted, &text)         // Marshal has just written it.
		quoted, _ = json.Marshal(mask.Text(text)) // A string always encodes.
		return quoted
	})
	text, err := yaml.JSONToYAML(masked)
	if err == nil {
		_, err = w.Write(text)
	}
	return err
}

var quotedText = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
