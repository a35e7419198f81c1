package present

import (
	"cmp"
	"slices"

	"github.com/driftaudit/driftaudit/audit/result"
)

// WorstFirst lists the severities from critical to info.
func WorstFirst() []result.Severity {
	severities := result.Severities()
	slices.Reverse(severities)
	return severities
}

// Alarms lists the severities from critical to low: info is context, not an alarm.
func Alarms() []result.Severity {
	return slices.DeleteFunc(WorstFirst(), func(s result.Severity) bool { return s == result.Info })
}

// Resource gives "Kind namespace/name", or nothing for nil.
func Resource(resource *result.Resource) string {
	if resource == nil {
		return ""
	}
	return Join(" ", resource.Kind, Join("/", resource.Namespace, resource.Name))
}

// Application names an Application or, for the empty ID, the installation.
func Application(id result.ApplicationID) string { return cmp.Or(string(id), "Argo CD installation") }

// Team names a team, or its absence.
func Team(team string) string { return cmp.Or(team, "(no team)") }

// Subject says what a finding is about: its Application and resource.
func Subject(finding *result.Finding) string {
	return Join(": ", Application(finding.Application), Resource(finding.Resource))
}

// Location gives "Application: Kind namespace/name: path".
func Location(location result.Location) string {
	return Join(": ", string(location.Application), Resource(&location.Resource), location.Path)
}

// GapScope says what a gap covers.
func GapScope(gap result.Gap) string {
	objects := Join("/", gap.Namespace, gap.Name)
	if gap.Name == "" && gap.Namespace != "" {
		objects = "in namespace " + gap.Namespace
	}
	cluster := ""
	if gap.Cluster != "" && gap.Application == "" {
		cluster = "Cluster " + gap.Cluster
	}
	if gap.Group == "audit.k8s.io" {
		return Join(": ", cluster, "audit log")
	}
	return cmp.Or(Join(": ", string(gap.Application), cluster, Join(" ", gap.Kind, objects)), "Everything")
}

// WaiverScope says what a waiver selects.
func WaiverScope(waiver result.Waiver) string {
	labelled := func(label, value string) string {
		if value == "" {
			return ""
		}
		return label + " " + value
	}
	resource := waiver.Resource
	return Join(", ", labelled("finding", waiver.ID), labelled("check", waiver.Check),
		labelled("Application", waiver.Application), labelled("cluster", waiver.Cluster),
		labelled("group", resource.Group), labelled("kind", resource.Kind),
		labelled("namespace", resource.Namespace), labelled("name", resource.Name))
}

// Cluster gives a cluster's name, or its server where it has none.
func Cluster(cluster result.Cluster) string { return cmp.Or(cluster.Name, cluster.Server) }

// Approval gives a waiver's reason, approver and expiry.
func Approval(waiver result.Waiver) string {
	return waiver.Reason + " (" + Join(", ", "approved by "+waiver.Approver, "until "+Date(waiver.Expires), waiver.Ticket) + ")"
}
