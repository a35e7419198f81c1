package snapshot

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// Decode reads the next value, which Write wrote, an object at a time. It masks nothing.
func Decode(decoder *json.Decoder) (*Snapshot, error) {
	a := &assembler{take: kube.NewObject}
	if err := expect(decoder, json.Delim('{'), "apiVersion", formatVersion, "kind", "List", "items", json.Delim('[')); err != nil {
		return nil, err
	}
	for decoder.More() {
		var encoded json.RawMessage
		if err := decoder.Decode(&encoded); err != nil {
			return nil, fmt.Errorf("the snapshot is damaged or cut short: %w", err)
		}
		content, err := kube.Decode(encoded)
		if err == nil {
			err = a.add(content)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := expect(decoder, json.Delim(']'), json.Delim('}')); err != nil {
		return nil, err
	}
	return a.finish()
}

func expect(decoder *json.Decoder, tokens ...json.Token) error {
	for _, want := range tokens {
		got, err := decoder.Token()
		switch {
		case err != nil:
			return fmt.Errorf("the snapshot is damaged or cut short: %w", err)
		case got != want && want == formatVersion:
			return errNewerFormat(fmt.Sprint(got))
		case got != want:
			return fmt.Errorf("the snapshot is damaged: %v is missing", want)
		}
	}
	return nil
}

func errNewerFormat(version string) error {
	return fmt.Errorf("the snapshot's format is %.40q, and this release reads %s: upgrade driftaudit", version, formatVersion)
}

func isRecord(content kube.Content) bool {
	return strings.HasPrefix(kube.String(content, "apiVersion"), formatGroup+"/")
}

// assembler builds a Snapshot from the items that Write wrote.
type assembler struct {
	take     func(kube.Content) (*kube.Object, error)
	snapshot *Snapshot
	clusters int
	// objects follow the last record, which announced so many.
	objects   []*kube.Object
	announced int
}

func (a *assembler) add(content kube.Content) error {
	switch {
	case isRecord(content) && content["apiVersion"] != formatVersion:
		return errNewerFormat(kube.String(content, "apiVersion"))
	case isRecord(content) && content["kind"] == "Snapshot" && a.snapshot == nil:
		return a.startSnapshot(content)
	case a.snapshot == nil:
		return errors.New("the snapshot does not start with its Snapshot record")
	case isRecord(content) && content["kind"] == "Cluster":
		return a.startCluster(content)
	case isRecord(content):
		return errors.New("a second snapshot starts here: give one alone")
	}
	if err := checkIdentity(content); err != nil {
		return err
	}
	object, err := a.take(content)
	if err == nil {
		a.objects = append(a.objects, object)
	}
	return err
}

func convert[R snapshotRecord | clusterRecord](content kube.Content, record *R) error {
	encoded, err := json.Marshal(content)
	if err == nil {
		err = json.Unmarshal(encoded, record)
	}
	if err != nil {
		return fmt.Errorf("the snapshot's %v record is damaged: %w", content["kind"], err)
	}
	return nil
}

func (a *assembler) startSnapshot(content kube.Content) error {
	var record snapshotRecord
	if err := convert(content, &record); err != nil {
		return err
	}
	a.clusters, a.announced = record.Clusters, record.Objects
	a.snapshot = &Snapshot{ControlPlane: &ControlPlane{
		Time: record.Time, Live: record.Live, MaskKeyID: record.MaskKeyID, Namespace: record.Namespace,
		Warnings: record.Warnings, OtherNamespacesUnread: record.OtherNamespacesUnread, ConfigMaps: map[string]*kube.Object{},
		Version: record.ArgoCDVersion, ValuesMasked: record.ValuesMasked, FreeFormHidden: record.FreeFormHidden,
	}}
	return nil
}

func (a *assembler) startCluster(content kube.Content) error {
	record := clusterRecord{Cluster: &Cluster{}}
	if err := errors.Join(a.endSection(), convert(content, &record)); err != nil {
		return err
	}
	record.Cluster.scope = record.scope
	for _, kind := range record.KindRecords {
		record.store(kind.listing())
	}
	a.snapshot.Clusters, a.announced = append(a.snapshot.Clusters, record.Cluster), record.Objects
	return nil
}

func (a *assembler) endSection() error {
	objects := a.objects
	a.objects = nil
	if len(objects) != a.announced {
		return fmt.Errorf("the snapshot was edited or cut short: a record announces %d objects, and %d follow it", a.announced, len(objects))
	}
	if len(a.snapshot.Clusters) == 0 {
		a.fillControlPlane(objects)
		return nil
	}
	cluster := a.snapshot.Clusters[len(a.snapshot.Clusters)-1]
	for kind, objects := range groupByKind(objects) {
		l := cluster.listing(kind)
		if l == nil {
			return fmt.Errorf("the snapshot was edited: the cluster %s has a %s, and no such kind", cluster.Name, kind)
		}
		cluster.store(l.with(objects))
	}
	return nil
}

func (a *assembler) fillControlPlane(objects []*kube.Object) {
	plane := a.snapshot.ControlPlane
	for _, object := range objects {
		switch object.Key().GroupKind() {
		case applicationKind:
			plane.Applications = append(plane.Applications, object)
		case projectKind:
			plane.Projects = append(plane.Projects, object)
		case configMapKind:
			plane.ConfigMaps[object.Key().Name] = object
		default:
			plane.Controller = object
		}
	}
}

func (a *assembler) finish() (*Snapshot, error) {
	if a.snapshot == nil {
		return nil, errors.New("the snapshot is empty")
	}
	if err := a.endSection(); err != nil {
		return nil, err
	}
	if len(a.snapshot.Clusters) != a.clusters {
		return nil, fmt.Errorf("the snapshot was edited or cut short: it announces %d clusters, and has %d", a.clusters, len(a.snapshot.Clusters))
	}
	return a.snapshot, nil
}
