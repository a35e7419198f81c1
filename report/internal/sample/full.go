package sample

import (
	"encoding/json"
	"strings"

	"github.com/driftaudit/driftaudit/audit/result"
)

// Story gives two runs a week apart, and waivers, that between them bring about every state of a finding and a waiver.
func Story() (first, second *result.Result, waivers []result.Waiver) {
	first = Run(Week(0), "ledger", "search", "billing", "vault", "legacy")
	first.Findings = []result.Finding{
		Finding("fixed", "search", result.Medium, "spec.paused"),
		Finding("unseen", "billing", result.High, "spec.template.spec.hostNetwork"),
		Finding("grown", "ledger", result.Low, "metadata.labels.debug"),
		Finding("waived", "search", result.Low, "metadata.labels.istio.io/tag"),
		Finding("lapsed", "vault", result.Medium, "spec.minReadySeconds"),
		hiddenImage(),
	}

	second = Run(Week(1), "ledger", "search", "billing", "vault", "legacy")
	second.Findings = []result.Finding{
		Finding("grown", "ledger", result.Critical, "metadata.labels.debug", "spec.template.spec.containers[app].securityContext.privileged"),
		first.Findings[3], first.Findings[4], first.Findings[5], changedSecret(), brokenRule(),
		withCause(Finding("tier-1", "ledger", result.Low, "metadata.labels.tier"), "A webhook adds a label"),
		withCause(Finding("tier-2", "search", result.Low, "metadata.labels.tier"), "A webhook adds a label"),
		withCause(Finding("scaled", "search", result.Info, "spec.replicas"), "An autoscaler sets the replicas"),
	}
	addTrouble(second)
	addInventory(second)

	unused := Waiver("", result.Low, 9, "metadata.annotations.*")
	unused.Check, unused.Application, unused.Cluster, unused.Ticket = "unmanaged-field", "argocd/vault", "in-cluster", "https://tickets.example.com/OPS-1"
	unused.Resource = result.ResourcePattern{Group: "apps", Kind: "StatefulSet", Namespace: "vault", Name: "vault-*"}
	return first, second, []result.Waiver{
		Waiver("waived", result.Low, 2, "metadata.labels.istio.io/tag"),
		Waiver("lapsed", result.Medium, 0, "spec.minReadySeconds"),
		Waiver("grown", result.Low, 9, "metadata.labels.debug"),
		unused,
	}
}

func withCause(finding result.Finding, cause string) result.Finding {
	finding.Cause = cause
	return finding
}

var imageRule = result.RuleRef{ID: "rule-1", DefinedIn: "argocd-cm resource.customizations.ignoreDifferences.apps_Deployment"}

func hiddenImage() result.Finding {
	f := Finding("image", "ledger", result.High, "spec.template.spec.containers[app].image")
	f.Check, f.Cause, f.Rule = "ignored-git-change", "An ignore rule hides a new image in Git", &imageRule
	f.Resource.UID = "uid-2"
	f.Fields[0].Desired, f.Fields[0].Live = json.RawMessage(`"registry.example.com/app:1.8.0"`), json.RawMessage(`"registry.example.com/app:1.7.2"`)
	f.Fields[0].LastApplied = f.Fields[0].Live
	f.Fields[0].Managers[0].Subresource = "scale"
	f.Commit = &result.Commit{RepoURL: "git@git.example.com:platform/apps.git", SHA: strings.Repeat("c0ffee12", 5), Subject: "Release 1.8.0", Time: Monday}
	f.Fix = result.Fix{
		Text: "Narrow the rule to the replicas.", Warning: "The next sync then rolls the Deployment.",
		Snippets: []result.Snippet{{Title: "The narrower rule", Language: "yaml", Text: "jsonPointers:\n  - /spec/replicas\n", Tried: true}},
	}
	f.Places = []result.Place{{
		Kind: result.InValues, RepoURL: "https://github.com/example/fleet.git", Revision: "0123abc", File: "charts/web/values.yaml",
		Line: 12, Key: "image.tag", Shared: 2,
	}}
	return f
}

