package snapshot

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// A snapshot is one JSON List with an item on each line: a Snapshot record and the control plane's objects, then for
// each cluster a Cluster record and its objects. Records count what follows them, so that nothing goes missing unseen.
const (
	formatGroup   = "snapshot.driftaudit"
	formatVersion = formatGroup + "/v1"
)

type recordType struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
}

type snapshotRecord struct {
	recordType
	Time      time.Time `json:"time"`
	Live      bool      `json:"live"`
	MaskKeyID string    `json:"maskKeyId"`
	Namespace string    `json:"namespace"`
	Warnings  []string  `json:"warnings,omitempty"`
	Objects   int       `json:"objects"`
	Clusters  int       `json:"clusters"`

	OtherNamespacesUnread bool     `json:"otherNamespacesUnread,omitempty"`
	ArgoCDVersion         string   `json:"argocdVersion,omitempty"`
	ValuesMasked          []string `json:"valuesMasked,omitempty"`
	FreeFormHidden        bool     `json:"freeFormHidden,omitempty"`
}

type clusterRecord struct {
	recordType
	*Cluster
	scope
	KindRecords []kindRecord `json:"kinds,omitempty"`
	Objects     int          `json:"objects"`
}

type kindRecord struct {
	Group           string   `json:"group,omitempty"`
	Kind            string   `json:"kind"`
	Versions        []string `json:"versions"`
	Resource        string   `json:"resource"`
	Namespaced      bool     `json:"namespaced,omitempty"`
	Read            []string `json:"read,omitempty"`
	Namespaces      []string `json:"namespaces,omitempty"`
	MetadataOnly    bool     `json:"metadataOnly,omitempty"`
	Problem         string   `json:"problem,omitempty"`
	ResourceVersion string   `json:"resourceVersion,omitempty"`
}

func recordOf(l *listing) kindRecord {
	return kindRecord{
		Group: l.Group, Kind: l.Kind.Kind, Versions: l.Versions, Resource: l.Resource, Namespaced: l.Namespaced,
		Read: l.read, Namespaces: l.namespaces, MetadataOnly: l.MetadataOnly, Problem: l.Problem, ResourceVersion: l.ResourceVersion,
	}
}

func (r kindRecord) listing() *listing {
	return &listing{read: r.Read, namespaces: r.Namespaces, Kind: Kind{
		GroupKind: schema.GroupKind{Group: r.Group, Kind: r.Kind}, Versions: r.Versions, Resource: r.Resource,
		Namespaced: r.Namespaced, MetadataOnly: r.MetadataOnly, Problem: r.Problem, ResourceVersion: r.ResourceVersion,
	}}
}

// Write stores a snapshot for OpenFiles and Decode, as one JSON value.
func Write(w io.Writer, s *Snapshot) error {
	out := bufio.NewWriterSize(w, 64<<10)
	plane := s.ControlPlane
	objects := slices.Concat(plane.Applications, plane.Projects, slices.SortedFunc(maps.Values(plane.ConfigMaps), compareObjects))
	if plane.Controller != nil {
		objects = append(objects, plane.Controller)
	}
	err := writeSection(out, fmt.Sprintf(`{"apiVersion":%q,"kind":"List","items":[`, formatVersion), objects, snapshotRecord{
		recordType: recordType{formatVersion, "Snapshot"}, Time: plane.Time, Live: plane.Live, MaskKeyID: plane.MaskKeyID,
		Namespace: plane.Namespace, Warnings: plane.Warnings, Objects: len(objects), Clusters: len(s.Clusters),
		OtherNamespacesUnread: plane.OtherNamespacesUnread, ArgoCDVersion: plane.Version, ValuesMasked: plane.ValuesMasked,
		FreeFormHidden: plane.FreeFormHidden,
	})
	if err != nil {
		return err
	}
	for _, cluster := range s.Clusters {
		if err := writeCluster(out, cluster); err != nil {
			return err
		}
	}
	if _, err := out.WriteString("\n]}\n"); err != nil {
		return err
	}
	return out.Flush()
}

func writeCluster(out *bufio.Writer, cluster *Cluster) error {
	cluster.mu.RLock()
	record := clusterRecord{recordType: recordType{formatVersion, "Cluster"}, Cluster: cluster, scope: cluster.scope}
	cluster.mu.RUnlock()
	var objects []*kube.Object
	for _, l := range cluster.sortedListings() {
		record.KindRecords = append(record.KindRecords, recordOf(l))
		objects = append(append(objects, l.objects...), l.variants...)
	}
	record.Objects = len(objects)
	return writeSection(out, ",", objects, record)
}

func writeSection[R snapshotRecord | clusterRecord](out *bufio.Writer, lead string, objects []*kube.Object, record R) error {
	encoded, err := json.Marshal(record)
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintf(out, "%s\n%s", lead, encoded); err != nil {
		return err
	}
	for _, object := range objects {
		if _, err := fmt.Fprintf(out, ",\n%s", object.JSON()); err != nil {
			return err
		}
	}
	return nil
}
