package main

import (
	"strings"

	"github.com/spf13/pflag"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report"
)

// auditFlags are those of every command that runs the whole job.
func (c *config) auditFlags(f *pflag.FlagSet) {
	c.clusterFlags(f)
	c.renderFlags(f)
	c.selectFlags(f)
	c.auditLogFlags(f)
	c.deliveryFlags(f)
}

func (c *config) clusterFlags(f *pflag.FlagSet) {
	f.StringVar(&c.Kubeconfig, "kubeconfig", c.Kubeconfig, "kubeconfig `FILE`, as for kubectl; in a pod, the service account is the default")
	f.StringVar(&c.Context, "context", c.Context, "kubeconfig context `NAME` of the cluster that runs Argo CD")
	f.StringArrayVar(&c.Snapshots, "snapshot", c.Snapshots, "read this `PATH` instead of a cluster: a snapshot or kubectl's output, a folder, or -; repeatable")
	f.StringVar(&c.ArgoCDNamespace, "argocd-namespace", c.ArgoCDNamespace, "`NAMESPACE` of Argo CD, where a cluster has several")
	c.apiFlags(f)
	f.StringVar(&c.MaskKeyFile, "mask-key", c.MaskKeyFile, "`FILE` with the key that masks secret values; random without it")
	f.BoolVar(&c.HideValues, "hide-values", c.HideValues, "also mask ConfigMap data, variables, arguments and annotations, in all that is written")
	f.Var(&c.Timeout, "timeout", "stop reading and judging after this long; an audit still reports what it has, marked incomplete")
}

func (c *config) renderFlags(f *pflag.FlagSet) {
	f.StringVar(&c.ArgoCDVersion, "argocd-version", c.ArgoCDVersion, "`VERSION` of Argo CD, instead of that in its controller's image")
	f.StringVar(&c.KubeVersion, "kube-version", c.KubeVersion, "Kubernetes `VERSION` for Helm, where the snapshot does not say")
	f.StringArrayVar(&c.RepoMap, "repo-map", c.RepoMap, "rewrite the start of Git and chart URLs: `PREFIX=OTHER`, to a URL or a folder; repeatable")
	f.StringVar(&c.CacheDir, "cache-dir", c.CacheDir, "keep clones and renders in `DIR` between runs")
}

func (c *config) selectFlags(f *pflag.FlagSet) {
	s := &c.Select
	f.BoolVar(&c.NoGit, "no-git", c.NoGit, "fetch no repository: audit against last-applied and field ownership alone")
	f.StringArrayVar(&s.Applications, "application", s.Applications, "audit only the Applications that match `GLOB`; repeatable")
	f.StringArrayVar(&s.Projects, "project", s.Projects, "audit only the projects that match `GLOB`; repeatable")
	f.StringArrayVar(&s.Namespaces, "dest-namespace", s.Namespaces, "audit only the destination namespaces that match `GLOB`; repeatable")
	f.StringArrayVar(&s.Clusters, "cluster", s.Clusters, "audit only the clusters whose name or server matches `GLOB`; repeatable")
	f.StringVarP(&s.Labels, "selector", "l", s.Labels, "audit only the Applications whose labels match `SELECTOR`")
}

func (c *config) auditLogFlags(f *pflag.FlagSet) {
	a := &c.AuditLog
	f.StringArrayVar(&a.Paths, "audit-log", a.Paths, "name users from the API server's audit log at `PATH`: a file, a folder, - or a bucket's URL; repeatable")
	f.BoolVar(&a.Pseudonyms, "pseudonyms", a.Pseudonyms, "replace the people's names in the audit log by stable pseudonyms; needs --mask-key")
}

func (c *config) outputFlags(f *pflag.FlagSet) {
	f.StringVar(&c.Out, "out", c.Out, "write the reports into `DIR`")
	f.Var(&formatList{formats: &c.Formats}, "format", "also write this format: sarif, junit, markdown or metrics; repeatable")
}

