package facts

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/triage"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// job gives the evidence that a difference is a controller's own job, or "". There is none for a person's tool, for
// another deployer, or for a change that loosens.
func (d *Difference) job() string {
	switch {
	case d.Writer != nil && !d.Writer.Class.IsController():
		return ""
	case d.Writer != nil && d.Resource.App.tables.IsTaughtJobOf(d.Writer.Name, d.Path.String()):
		return "The config lists this as its job."
	case d.Stops != "":
		return d.reasonToStop()
	case d.Kind != diff.OnlyLive || d.InForeignList || d.Stake().Loosens:
		return ""
	case d.isRestoreMark():
		return "A backup tool marked the object as it restored it."
	case d.Writer == nil:
		return d.admissionsJob()
	}
	return d.writersJob()
}

func (d *Difference) writersJob() string {
	r, writer, sensitive := d.Resource, d.Writer, d.Stake().Severity != ""
	// The writer of an atomic list may only have carried along what someone else put there.
	mayHaveCarriedIt := d.inAtomicList() && (sensitive || r.App.tables.HasJobs(writer.Name))
	// So may a restore, which writes the whole object.
	restored := slices.ContainsFunc(r.keysOf(writer), saysRestore.MatchString)
	switch {
	case r.isArgoCDState(writer.Manager, d.Path):
		return "It is Argo CD's own state."
	case triage.Relays(writer.Name) || mayHaveCarriedIt || restored:
		return ""
	case sensitive && r.IsWorkload() && !isCustom(r.Key):
		// To watch over a Deployment is no licence to change what it runs.
		return r.invitationOf(writer)
	}
	return Once(r, aboutWriter("job", writer), func() string {
		return cmp.Or(r.reconciledBy(writer), r.invitationOf(writer), r.sameMakerAs(writer), r.namedByNeighbourOf(writer))
	})
}

func (d *Difference) inAtomicList() bool { return d.Path.Parent().UpTo(diff.Step.AppliedWhole) != nil }

// reconciledBy is the evidence that the writer looks after this object.
func (r *Resource) reconciledBy(writer *Writer) string {
	if part := reconciledPart(r.Managers, writer.Name); part != "" {
		return "It also writes the object's " + part + ", so it is the object's own controller."
	}
	return ""
}

// reconciledPart gives the status, the finalizer or the owner reference, where a manager of this name owns one.
func reconciledPart(managers []diff.Manager, name string) string {
	owns := func(names ...string) bool {
		return slices.ContainsFunc(managers, func(m diff.Manager) bool { return m.Name == name && m.Lists(names...) })
	}
	switch {
	case owns("status"):
		return "status"
	case owns("metadata", "finalizers"):
		return "finalizer"
	case owns("metadata", "ownerReferences"):
		return "owner reference"
	}
	return ""
}

// sameMakerAs is the evidence that the writer is another part of the product that looks after this object.
func (r *Resource) sameMakerAs(writer *Writer) string {
	home := domainOf(writer.Name)
	for _, finalizer := range kube.Strings(r.Content, "metadata", "finalizers") {
		if sameMaker(home, cmp.Or(domainOf(finalizer), finalizer)) {
			return fmt.Sprintf("Its name is in the domain of the object's finalizer %s.", finalizer)
		}
	}
	ofItsGroup := func(key string) bool { return shareDomain(domainOf(key), r.Key.Group) }
	if isCustom(r.Key) && (sameMaker(home, r.Key.Group) || slices.ContainsFunc(r.keysOf(writer), ofItsGroup)) {
		return "It writes in the domain of the kind's own API group."
	}
	return ""
}

// admissionsJob is for an addition with no writer. Admission runs after the field managers are recorded.
func (d *Difference) admissionsJob() string {
	r := d.Resource
	if !d.MayBeByAdmission() {
		return ""
	}
	if r.hasOwnDefaulter {
		return "It is a default from the webhook of the kind's own operator."
	}
	if d.IsMetadata() {
		return "Admission only annotates or labels it."
	}
	if verb := triage.Tends(d.Path.String(), d.Live()); verb != "" {
		return "Admission only " + verb + " it."
	}
	return r.invitationOf(nil)
}

// MayBeByAdmission reports whether a webhook or policy is the only source left for a live value.
func (d *Difference) MayBeByAdmission() bool {
	r := d.Resource
	if d.Writer != nil || len(r.Mutators) == 0 || len(r.Managers) == 0 {
		return false
	}
	// Inside a list that Argo CD applies whole, admission's additions seem to be Argo CD's own.
	unowned := len(d.Owners) == 0 || (d.inAtomicList() && d.WasApplied())
	return unowned && d.LiveWasInGit() != Yes
}

// isRestoreMark is true for the labels and annotations by which a backup tool notes a restore.
func (d *Difference) isRestoreMark() bool {
	name := d.Path.Last().Name
	if !d.IsMetadata() || domainOf(name) == "" || d.OwnedByArgoCD() {
		return false
	}
	return slices.ContainsFunc(d.Resource.keysOf(d.Writer), func(key string) bool {
		return saysRestore.MatchString(key) && (domainOf(key) == domainOf(name) || strings.Contains(name, "backup"))
	})
}
