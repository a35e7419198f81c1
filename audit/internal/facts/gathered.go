package facts

import (
	"slices"
	"strings"
	"time"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/jq"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// Gathered is what was fetched for one Application. It is archived, so its JSON names are a stored format.
type Gathered struct {
	// Cluster indexes the snapshot's clusters.
	Cluster int `json:"cluster"`
	// Excluded says why the Application is left out.
	Excluded string `json:"excluded,omitempty"`
	// OtherShard says that another shard audits it.
	OtherShard bool `json:"otherShard,omitempty"`
	// Failed says why nothing can be compared.
	Failed string `json:"failed,omitempty"`
	// Unrendered says why it can be compared only with what Argo CD last applied.
	Unrendered string  `json:"unrendered,omitempty"`
	Render     *Render `json:"render,omitempty"`
	// SecondRender is of the same revisions, with the clock shifted.
	SecondRender *Render  `json:"again,omitempty"`
	History      *History `json:"history,omitempty"`
	// Places is set where the Application has findings.
	Places *Places `json:"places,omitempty"`
	// Heads are what the sources' targetRevisions resolve to now.
	Heads []result.Commit `json:"heads,omitempty"`
	// ChangedMeanwhile says that it was synced to another revision, or deleted, while the cluster was read.
	ChangedMeanwhile bool `json:"changedMeanwhile,omitempty"`
	// StatusChanged says that Argo CD's verdict changed while the cluster was read, so it may not describe what was read.
	StatusChanged bool `json:"unsettled,omitempty"`
	// Upgraded is set where an upgrade is previewed.
	Upgraded *Upgraded `json:"upgraded,omitempty"`
	// Proposed is the render of a what-if Application whose sources differ.
	Proposed *Render `json:"proposed,omitempty"`
	// ProposalProblem says why there is none.
	ProposalProblem string `json:"proposalProblem,omitempty"`
	// Timelines hold the audit log's events that bear on a finding.
	Timelines []Timeline `json:"timelines,omitempty"`
	// JQ has what the jq expressions of ignore rules gave on its objects.
	JQ   *jq.Answers `json:"jq,omitzero"`
	Stop *Stop       `json:"stopped,omitzero"`
}

// NewGathered starts on an Application.
func NewGathered() *Gathered { return &Gathered{JQ: &jq.Answers{}, Stop: &Stop{}} }

// Render is an Application's objects at one set of revisions.
type Render struct {
	Manifests []argocd.Manifest `json:"manifests"`
	Missed    []MissedObject    `json:"missed,omitempty"`
	Sources   []RenderedSource  `json:"sources,omitempty"`
	Files     []Files           `json:"files,omitempty"`
}

// MissedObject is in a file that a slip in directory.include leaves out. Include and Recurse correct the slip.
type MissedObject struct {
	Key     kube.Key `json:"key"`
	File    string   `json:"file"`
	Reason  string   `json:"reason"`
	Include string   `json:"include"`
	Recurse bool     `json:"recurse"`
}

// RenderedSource says what was rendered, and by what.
type RenderedSource struct {
	Revision string `json:"revision,omitempty"`
	Digest   string `json:"digest,omitempty"`
	Renderer string `json:"renderer,omitempty"`
}

// History holds earlier renders, newest first, cut down to the objects that were asked for.
type History struct {
	// Objects are those that were asked for, without their namespaces. Inputs that lack it have all that judging asks about.
	Objects []kube.Key `json:"objects,omitempty"`
	// Commits are those that changed what the Application renders from.
	Commits []Version `json:"commits,omitempty"`
	// Deployed follows status.history.
	Deployed []Version `json:"deployed,omitempty"`
	// Attempted is what the latest sync tried to apply.
	Attempted *Version `json:"attempted,omitempty"`
}

// Version is one earlier render.
type Version struct {
	// Commit is nil for a sync, and for a render that stands for several commits, of which any may have made it.
	Commit     *result.Commit    `json:"commit,omitempty"`
	DeployedAt time.Time         `json:"deployedAt,omitzero"`
	Manifests  []argocd.Manifest `json:"manifests"`
}

// Holds reports whether the object was asked for, so that its absence from a render means that Git lacked it.
func (h *History) Holds(key kube.Key) bool {
	key.Namespace = ""
	_, found := slices.BinarySearchFunc(h.Objects, key, kube.Key.Compare)
	return found || len(h.Objects) == 0
}

// NewHistory starts the history of some objects. A manifest need not have its namespace yet, so that is left out.
func NewHistory(objects []kube.Key) *History {
	names := slices.Clone(objects)
	for i := range names {
		names[i].Namespace = ""
	}
	slices.SortFunc(names, kube.Key.Compare)
	return &History{Objects: slices.Compact(names)}
}

// KeepIn moves the objects and the files' names into an arena.
func (r *Render) KeepIn(arena *kube.Arena) {
	for i := range r.Manifests {
		r.Manifests[i].Object = arena.Keep(r.Manifests[i].Object)
		arena.KeepNames(&r.Manifests[i].File)
	}
	for _, files := range r.Files {
		for i := range files.Paths {
			arena.KeepNames(&files.Paths[i])
		}
	}
}

// UsesHelm reports whether a source is a chart.
func (r *Render) UsesHelm() bool { return r.renderedBy("Helm") }

// canVary is true where Helm ran, alone or inside Kustomize. Plain files and Jsonnet have no clock and no dice.
func (r *Render) canVary() bool { return r.UsesHelm() || r.renderedBy("Kustomize") }

func (r *Render) renderedBy(tool string) bool {
	return slices.ContainsFunc(r.Sources, func(source RenderedSource) bool { return strings.Contains(source.Renderer, tool) })
}
