package facts

import (
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// Parent is what defines an Application.
type Parent struct {
	// Definition is the Application's own key, or that of the ApplicationSet which generates it.
	Definition kube.Key
	// Entry is the Application that has the Definition in Git, or nil.
	Entry *Entry
}

// IsSet reports whether an ApplicationSet generates the Application.
func (p Parent) IsSet() bool { return p.Definition.Kind == string(result.ApplicationSet) }

// ParentOf gives nil for an Application that was made by hand.
func (in *Installation) ParentOf(entry *Entry) *Parent {
	parent := Parent{Definition: entry.Object.Key()}
	if set, generated := in.relatives().setOf[entry.Object.Key()]; generated {
		parent.Definition = set
	}
	mark := in.Settings.Tracking.MarkOf(entry.Object).Instance
	for _, claimant := range in.HomeClaimants(parent.Definition) {
		if parent.Entry == nil || in.Settings.InstanceName(claimant.Application) == mark {
			parent.Entry = claimant
		}
	}
	if parent.Entry == nil && !parent.IsSet() {
		return nil
	}
	return &parent
}

// HomeClaimants are the Applications that have in Git an object of Argo CD's own cluster.
func (in *Installation) HomeClaimants(key kube.Key) []*Entry {
	if home := in.relatives().home; home != nil {
		return home.claimants(key)
	}
	return nil
}

// AtHome gives a live object of Argo CD's own cluster, or nil.
func (in *Installation) AtHome(key kube.Key) *kube.Object {
	if home := in.relatives().home; home != nil {
		return home.Get(key, "")
	}
	return nil
}

// Generated lists an ApplicationSet's Applications.
func (in *Installation) Generated(set kube.Key) []*Entry { return in.relatives().generated[set] }

// Readers tells which Applications read each file.
func (in *Installation) Readers() Readers { return in.relatives().readers }

// relatives are the ties between Applications.
type relatives struct {
	home      *Cluster
	setOf     map[kube.Key]kube.Key
	generated map[kube.Key][]*Entry
	readers   Readers
}

func (in *Installation) findRelatives() relatives {
	found := relatives{setOf: map[kube.Key]kube.Key{}, generated: map[kube.Key][]*Entry{}, readers: readersOf(in.Entries)}
	for _, entry := range in.Entries {
		for _, owner := range entry.Metadata.OwnerReferences {
			if owner.Kind == string(result.ApplicationSet) {
				set := kube.Key{Group: entry.Object.Key().Group, Kind: owner.Kind, Namespace: entry.Metadata.Namespace, Name: owner.Name}
				found.setOf[entry.Object.Key()], found.generated[set] = set, append(found.generated[set], entry)
			}
		}
	}
	// Argo CD may know its own cluster by another address. Then it is the one in which Applications are claimed.
	for _, cluster := range in.Clusters {
		claimsOne := func(entry *Entry) bool {
			return cluster.Claimed(entry.Object.Key()) || cluster.Claimed(found.setOf[entry.Object.Key()])
		}
		if cluster.Server == inCluster || (found.home == nil && slices.ContainsFunc(in.Entries, claimsOne)) {
			found.home = cluster
		}
	}
	return found
}

// audits reports whether an object is one of the Applications that the run audits, in any shard.
func (in *Installation) audits(key kube.Key) bool {
	if key.Kind != "Application" {
		return false
	}
	entry := in.EntryOf(key.Namespace + "/" + key.Name)
	return entry != nil && entry.Object.Key() == key && entry.Excluded == ""
}

// EntryOf finds an Application by its ID, or gives nil.
func (in *Installation) EntryOf(id string) *Entry {
	namespace, name, _ := strings.Cut(id, "/")
	if namespace != in.Settings.Namespace {
		name = namespace + "_" + name
	}
	return in.byInstance[name]
}