func changedSecret() result.Finding {
	f := Finding("secret", "ledger", result.Medium, "data.token")
	f.Check, f.Category, f.ArgoCDSays, f.SyncWouldFix = "pending-sync", result.Other, "OutOfSync", true
	f.Resource = &result.Resource{Kind: "Secret", Namespace: "ledger", Name: "api"}
	f.Fields[0].Desired = json.RawMessage(`"masked-0123abcd-1111112222223333"`)
	f.Fields[0].Live = json.RawMessage(`"masked-0123abcd-4444445555556666"`)
	return f
}

func brokenRule() result.Finding {
	return result.Finding{
		ID: "rule", Check: "rule-too-broad", Category: result.MisleadingRule, Severity: result.Medium, Rule: &imageRule,
		Summary: "The rule covers every Deployment's pod template.", Cause: "A rule covers a whole pod template",
		Fix: result.Fix{Text: "Narrow it."},
	}
}

func addTrouble(res *result.Result) {
	billing, vault, legacy := &res.Applications[2], &res.Applications[3], &res.Applications[4]
	billing.Coverage, billing.Reason = result.Failed, "fetch https://git.example.com/billing.git: connection refused"
	vault.Coverage, vault.Reason = result.Partial, "Secrets may not be listed"
	vault.Sources = []result.Source{{RepoURL: "https://charts.example.com", Chart: "vault", Revision: "0.30.0", Digest: "sha256:" + strings.Repeat("ab", 32)}}
	legacy.Coverage, legacy.Reason = result.Excluded, "not selected"
	res.Gaps = []result.Gap{
		{Application: billing.ID, Reason: billing.Reason},
		{Application: vault.ID, Cluster: "in-cluster", Kind: "Secret", Namespace: "vault", Name: "unseal", Reason: vault.Reason},
		{Cluster: "in-cluster", Group: "metrics.k8s.io", Kind: "PodMetrics", Reason: "the API is unavailable"},
	}
	res.Run.Clusters = append(res.Run.Clusters, result.Cluster{Name: "edge", Server: "https://edge.example.com", Problem: "connection timed out"})
	res.Run.DisabledChecks = []string{"untracked-resource"}
	res.Warnings = []string{"The snapshot has no managedFields, so no writer is known: take it with --show-managed-fields."}
}

func addInventory(res *result.Result) {
	at := func(name, path string) []result.Location {
		return []result.Location{{Application: ID(name), Resource: *Finding("", name, "").Resource, Path: path}}
	}
	image, replicas := at("ledger", "spec.template.spec.containers[app].image"), at("search", "spec.replicas")
	res.Run.Agreement = result.Agreement{Compared: 40, Agreed: 39}
	res.Run.ArgoCD.Exclusions, res.Run.ArgoCD.Inclusions = "- kinds: [Endpoints]\n", "- kinds: ['*']\n"
	res.Run.Clusters[0].ReadBy = "system:serviceaccount:driftaudit:driftaudit"
	res.Run.Clusters[0].Kinds = []result.KindListing{{Group: "apps", Kind: "Deployment", Count: 5, ResourceVersion: "1234"}}
	res.IgnoreRules = []result.IgnoreRule{
		{RuleRef: imageRule, Group: "apps", Kind: "Deployment", JQPathExpressions: []string{".spec.template"}, Matches: 5, Hides: image},
		{
			RuleRef: result.RuleRef{ID: "rule-2", DefinedIn: "spec.ignoreDifferences[0]"}, Application: ID("search"),
			Group: "apps", Kind: "Deployment", Namespace: "search", Name: "search", Matches: 1, Hides: replicas,
			JSONPointers: []string{"/spec/replicas"}, ManagedFieldsManagers: []string{"kube-controller-manager"},
		},
	}
	res.Noise = []result.Noise{{
		Reason: "server-default", Description: "The API server filled in a default.", Count: 1234,
		Examples: []string{"Deployment vault/vault: spec.revisionHistoryLimit"},
	}}
	res.WhatIf = &result.WhatIf{
		Proposal: []string{"ConfigMap argocd/argocd-cm"}, Visible: image, Deleted: replicas,
		Problems: []string{"The key resource.customizations.ignoreDifferences.Deployment lacks its group."},
	}
}
