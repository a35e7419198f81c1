package auditlog

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/glob"
)

const serviceAccounts = "system:serviceaccount:"

// kubernetesUsers are the control plane's and the clouds' own.
var kubernetesUsers = []string{
	"system:kube-*", "system:apiserver", "system:node:*", "system:cloud-controller-manager", "system:addon-manager",
	"system:gke-*", "system:gcp-*", "system:clustermetrics", "system:vpa-*", "system:cluster-autoscaler", "eks:*", "aksService",
	serviceAccounts + "kube-system:{*-controller,*-autoscaler,*-collector,persistent-volume-binder}",
}

// ByArgoCD reports whether Argo CD's controller made the request. In another cluster than its own it has the user of
// that cluster's Secret, and only its agent tells. A field manager's name is the easiest to borrow.
func (e *Event) ByArgoCD() bool {
	ownAccount := strings.HasPrefix(e.User, serviceAccounts) && strings.HasSuffix(e.User, "argocd-application-controller")
	return ownAccount || argocd.IsManager(e.Program()) || argocd.IsManager(e.Manager) && !strings.HasPrefix(e.Program(), "kubectl")
}

// ByArgoCDServer reports whether it was made for someone who uses Argo CD's web page or command line.
func (e *Event) ByArgoCDServer() bool {
	return e.Program() == "argocd-server" || strings.HasPrefix(e.User, serviceAccounts) && strings.HasSuffix(e.User, "argocd-server")
}

// ByKubernetes reports whether one of the cluster's own controllers made the request.
func (e *Event) ByKubernetes() bool { return glob.Any(kubernetesUsers, e.User) }

// ByProgram reports whether the user is a service account, of Kubernetes or of Google, or one of the system's own.
func (e *Event) ByProgram() bool { return isProgram(e.User) }

func isProgram(user string) bool {
	return strings.HasPrefix(user, serviceAccounts) || strings.HasSuffix(user, ".gserviceaccount.com") || glob.Any(kubernetesUsers, user)
}

// Who is the person behind the request where one is known, and else its user.
func (e *Event) Who() string { return cmp.Or(e.Person, e.User) }

// pseudonyms is the key under which people's names are replaced, or empty where they are kept.
type pseudonyms []byte

func (key pseudonyms) of(name string) string {
	if len(key) == 0 || name == "" || isProgram(name) {
		return name
	}
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte("pseudonym\x00" + name))
	return "person-" + hex.EncodeToString(mac.Sum(nil)[:5])
}

// HasOutsideWrites reports whether anyone but Argo CD's and Kubernetes' controllers wrote to the object.
func (t *Timeline) HasOutsideWrites() bool {
	return slices.ContainsFunc(t.Events, func(e *Event) bool { return e.Action != Observe && !e.ByArgoCD() && !e.ByKubernetes() })
}
