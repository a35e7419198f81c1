package who_test

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/auditlog"
	"github.com/driftaudit/driftaudit/audit/internal/auditlog/who"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
	"github.com/driftaudit/driftaudit/internal/testaudit"
)

// TestRandomEditsNeverNameAWrongUser has several users edit the same objects with the same tools, and holds each name
// against what reading the object after each request showed. With -v it prints the share of the fields that it names.
func TestRandomEditsNeverNameAWrongUser(t *testing.T) {
	s := startScene(t)
	random := rand.New(rand.NewPCG(*seed, 0))
	var rounds []time.Time
	for range *roundCount {
		rounds = append(rounds, time.Now())
		s.playRound(random)
		// Some rounds share a second, which is all that managedFields can tell apart.
		time.Sleep(time.Until(rounds[len(rounds)-1].Add(600 * time.Millisecond)))
	}
	events, middle := s.finish(), rounds[len(rounds)/2]
	part := func(cut time.Time, after bool) []byte {
		return testaudit.Lines(slices.DeleteFunc(slices.Clone(events), func(event kube.Content) bool {
			at, _ := time.Parse(time.RFC3339, kube.String(event, "stageTimestamp"))
			return at.After(cut) != after
		}))
	}
	exports, whole := testaudit.Exports(), testaudit.Lines(events)
	gke := exports[slices.IndexFunc(exports, func(e testaudit.Export) bool { return e.Name == "gke-sink" })]
	for _, c := range []struct {
		name string
		log  []byte
		// lag is how long after the edits the snapshot is taken. The least are the shares that must be named,
		// set low as they depend on which edits fall into one second.
		lag                        time.Duration
		leastBodies, leastMetadata float64
	}{
		{"the whole log", whole, 0, 0.95, 0.2},
		{"its second half", part(middle, true), 0, 0.1, 0},
		{"its first half", part(middle, false), time.Hour, 0, 0},
		{"GKE's form", gke.Wrap(whole), 0, 0.8, 0},
		{"the second half in GKE's form", gke.Wrap(part(middle, true)), 0, 0.1, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			shares := s.judge(t, c.log, time.Now().Add(c.lag))
			for level, least := range map[string]float64{"requestresponse": c.leastBodies, "request": c.leastMetadata, "metadata": c.leastMetadata} {
				share := shares[level]
				t.Logf("%s: named %d of %d fields, and %d reverted changes", level, share.named, share.fields, share.reverted)
				if share.fields == 0 || float64(share.named) < least*float64(share.fields) {
					t.Errorf("%s: it should name %.0f%% of the fields", level, 100*least)
				}
			}
		})
	}
	t.Run("a log that starts or ends at any moment", func(t *testing.T) {
		for range *cutCount {
			cut := rounds[0].Add(time.Duration(random.Int64N(int64(rounds[len(rounds)-1].Sub(rounds[0])))))
			at, later := cut.Format("04:05.000"), time.Now().Add(time.Hour)
			t.Run("from "+at, func(t *testing.T) { s.judge(t, part(cut, true), time.Now()) })
			t.Run("GKE's from "+at, func(t *testing.T) { s.judge(t, gke.Wrap(part(cut, true)), time.Now()) })
			t.Run("until "+at, func(t *testing.T) { s.judge(t, part(cut, false), later) })
			t.Run("GKE's until "+at, func(t *testing.T) { s.judge(t, gke.Wrap(part(cut, false)), later) })
		}
	})
}

var cutCount = flag.Int("cuts", 10, "how many random moments the log is cut at")

type share struct{ fields, named, reverted int }

func (s *scene) judge(t *testing.T, text []byte, now time.Time) map[string]share {
	masker, kinds, lives := mask.New(nil), map[auditlog.Name]string{}, map[auditlog.Name]*kube.Object{}
	for _, o := range s.objects {
		live := o.live.DeepCopy().Object
		masker.Object(live)
		object, err := kube.NewObject(live)
		must(t, err)
		kinds[o.name()], lives[o.name()] = o.live.GetKind(), object
	}
	maskState := func(_ auditlog.Name, state kube.Content) { masker.Object(state) }
	log, err := auditlog.Read(t.Context(), auditlog.Query{Paths: []string{"-"}, Stdin: bytes.NewReader(text), Kinds: kinds, Mask: maskState})
	must(t, err)
	cluster := log.Split([]auditlog.Cluster{{Presumed: true, Now: now, Live: func(name auditlog.Name) *kube.Object { return lives[name] }}})[0]
	if len(cluster.Problems) > 0 {
		t.Fatal(cluster.Problems)
	}
	shares := map[string]share{}
	for _, o := range s.objects {
		git, live, schema := o.git.DeepCopy().Object, lives[o.name()].Content(), diff.BuiltInSchema(o.git.GroupVersionKind())
		masker.Object(git)
		history, share := who.NewHistory(cluster.Timeline(o.name(), nil), live), shares[o.git.GetNamespace()]
		for _, finding := range o.findings(diff.Compare(git, live, schema), diff.Managers(live)) {
			share.fields += len(finding)
			share.named += o.checkActors(t, finding, history.Attribute(finding).Actors)
		}
		for _, episode := range history.Reverted(who.Managed{Git: git, Schema: schema, Now: now, Healed: func(time.Time) bool { return false }}) {
			for _, actor := range episode.Attribute(func(diff.Difference) bool { return true }).Actors {
				share.reverted++
				o.checkReverted(t, actor)
			}
		}
		shares[o.git.GetNamespace()] = share
	}
	return shares
}

// findings groups the edited fields by their writer, as the checks do.
func (o *object) findings(differences []diff.Difference, managers []diff.Manager) [][]diff.Difference {
	groups := map[string][]diff.Difference{}
	for _, d := range differences {
		if _, edited := o.setBy[d.Path.String()]; edited {
			writer := slices.IndexFunc(managers, func(m diff.Manager) bool { return m.Owns(d.Path) && !argocd.IsManager(m.Name) })
			groups[fmt.Sprint(writer)] = append(groups[fmt.Sprint(writer)], d)
		}
	}
	return slices.Collect(maps.Values(groups))
}

// checkActors gives the number of fields whose setter is among the actors.
func (o *object) checkActors(t *testing.T, finding []diff.Difference, actors []result.Actor) (named int) {
	for _, actor := range actors {
		setOne := slices.ContainsFunc(finding, func(d diff.Difference) bool { return o.setBy[d.Path.String()] == actor.User })
		if !setOne || slices.ContainsFunc(actor.Paths, func(path string) bool { return o.setBy[path] != actor.User }) {
			t.Errorf("%v: %s is named (%s) for %q of %s, after\n%s", o.name(), actor.User, actor.Confidence, actor.Paths, finding[0].Path, strings.Join(o.story, "\n"))
		}
	}
	for _, d := range finding {
		if slices.ContainsFunc(actors, func(actor result.Actor) bool { return actor.User == o.setBy[d.Path.String()] }) {
			named++
		}
	}
	return named
}

func (o *object) checkReverted(t *testing.T, actor result.Actor) {
	for _, path := range actor.Paths {
		if !strings.Contains(path, "restartedAt") && !o.changed[actor.User+" "+path] {
			t.Errorf("%v: %s is named for a change to %s, after\n%s", o.name(), actor.User, path, strings.Join(o.story, "\n"))
		}
	}
}
