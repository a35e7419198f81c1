package testscenario

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/internal/kube"
)

const objectsInApplication = 10

var (
	trackingMethods = []string{"annotation", "label", "annotation+label"}
	managers        = []string{"kubectl-edit", "operator", "autoscaler"}
)

type generator struct {
	*rand.Rand
	kinds []kind
}

func pick[T any](g generator, choices []T) T { return choices[g.IntN(len(choices))] }

func (g generator) percent(chance int) bool { return g.IntN(100) < chance }

// Random makes scenarios that sync, and then change Git and the cluster. The same seed gives the same suite, and three
// seeds in a row have the three tracking methods.
func Random(seed uint64, applications int) Suite {
	g := generator{rand.New(rand.NewPCG(seed, 0)), loadKinds()}
	suite := Suite{Cluster: definitions, Settings: g.systemRules()}
	suite.Settings["application.resourceTrackingMethod"] = trackingMethods[seed%uint64(len(trackingMethods))]
	for i := range applications {
		suite.Scenarios = append(suite.Scenarios, g.scenario(fmt.Sprintf("app-%d", i)))
	}
	return suite
}

// draft is a scenario in the making, with the steps before and after its one sync.
type draft struct {
	generator
	name          string
	before, after []Step
	rules         []kube.Content
}

func (g generator) scenario(name string) Scenario {
	d := &draft{generator: g, name: name}
	for i := range objectsInApplication {
		d.addObject(pick(g, g.kinds), fmt.Sprintf("%s-%d", name, i))
	}
	if g.percent(20) {
		d.addCopy()
	}
	// No garbage collector runs, for which the default policy would wait. Validation only takes time.
	options := []string{"PrunePropagationPolicy=background", "Validate=false"}
	if g.percent(40) {
		options = append(options, "RespectIgnoreDifferences=true")
	}
	serverSide := append(slices.Clone(options), "ServerSideApply=true")
	switch chance := g.IntN(100); {
	case chance < 35:
		options = serverSide
	case chance < 45:
		d.after = append(d.after, Step{Application: kube.Content{"spec": kube.Content{"syncPolicy": kube.Content{"syncOptions": serverSide}}}})
	}
	application := kube.Content{"spec": kube.Content{"ignoreDifferences": d.rules, "syncPolicy": kube.Content{"syncOptions": options}}}
	if g.percent(35) {
		option := pick(g, []string{"ServerSideDiff=true", "ServerSideDiff=true", "ServerSideDiff=true", "ServerSideDiff=false"})
		kube.Set(application, option, "metadata", "annotations", kube.ArgoCDPrefix+"compare-options")
	}
	return Scenario{Name: name, Application: application, Steps: slices.Concat(d.before, []Step{{Sync: &Sync{}}}, d.after)}
}

// value picks one of a field's values, or nil for none.
func (g generator) value(k kind, pointer string) any {
	if g.percent(25) && !slices.Contains(k.Required, pointer) {
		return nil
	}
	return pick(g, k.Fields[pointer])
}

func (d *draft) addObject(k kind, name string) {
	object := with(k.Base, "/metadata/name", name)
	for _, pointer := range k.pointers() {
		if d.percent(40) {
			object = with(object, pointer, pick(d.generator, k.Fields[pointer]))
		}
	}
	// Edits and rules keep to a few fields, so that they meet.
	mutable := slices.DeleteFunc(k.pointers(), func(pointer string) bool { return slices.Contains(k.Immutable, pointer) })
	own := slices.DeleteFunc(slices.Clone(mutable), func(pointer string) bool { return strings.HasPrefix(pointer, "/metadata/") })
	focus := []string{pick(d.generator, own), pick(d.generator, mutable)}
	if d.percent(8) {
		pointer, serverSide := pick(d.generator, focus), d.percent(50)
		earlier := Step{Apply: encode(with(object, pointer, d.value(k, pointer))), ServerSide: serverSide}
		if serverSide {
			earlier.Manager = "helm"
		}
		d.before = append(d.before, earlier)
	}
	if d.percent(12) {
		option := pick(d.generator, []string{"ServerSideApply=true", "ServerSideApply=false", "Replace=true"})
		kube.Set(object, option, "metadata", "annotations", kube.ArgoCDPrefix+"sync-options")
	}
	switch chance := d.IntN(100); {
	case chance < 40:
		key, _ := kube.KeyOf(object)
		rule := d.rule(k, pick(d.generator, focus))
		rule["group"], rule["kind"], rule["name"] = key.Group, key.Kind, name
		d.rules = append(d.rules, rule)
	case chance < 45:
		rule := kube.Content{"jsonPointers": []string{pointerTo(d.ignored(k, pick(d.generator, focus)))}}
		kube.Set(object, encode(rule), "metadata", "annotations", kube.ArgoCDPrefix+"ignore-differences")
	}
	d.addLife(k, object, focus)
}

func (d *draft) addLife(k kind, object kube.Content, focus []string) {
	chance := d.IntN(100)
	if chance < 2 {
		d.after = append(d.after, Step{Commit: encode(object)})
		return
	}
	d.before = append(d.before, Step{Commit: encode(object)})
	switch {
	case chance < 4:
		d.after = append(d.after, Step{InGit: nameOf(object), Delete: true})
	case chance < 6:
		d.after = append(d.after, Step{InCluster: nameOf(object), Delete: true, MayFail: true})
	default:
		for range pick(d.generator, []int{0, 1, 1, 1, 2, 2, 3}) {
			pointer := pick(d.generator, focus)
			if value := d.value(k, pointer); d.percent(40) {
				object = with(object, pointer, value)
				d.after = append(d.after, Step{Commit: encode(object)})
			} else {
				d.after = append(d.after, d.editInCluster(object, pointer, value))
			}
		}
	}
}

// editInCluster replaces a field, merges into it, or applies it server-side, which can leave it with two owners.
func (d *draft) editInCluster(object kube.Content, pointer string, value any) Step {
	step := Step{InCluster: nameOf(object), Manager: pick(d.generator, managers), Patch: setting(pointer, value), MayFail: true}
	tokens := tokensOf(pointer)
	if slices.Contains(tokens, "0") {
		return step
	}
	part := kube.Content{}
	kube.Set(part, value, tokens...)
	switch chance := d.IntN(100); {
	case chance < 20 && value != nil:
		part["apiVersion"], part["kind"] = object["apiVersion"], object["kind"]
		kube.Set(part, kube.Get(object, "metadata", "name"), "metadata", "name")
		return Step{Apply: encode(part), Manager: step.Manager, ServerSide: true, MayFail: true}
	case chance < 50 || tokens[0] == "metadata":
		step.Patch = part
	}
	return step
}

// addCopy adds an object that carries the marks of another, as some operators make them.
func (d *draft) addCopy() {
	d.after = append(d.after, Step{Manager: "operator", ServerSide: true, Apply: encode(kube.Content{
		"apiVersion": "v1", "kind": "ConfigMap", "metadata": kube.Content{
			"name": "copy", "labels": kube.Content{"app.kubernetes.io/instance": d.name},
			"annotations": kube.Content{kube.ArgoCDPrefix + "tracking-id": fmt.Sprintf("%[1]s:/ConfigMap:%[1]s/original", d.name)},
		},
	})})
}
