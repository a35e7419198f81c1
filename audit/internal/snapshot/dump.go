package snapshot

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// dump gathers the objects of kubectl's output.
type dump struct {
	intake      *intake
	objects     []*kube.Object
	seen        map[kube.Texts]objectInFile
	clock       clock
	kubeVersion string
	// managed and unmanaged count the objects with and without managedFields.
	managed, unmanaged int
	arena              kube.Arena
}

type objectInFile struct {
	object *kube.Object
	file   string
	line   int
}

func (d *dump) add(content kube.Content, file string, line int) error {
	if version := kube.String(content, "serverVersion", "gitVersion"); version != "" && content["kind"] == nil {
		d.kubeVersion = version // This is "kubectl version".
		return nil
	}
	if err := checkIdentity(content); err != nil {
		return err
	}
	object, err := d.intake.take(content)
	if err != nil {
		return err
	}
	object = d.arena.Keep(object)
	if earlier, twice := d.seen[object.Names()]; twice {
		if bytes.Equal(earlier.object.JSON(), object.JSON()) {
			return nil
		}
		return fmt.Errorf("%s is also at %s:%d with other contents, so it is not known which is true: give one dump of one cluster",
			object.Key(), earlier.file, earlier.line)
	}
	d.seen[object.Names()] = objectInFile{object, file, line}
	d.objects = append(d.objects, object)
	switch {
	case isApplication(object): // They are often dumped by a command of their own.
	case len(kube.List(content, "metadata", "managedFields")) > 0:
		d.managed++
	default:
		d.unmanaged++
	}
	d.clock.note(object, content)
	return nil
}

func (d *dump) source(options Options) (Source, error) {
	found, err := findInstallations(d.objects, options.ArgoCDNamespace)
	if err != nil {
		return nil, err
	}
	plane, err := found.controlPlane(d.objects, "the snapshot")
	if err != nil {
		return nil, err
	}
	if err := d.clock.set(plane, time.Now()); err != nil {
		return nil, err
	}
	for _, object := range d.objects {
		if object.Cut {
			plane.warn("%s was not read: %s.", object.Key(), kube.ErrTooDeep)
		}
	}
	plane.MaskKeyID = options.Masker.KeyID()
	if plane.teach(options.Masker) {
		if err := d.maskSecretsAgain(); err != nil {
			return nil, err
		}
	}
	local := newDumpCluster(d.objects, plane.Namespace)
	local.KubeVersion = d.kubeVersion
	// A few objects have none in any dump, such as those that the API server makes for itself.
	if local.NoManagedFields = d.unmanaged > 2*d.managed; local.NoManagedFields {
		plane.warn("The dump has no managedFields, so findings cannot say what wrote a field. Make it with kubectl get --show-managed-fields.")
	}
	clusters := newDirectory(d.intake.secretsOf(plane.Namespace, "cluster"), options.ClusterContexts, notInDump)
	own := clusters.entries[0].newCluster("")
	local.Name, local.SkipReconcile = own.Name, own.SkipReconcile
	return &dumpSource{stored{plane, d.intake.private(plane.Namespace)}, clusters, local}, nil
}

func (d *dump) maskSecretsAgain() (err error) {
	for i, object := range d.objects {
		if object.Key().GroupKind() == secretKind {
			if d.objects[i], err = compact(d.intake.masker, object.Content()); err != nil {
				return err
			}
		}
	}
	return nil
}

const notInDump = "is not in the dump, which holds Argo CD's own cluster only: audit it live, or from a file of driftaudit snapshot"

// stored is the part of a Source that files answer at once.
type stored struct {
	plane   *ControlPlane
	private *Private
}

func (s stored) ControlPlane(context.Context) (*ControlPlane, *Private, error) {
	return s.plane, s.private, nil
}

func (s stored) Applications(context.Context) ([]*kube.Object, error) {
	return s.plane.Applications, nil
}

// List makes a gap of each kind that is wanted whole, and of which only metadata was saved.
func (s stored) List(_ context.Context, cluster *Cluster, plan Plan) {
	for kind := range plan.Full {
		if l := cluster.listing(kind); l != nil && l.MetadataOnly && l.Count > 0 {
			cluster.store(l.emptied(fmt.Sprintf("the snapshot holds only the metadata of %s: take a new one", l.resourceName())))
		}
	}
}

type dumpSource struct {
	stored
	clusters *directory
	local    *Cluster
}

func (s *dumpSource) Cluster(_ context.Context, destination Destination) *Cluster {
	return s.clusters.cluster(destination, func(e *entry) *Cluster {
		if e == s.clusters.entries[0] {
			return s.local
		}
		cluster := e.newCluster("")
		cluster.Problem = "the cluster " + cluster.Name + " " + notInDump
		return cluster
	})
}
