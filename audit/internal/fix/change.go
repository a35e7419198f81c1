package fix

import (
	"cmp"
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/yamledit"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// maxFields bounds the fields of one edit. Beyond it nothing could be pasted or reviewed.
const maxFields = 200

// Change is what an edit does, in the terms in which it is tried and patched.
type Change struct {
	// Object is what Live, Deletes and Manifest are about.
	Object  kube.Key
	Live    []Operation
	Deletes bool
	// Manifest changes the object in Git.
	Manifest []yamledit.Op
	// Application changes the finding's Application, wherever that is defined.
	Application []yamledit.Op
	// Ignores says that Argo CD is told to look away.
	Ignores bool
	Syncs   *Sync
	Consent Consent
	// BeyondModel says that the model cannot show the finding end, as where an API server's refusal is behind it.
	BeyondModel bool
	// Warning says what is lost.
	Warning string
}

// Consent is what a person must say before a change is written as a patch.
type Consent int

const (
	// Named needs the finding's ID.
	Named Consent = iota
	// Harmless changes nothing in a cluster, and needs none.
	Harmless
	// Adoption makes a change that was made in the cluster Git's own.
	Adoption
)

// changer is an edit that does more than show something or prod Argo CD.
type changer interface{ change(Site) Change }

// ChangeOf gives what an edit does.
func ChangeOf(edit Edit, site Site) Change {
	if changes, is := edit.(changer); is {
		return changes.change(site)
	}
	return Change{BeyondModel: true}
}

func (s Steps) change(site Site) Change {
	var sum Change
	for _, step := range s {
		next := ChangeOf(step, site)
		sum = Change{
			Object: cmp.Or(sum.Object, next.Object), Live: slices.Concat(sum.Live, next.Live), Deletes: sum.Deletes || next.Deletes,
			Manifest: slices.Concat(sum.Manifest, next.Manifest), Application: slices.Concat(sum.Application, next.Application),
			Ignores: sum.Ignores || next.Ignores, Syncs: cmp.Or(sum.Syncs, next.Syncs),
			BeyondModel: sum.BeyondModel || next.BeyondModel, Warning: sentences(sum.Warning, next.Warning),
		}
	}
	return sum
}
