// Package facts lays out the evidence for the checks: for each difference its values, its writer, the ignore rules
// that cover it, whether Argo CD sees it, and what Git's history says. It does no I/O and reads no clock.
// PlanFor says what else to fetch; a question whose evidence was not fetched has the answer Unknown.
package facts

import (
	"sync"
	"time"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/snapshot"
	"github.com/driftaudit/driftaudit/audit/internal/triage"
)

// Installation is one Argo CD with its Applications and clusters. It is safe for concurrent use.
type Installation struct {
	Settings *argocd.Settings
	// Now is the snapshot's time.
	Now time.Time
	// Live says that the clusters were read from API servers, by the run that gathered them.
	Live     bool
	Tables   *triage.Tables
	Entries  []*Entry
	Clusters []*Cluster

	projects   map[string]argocd.Project
	byInstance map[string]*Entry
	relatives  func() relatives
}

// Entry is an Application before it is examined.
type Entry struct {
	*argocd.Application
	*Gathered
}

// NewInstallation indexes what was gathered. The entries are in the order of their IDs.
func NewInstallation(read *snapshot.Snapshot, settings *argocd.Settings, tables *triage.Tables, entries []*Entry) *Installation {
	in := &Installation{
		Settings: settings, Now: read.ControlPlane.Time, Live: read.ControlPlane.Live, Tables: tables, Entries: entries,
		projects: settings.Projects(read.ControlPlane.Projects), byInstance: map[string]*Entry{},
	}
	for _, entry := range entries {
		in.byInstance[settings.InstanceName(entry.Application)] = entry
	}
	for index, cluster := range read.Clusters {
		in.Clusters = append(in.Clusters, in.newCluster(index, cluster))
	}
	in.relatives = sync.OnceValue(in.findRelatives)
	return in
}

// Owner gives the ID of the Application with an instance name, or "".
func (in *Installation) Owner(instance string) string {
	if entry := in.byInstance[instance]; entry != nil {
		return entry.ID()
	}
	return ""
}
