package result

import "encoding/json"

// ApplicationID is an Application's "namespace/name". The empty ID stands for the installation, and is null in JSON.
type ApplicationID string

// MarshalJSON writes the empty ID as null.
func (id ApplicationID) MarshalJSON() ([]byte, error) {
	if id == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(id))
}

// Coverage says how much of an Application was audited.
type Coverage string

// Every discovered Application has exactly one of these.
const (
	Audited  Coverage = "audited"
	Partial  Coverage = "partial"
	Failed   Coverage = "failed"
	Excluded Coverage = "excluded"
)

// Application is one Argo CD Application and how far it was audited.
type Application struct {
	ID      ApplicationID `json:"id"`
	Cluster string        `json:"cluster"`
	// Namespace is the destination's.
	Namespace  string   `json:"namespace"`
	Project    string   `json:"project"`
	Team       string   `json:"team"`
	ArgoCDSays string   `json:"argocdSays"`
	Coverage   Coverage `json:"coverage"`
	// Reason is set unless Coverage is Audited.
	Reason string `json:"reason,omitempty"`
	// DiffMode is "three-way", "server-side-apply" or "server-side-diff".
	DiffMode string   `json:"diffMode"`
	Sources  []Source `json:"sources"`
	// Resources counts the objects that were compared.
	Resources int `json:"resources"`
	// Disagreements are the resources on which our model of Argo CD gave another verdict than Argo CD.
	Disagreements []Disagreement `json:"disagreements,omitempty"`
}

// Disagreement is a resource that Argo CD calls Synced and our model of it OutOfSync, or the other way round.
type Disagreement struct {
	Resource   Resource `json:"resource"`
	ArgoCDSays string   `json:"argocdSays"`
}

// Source is one source of an Application, as it was rendered.
type Source struct {
	RepoURL        string `json:"repoURL"`
	Path           string `json:"path,omitempty"`
	Chart          string `json:"chart,omitempty"`
	TargetRevision string `json:"targetRevision,omitempty"`
	// Revision is the commit, chart version or artifact digest that was judged.
	Revision string `json:"revision,omitempty"`
	// Digest is that of a downloaded chart or artifact.
	Digest   string `json:"digest,omitempty"`
	Renderer string `json:"renderer,omitempty"`
}

// Gap is something that could not be read or compared. Each of its fields that is set narrows it: with only an
// Application it covers all of that Application, with only a Cluster and a Kind it covers that kind there.
type Gap struct {
	Application ApplicationID `json:"application"`
	Cluster     string        `json:"cluster,omitempty"`
	// Group counts only where Kind is set.
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name,omitempty"`
	Reason    string `json:"reason"`
}
