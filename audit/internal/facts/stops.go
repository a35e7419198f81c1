package facts

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/triage"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// stops says what the live value stops or pauses, or gives "".
func (d *Difference) stops() string {
	r := d.Resource
	if !r.isApplication() || !d.Path.Under("spec", "syncPolicy", "automated") {
		return triage.StopAt(r.Key, d.Path.String(), d.Live())
	}
	syncsItself := func(application kube.Content) bool {
		automated := kube.Map(application, "spec", "syncPolicy", "automated")
		return automated != nil && automated["enabled"] != false
	}
	switch {
	case !syncsItself(r.Target.Content):
		return ""
	case !syncsItself(r.Content):
		return "auto-sync is switched off"
	case d.Path.Last().Name == "selfHeal" && d.Git() == true:
		return "self-heal is switched off"
	}
	return ""
}

func (r *Resource) isApplication() bool { return isArgoCDKind(r.Key) && r.Key.Kind == "Application" }

// switchesAutoSync is true for the one empty map that means something: an Application's automated.
func (r *Resource) switchesAutoSync(d diff.Difference) bool {
	return r.isApplication() && d.Path.String() == "spec.syncPolicy.automated"
}

// reasonToStop is the evidence that a controller stopped something for a reason that still stands, or "".
func (d *Difference) reasonToStop() string {
	r, scaled := d.Resource, d.Stops == triage.ScaledToZero
	switch scaler := r.Autoscaler; {
	case scaled && scaler != nil && scaler.Kind == "ScaledObject":
		return fmt.Sprintf("%s %s scales it up again.", scaler.Kind, scaler.Name)
	case scaled && scaler != nil && d.Writer != nil && d.Writer.Class == triage.Kubernetes:
		return fmt.Sprintf("%s %s scales it up again.", scaler.Kind, scaler.Name)
	case scaled && d.Writer == nil:
		return r.reasonOfDownscaler()
	case d.Writer == nil || triage.Relays(d.Writer.Name):
		return ""
	}
	// The annotation that pauses is in the operator's domain whoever sets it.
	keys := slices.DeleteFunc(slices.Clone(r.keysOf(d.Writer)), func(key string) bool { return key == d.Path.Last().Name })
	reason := cmp.Or(r.findInvitation(d.Writer.Name, keys), r.namedByNeighbourOf(d.Writer))
	if reason == "" && isCustom(r.Key) {
		return r.reconciledBy(d.Writer)
	}
	return reason
}

// reasonOfDownscaler covers a write to the scale subresource, which leaves no manager at zero. It goes by the
// annotation in which a downscaler keeps the count.
func (r *Resource) reasonOfDownscaler() string {
	for _, manager := range r.Managers {
		writer := r.App.writer(manager)
		if !writer.Class.IsController() || argocd.IsManager(writer.Name) {
			continue
		}
		keys := r.keysOf(writer)
		if slices.ContainsFunc(keys, func(key string) bool { return strings.Contains(strings.ToLower(key), "replicas") }) {
			return r.invitationOf(writer)
		}
	}
	return ""
}
