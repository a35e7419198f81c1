package audit_test

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/driftaudit/driftaudit/audit"
	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// syncedDump is the cluster after one more sync, beside a recording of random scenarios.
const syncedDump = "synced.json.gz"

// share counts predictions, and describes the wrong ones.
type share struct {
	of    int
	wrong []string
}

func (s *share) count(name, mistake string) {
	if s.of++; mistake != "" {
		s.wrong = append(s.wrong, name+": "+mistake)
	}
}

func (s *share) String() string {
	return fmt.Sprintf("%d of %d (%.2f%%)", s.of-len(s.wrong), s.of, 100-100*float64(len(s.wrong))/float64(max(s.of, 1)))
}

// agreement compares our predictions with what Argo CD did: its verdicts before and after a sync, and that sync.
type agreement struct {
	before, sync, after share
	outOfSync           int
	// unknown counts the resources that Argo CD could not compare, and refused those that it could not apply.
	unknown, refused int
}

// observed is one resource at one moment.
type observed struct {
	argoCDSays string
	// synced says that the latest sync applied or pruned it.
	synced bool
	// ours is nil where we pass the resource over.
	ours *facts.Resource
}

func listedKey(listed any) kube.Key {
	return kube.Key{
		Group: kube.String(listed, "group"), Kind: kube.String(listed, "kind"),
		Namespace: kube.String(listed, "namespace"), Name: kube.String(listed, "name"),
	}
}

// observe examines a recording from which all that Argo CD concluded has been taken out, so that no prediction can lean on it.
func observe(t *testing.T, dir, dump string) map[kube.Key]observed {
	t.Helper()
	r, resources := openPlayed(t, dir), map[kube.Key]observed{}
	r.Snapshot = filepath.Join(dir, dump)
	r.edit(t, func(key kube.Key, content kube.Content) bool {
		if key.Kind != "Application" {
			return true
		}
		for _, listed := range kube.List(content, "status", "resources") {
			key := listedKey(listed)
			synced := slices.ContainsFunc(kube.List(content, "status", "operationState", "syncResult", "resources"), func(result any) bool {
				return listedKey(result).Name == key.Name && kube.String(result, "hookPhase") != "Failed"
			})
			resources[key] = observed{argoCDSays: kube.String(listed, "status"), synced: synced}
		}
		content["status"] = kube.Content{"sync": kube.Map(content, "status", "sync")}
		delete(kube.Map(content, "status", "sync"), "status")
		return true
	})
	inputs, err := audit.Gather(t.Context(), r.options())
	must(t, err)
	for _, app := range inputs.Examined() {
		if !app.Rendered {
			t.Fatalf("%s was not rendered: %v", app.ID(), app.Gaps)
		}
		for _, resource := range app.Resources {
			if resource.Role == facts.Compared || resource.Shown() {
				known := resources[resource.Key]
				known.ours = resource
				resources[resource.Key] = known
			}
		}
	}
	return resources
}

func (a *agreement) add(t *testing.T, dir string) {
	t.Helper()
	before, after := observe(t, dir, "cluster.json.gz"), observe(t, dir, syncedDump)
	for _, key := range slices.SortedFunc(maps.Keys(before), kube.Key.Compare) {
		name, then := filepath.Base(dir)+" "+key.String(), before[key]
		now, remains := after[key]
		switch then.argoCDSays {
		case argocd.Unknown:
			// Argo CD does not sync what it cannot compare.
			a.unknown++
			continue
		case argocd.OutOfSync:
			a.outOfSync++
		}
		a.before.count(name, then.wrongVerdict())
		if remains && now.argoCDSays != "" && !now.synced {
			a.refused++
		} else {
			a.sync.count(name, then.wrongSync(now, remains))
		}
		if remains && now.argoCDSays != argocd.Unknown {
			a.after.count(name+" after the sync", now.wrongVerdict())
		}
	}
}

func (o observed) wrongVerdict() string {
	shown := o.ours != nil && o.ours.Shown()
	if shown == (o.argoCDSays == argocd.OutOfSync) {
		return ""
	}
	if o.ours == nil || o.ours.View == nil {
		return fmt.Sprintf("Argo CD says %q", o.argoCDSays)
	}
	return fmt.Sprintf("Argo CD says %q in a %s diff, with the differences %q", o.argoCDSays, o.ours.View.Mode, describeDifferences(o.ours.View.Differences...))
}

