package facts

import (
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/glob"
	"github.com/driftaudit/driftaudit/audit/internal/triage"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// argoCDState are the keys that Argo CD's server keeps for itself in its Secret.
var argoCDState = []string{"server.secretkey", "admin.{password,passwordMtime,tokens}", "accounts.*", "tls.{crt,key}"}

// stateKeys hold what a controller needs and has nowhere else, whoever wrote them.
var stateKeys = []string{"*/external-name", "*/external-create-*", "*/original*", "*/previous*", "*/resource-id", "*/adopted", "jwtTokens"}

// isArgoCDState tells the server's own writes from those that it makes for a person.
func (r *Resource) isArgoCDState(manager diff.Manager, path diff.Path) bool {
	return manager.Name == "argocd-server" && r.inArgoCDSecret(path)
}

func (r *Resource) inArgoCDSecret(path diff.Path) bool {
	isItsSecret := r.Key.Kind == "Secret" && kube.Get(r.Content, "data", "server.secretkey") != nil
	return isItsSecret && path.Under("data") && glob.Any(argoCDState, path.Last().Name)
}

// madeRedisPassword is true for the step of Argo CD's installation that runs under its command line's name.
func madeRedisPassword(manager diff.Manager) bool {
	return manager.Name == "argocd" && manager.Lists("data", "auth") && manager.Lists("type")
}

// IsFirstAdminPassword reports whether it is the Secret that Argo CD's server makes as it first starts.
func (r *Resource) IsFirstAdminPassword() bool {
	maker := r.Creator
	madeByServer := maker != nil && maker.Name == "argocd-server"
	return madeByServer && maker.Lists("data", "password") && r.Live.Labels() == ""
}

// IsControllerState reports whether it is a value that a controller keeps on the object, so that no fix may remove it.
func (d *Difference) IsControllerState() bool {
	if d.Kind != diff.OnlyLive || d.IsWhole() {
		return false
	}
	isStateKey := d.Path.UpTo(func(step diff.Step) bool { return glob.Any(stateKeys, step.Name) }) != nil
	if isStateKey || d.Resource.inArgoCDSecret(d.Path) || d.IsJob() {
		return true
	}
	// What else a controller added may be its state too. Plain harm outweighs that, and so does Git saying otherwise.
	plainHarm := d.Stops != "" || d.InForeignList || d.Stake().Severity != ""
	byController := d.Writer != nil && d.Writer.Class.IsController() && !triage.Relays(d.Writer.Name)
	return byController && !plainHarm && !d.Shown
}

// ByArgoCDItself is true for what Argo CD's controller does to a child Application as it reconciles it: it adds
// finalizers for the hooks of a deletion, and takes away a request to refresh or to sync.
func (d *Difference) ByArgoCDItself() bool {
	if !d.Resource.isApplication() || d.ByPerson() {
		return false
	}
	switch d.Kind {
	case diff.OnlyLive:
		return d.Path.Under("metadata", "finalizers") && glob.Match("*-delete-finalizer.argocd.argoproj.io*", kube.String(d.Live()))
	case diff.OnlyGit:
		return d.Path.Under("operation") || glob.Match("metadata.annotations."+kube.ArgoCDPrefix+"{refresh,hydrate}", d.Path.String())
	default:
		return false
	}
}
