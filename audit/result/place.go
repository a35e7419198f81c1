package result

// PlaceKind says what kind of file a Place is in.
type PlaceKind string

// The kinds of places.
const (
	// InManifest is a plain manifest, or one of a Kustomize base.
	InManifest PlaceKind = "manifest"
	// InPatch is a Kustomize patch, in a file of its own or inline.
	InPatch PlaceKind = "patch"
	// InKustomization is a setting of a kustomization, such as its images, or the kustomization as a whole.
	InKustomization PlaceKind = "kustomization"
	// InValues is a key of a Helm values file. Changing it and rendering again changed the field.
	InValues PlaceKind = "values"
	// InTemplate is a Helm template or a Jsonnet file. No values key was found for the field.
	InTemplate PlaceKind = "template"
	// InApplication is an override in the Application's source. Its file, if any, is the one that defines the Application.
	InApplication PlaceKind = "application"
)

// Place is where in Git something is written or, for a field that Git lacks, would be.
type Place struct {
	Kind    PlaceKind `json:"kind"`
	RepoURL string    `json:"repoURL,omitempty"`
	// Chart is set where the file is in a chart repository, and Revision is then the chart's version.
	Chart    string `json:"chart,omitempty"`
	Revision string `json:"revision,omitempty"`
	File     string `json:"file,omitempty"`
	// Line counts from 1, and is 0 where it is unknown.
	Line int `json:"line,omitempty"`
	// Key is that of the values, the kustomization or the override.
	Key string `json:"key,omitempty"`
	// SharedWith names the first of the other Applications that read the file. Shared counts them all.
	SharedWith []ApplicationID `json:"sharedWith,omitempty"`
	Shared     int             `json:"shared,omitempty"`
}

// OwnerKind is the kind of what defines an Application.
type OwnerKind string

// The kinds of owners.
const (
	ParentApplication OwnerKind = "Application"
	ApplicationSet    OwnerKind = "ApplicationSet"
)

// Owner is what defines an Application: a parent that has it in Git, or the ApplicationSet that generates it.
type Owner struct {
	Kind      OwnerKind `json:"kind"`
	Namespace string    `json:"namespace"`
	Name      string    `json:"name"`
	// ManagedBy is the Application whose Git has the definition, and Place is where. A set made by hand has neither.
	ManagedBy ApplicationID `json:"managedBy,omitempty"`
	Place     *Place        `json:"place,omitempty"`
}