// wrongSync wants the fate of each differing value foretold, and each difference from Git that a sync with pruning leaves.
func (o observed) wrongSync(later observed, remains bool) string {
	r := o.ours
	switch pruned := r != nil && r.Target == nil; {
	case pruned == remains:
		return fmt.Sprintf("it was to be pruned: %t, and remains: %t", pruned, remains)
	case r == nil || pruned:
		return ""
	case later.ours.View == nil:
		return "it was not created"
	case r.View == nil:
		return ""
	}
	left := describeDifferences(later.ours.View.Differences...)
	for _, d := range r.View.Differences {
		kept := r.View.Effect(d, r.View.Covers(d)) == argocd.Keeps
		if line := describeDifferences(d); len(line) > 0 && kept != slices.Contains(left, line[0]) {
			return fmt.Sprintf("%q was to be kept: %t, and a sync left %q", line, kept, left)
		}
	}
	if predicted := describeDifferences(diff.Compare(r.Target.Content, r.View.Synced(), r.Schema)...); !slices.Equal(predicted, left) {
		return fmt.Sprintf("a sync was to leave %q, and left %q", predicted, left)
	}
	return ""
}

var livePlace = regexp.MustCompile(`\[\d\]`)

// describeDifferences lists the real ones but for the server's count of a DaemonSet's versions. It leaves out the places of
// live items, which a sync can move, and what is in an added item, which the server gives defaults.
func describeDifferences(differences ...diff.Difference) []string {
	var lines []string
	for _, d := range differences {
		switch {
		case d.Nature != diff.RealChange, d.Path.Last().Name == appsv1.DeprecatedTemplateGeneration:
		case d.Kind == diff.Reordered || (d.Kind == diff.OnlyGit && d.Path.Last().IsItem):
			lines = append(lines, d.Path.GitPointer()+" is missing or in another order")
		case kube.Map(d.Live()) != nil:
			lines = append(lines, livePlace.ReplaceAllString(d.Path.String(), "[]")+" is added")
		default:
			lines = append(lines, fmt.Sprintf("%s: %v in Git, %v live", d.Path.Shape(), d.Git(), d.Live()))
		}
	}
	slices.Sort(lines)
	return lines
}

// requireAgreement wants 99.5% of each kind of prediction to be right, for each version of Argo CD among the recordings.
func requireAgreement(t *testing.T, folder string) {
	t.Helper()
	dumps, err := filepath.Glob(filepath.Join(folder, "*", syncedDump))
	must(t, err)
	byVersion := map[string][]string{}
	for _, dump := range dumps {
		version, _, _ := strings.Cut(filepath.Base(filepath.Dir(dump)), "-")
		byVersion[version] = append(byVersion[version], filepath.Dir(dump))
	}
	if len(byVersion) == 0 {
		t.Fatalf("%s has no recording of random scenarios", folder)
	}
	for _, version := range slices.Sorted(maps.Keys(byVersion)) {
		var a agreement
		for _, dir := range byVersion[version] {
			a.add(t, dir)
		}
		t.Logf("Argo CD %s: verdicts %s, of which %d OutOfSync; syncs %s; verdicts after the sync %s; not compared by Argo CD %d, not applied %d",
			version, &a.before, a.outOfSync, &a.sync, &a.after, a.unknown, a.refused)
		for _, s := range []*share{&a.before, &a.sync, &a.after} {
			for _, wrong := range s.wrong {
				t.Log(wrong)
			}
			if s.of == 0 || len(s.wrong)*1000 > s.of*5 {
				t.Errorf("on %s, %s predictions were right; want 99.5%%", version, s)
			}
		}
	}
}

// It needs no Argo CD. RECORD_IN names other recordings, to study a disagreement.
func TestPredictionsOnRecordedRandomScenarios(t *testing.T) {
	requireAgreement(t, cmp.Or(os.Getenv(recordVariable), playedFolder))
}
