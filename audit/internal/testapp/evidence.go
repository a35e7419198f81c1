package testapp

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/snapshot"
	"github.com/driftaudit/driftaudit/audit/internal/triage"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// stepTakes keeps the times of a story's steps apart.
const stepTakes = 10 * time.Minute

// Told is a story as a run would have gathered it.
type Told struct {
	Installation *facts.Installation
	Entry        *facts.Entry
	// Plan is what the first comparison asked for. Nothing else was fetched.
	Plan facts.Plan
}

// Evidence tells the story and examines its Application.
func (s Story) Evidence(t testing.TB) *facts.Application {
	t.Helper()
	told := s.Tell(t)
	return told.Installation.Examine(told.Entry)
}

// Tell plays the story, compares once, and fetches what that comparison plans.
func (s Story) Tell(t testing.TB) Told {
	t.Helper()
	w := s.play(t)
	content := w.applicationContent()
	content["status"] = w.status()
	entry := w.entryOf(content, w.head().Manifests)
	entries := []*facts.Entry{entry}
	for other, manifests := range w.others {
		entries = append(entries, w.entryOf(application(other), manifestsOf(manifests)))
	}
	slices.SortFunc(entries, func(a, b *facts.Entry) int { return strings.Compare(a.ID(), b.ID()) })
	w.change(entry.Gathered)

	installation := facts.NewInstallation(w.snapshot(), w.settings(), triage.New(nil, nil), entries)
	plan := facts.PlanFor(installation.Examine(entry))
	w.fetch(entry.Gathered, plan)
	w.change(entry.Gathered)
	return Told{installation, entry, plan}
}

func (s Story) play(t testing.TB) *world {
	t.Helper()
	w, done := newWorld(), 0
	defer func() {
		if mistake := recover(); mistake != nil {
			t.Fatalf("step %d of the story: %v", done+1, mistake)
		}
	}()
	for _, step := range s.steps {
		w.now = w.now.Add(stepTakes)
		step(w)
		done++
	}
	w.now = w.now.Add(time.Minute)
	return w
}

func (w *world) entryOf(application kube.Content, manifests []argocd.Manifest) *facts.Entry {
	source := facts.RenderedSource{Revision: w.head().Commit.SHA, Renderer: "Directory"}
	if w.secondRender != nil {
		source.Renderer = "Helm"
	}
	return &facts.Entry{
		Application: parsed(application),
		Gathered:    &facts.Gathered{Render: &facts.Render{Manifests: manifests, Sources: []facts.RenderedSource{source}}},
	}
}

func (w *world) change(gathered *facts.Gathered) {
	for _, change := range w.changes {
		change(gathered)
	}
}

func (w *world) snapshot() *snapshot.Snapshot {
	var objects []*kube.Object
	for _, key := range slices.SortedFunc(maps.Keys(w.live), kube.Key.Compare) {
		if w.noManagedFields {
			delete(kube.Map(w.live[key], "metadata"), "managedFields")
		}
		objects = append(objects, must(kube.NewObject(w.live[key])))
	}
	cluster := snapshot.NewCluster(objects...)
	cluster.NoManagedFields = w.noManagedFields
	plane := &snapshot.ControlPlane{Time: w.now, Live: w.liveRun, Namespace: "argocd"}
	return &snapshot.Snapshot{ControlPlane: plane, Clusters: []*snapshot.Cluster{cluster}}
}

func (w *world) fetch(gathered *facts.Gathered, plan facts.Plan) {
	if plan.SecondRender {
		gathered.SecondRender = &facts.Render{Manifests: manifestsOf(w.secondRender)}
	}
	if len(plan.History) > 0 {
		history := facts.NewHistory(plan.History)
		history.Commits, history.Deployed, history.Attempted = slices.Clone(w.commits), slices.Clone(w.syncs), w.attempted
		slices.Reverse(history.Commits)
		slices.Reverse(history.Deployed)
		gathered.History = history
	}
}