func (c *config) deliveryFlags(f *pflag.FlagSet) {
	c.outputFlags(f)
	f.StringVar(&c.Baseline, "baseline", c.Baseline, "compare with this earlier report.json `FILE`, instead of the archive's newest")
	f.StringVar(&c.Waivers, "waivers", c.Waivers, "YAML `FILE` of waivers")
	f.StringVar(&c.Archive.Location, "archive", c.Archive.Location, "add the run to the archive at `LOCATION`: a folder, s3://, gs:// or azblob://")
	f.StringVar(&c.Archive.SigningKeyFile, "signing-key", c.Archive.SigningKeyFile, "sign the archive's manifest with the key in `FILE`")
	f.StringVar(&c.Schedule, "schedule", c.Schedule, "`CRON` expression of the audits; the archive records it, so that verify can tell a missed run")
	f.StringVar(&c.TimeZone, "time-zone", c.TimeZone, "`ZONE` of --schedule, such as Europe/Berlin; UTC by default")
	f.StringVar(&c.image, "image", c.image, "record `NAME` in the archive as the container image that ran")
	f.StringVar(&c.Mail.SMTP.PasswordFile, "smtp-password-file", c.Mail.SMTP.PasswordFile, "`FILE` with the mail server's password")
	f.StringVar(&c.Mail.SMTP.OAuth.ClientSecretFile, "smtp-client-secret-file", c.Mail.SMTP.OAuth.ClientSecretFile, "`FILE` with the client secret of mail.smtp.oauth")
	f.BoolVar(&c.mailDryRun, "mail-dry-run", c.mailDryRun, "write each mail into --out as an .eml file, and send none")
	f.StringVar(&c.Pushgateway.URL, "pushgateway", c.Pushgateway.URL, "push metrics to the Prometheus Pushgateway at `URL`")
}

func (c *config) gateFlags(f *pflag.FlagSet) {
	f.Var((*severityFlag)(&c.FailOn), "fail-on", "exit 3 if an open finding is this severe or worse: info, low, medium, high or critical")
	f.BoolVar(&c.FailOnGaps, "fail-on-gaps", c.FailOnGaps, "exit 3 if anything could not be audited")
}

func (c *config) partsFlags(f *pflag.FlagSet) {
	s := &c.Shards
	f.IntVar(&s.Count, "shard-count", s.Count, "the run has `N` shards; a pod's own index is in JOB_COMPLETION_INDEX")
	f.StringVar(&s.runID, "run-id", s.runID, "`ID` that all shards of one run share, and no other run")
	f.StringVar(&s.Parts, "parts", s.Parts, "`LOCATION` where the shards store their parts; the archive by default")
	f.Var(&s.Wait, "shard-wait", "how long to wait for missing parts")
}

func (c *config) logFlags(f *pflag.FlagSet) {
	f.StringVar(&c.Log.Format, "log-format", c.Log.Format, "`FORMAT` of the log: text (default) or json")
	f.StringVar(&c.Log.Level, "log-level", c.Log.Level, "least `LEVEL` to log: debug, info (default), warn or error")
}

type severityFlag result.Severity

func (s *severityFlag) String() string { return string(*s) }

func (s *severityFlag) Type() string { return "SEVERITY" }

// Set takes the empty text, which switches off a gate that the file sets.
func (s *severityFlag) Set(text string) error {
	if *s = ""; text == "" {
		return nil
	}
	return (*result.Severity)(s).UnmarshalText([]byte(text))
}

// formatList is a repeatable flag. Its first use replaces the file's list.
type formatList struct {
	formats *[]report.Format
	changed bool
}

func (l *formatList) String() string { return strings.Join(l.GetSlice(), ",") }

func (l *formatList) Type() string { return "FORMAT" }

func (l *formatList) GetSlice() []string {
	var names []string
	for _, format := range *l.formats {
		names = append(names, string(format))
	}
	return names
}

func (l *formatList) Set(text string) error {
	if !l.changed {
		*l.formats, l.changed = nil, true
	}
	for _, name := range splitList(text) {
		var format report.Format
		if err := format.UnmarshalText([]byte(name)); err != nil {
			return err
		}
		*l.formats = append(*l.formats, format)
	}
	return nil
}
