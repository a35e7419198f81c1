package diff

import (
	"slices"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// serverMetadata is the server's to write, and no manifest's.
var serverMetadata = []string{
	"uid", "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds",
	"managedFields", "selfLink", "name", "namespace", "generateName",
}

// Compare lists every difference, in a stable order. It leaves out the server's own metadata, and a status that Git
// does not have.
func Compare(git, live kube.Content, schema *Schema) []Difference {
	c := comparison{path: append(make(Path, 0, 8), Step{Git: git, Live: live, SetInGit: true, Schema: schema})}
	c.fields(nil)
	return c.found
}

type comparison struct {
	path  Path
	found []Difference
	// firstOnly stops at the first real change, and records no other.
	firstOnly bool
	// inOrder makes another order count under firstOnly.
	inOrder bool
}

func (c *comparison) record(kind Kind, nature Nature) {
	changesMeaning := nature == RealChange || (nature == Order && c.inOrder)
	if c.firstOnly && (kind == Repeated || !changesMeaning) {
		return
	}
	c.found = append(c.found, Difference{Path: slices.Clone(c.path), Kind: kind, Nature: nature})
}

func (c *comparison) descend(step Step, inheritedDefault any) {
	if c.firstOnly && len(c.found) > 0 {
		return
	}
	c.path = append(c.path, step)
	c.node(inheritedDefault)
	c.path = c.path.Parent()
}

// node compares the two sides at the end of the path. inheritedDefault is this node's part of a parent's default.
func (c *comparison) node(inheritedDefault any) {
	step := &c.path[len(c.path)-1]
	zeroMeansAbsent := isZero(step.Git) && step.Schema.orUnknown().ZeroDropped
	if zeroMeansAbsent && step.Live != nil && !Equal(step.Git, step.Live) {
		step.Git = nil
	}
	switch {
	case step.Git == nil && step.Live == nil:
	case step.Git == nil:
		c.onlyLive(inheritedDefault)
	case step.Live == nil:
		c.onlyGit()
	case isMap(step.Git) && isMap(step.Live):
		c.fields(nil)
	case isList(step.Git) && isList(step.Live):
		c.items()
	case !Equal(step.Git, step.Live):
		c.record(Changed, spelling(c.path))
	}
}

func (c *comparison) onlyLive(inheritedDefault any) {
	step := c.path.Last()
	if inheritedDefault == nil {
		inheritedDefault = step.Schema.orUnknown().Default
	}
	nature := builtInDefault(c.path)
	switch {
	case nature != RealChange:
		c.record(OnlyLive, nature)
	case inheritedDefault != nil && same(c.path, inheritedDefault, step.Live, false):
		c.record(OnlyLive, Default)
	case step.IsItem:
		c.record(OnlyLive, RealChange)
	case c.meansNothing(step.Live):
		c.record(OnlyLive, Empty)
	default:
		c.oneSided(OnlyLive, inheritedDefault)
	}
}

func (c *comparison) onlyGit() {
	step := c.path.Last()
	switch {
	case step.IsItem:
		c.record(OnlyGit, RealChange)
	case c.meansNothing(step.Git):
		c.record(OnlyGit, Empty)
	case (Difference{Path: c.path}).Undeclared():
		c.record(OnlyGit, RealChange)
	default:
		c.oneSided(OnlyGit, nil)
	}
}

// oneSided goes on to the leaves of a map and the items of a list, as they may have different writers.
func (c *comparison) oneSided(kind Kind, inheritedDefault any) {
	switch value := c.path.Last().Value(); {
	case len(kube.Map(value)) > 0:
		c.fields(inheritedDefault)
	case slices.ContainsFunc(kube.List(value), isMap):
		c.items()
	default:
		c.record(kind, RealChange)
	}
}

func (c *comparison) meansNothing(value any) bool {
	known := c.path.Last().Schema.orUnknown()
	switch value := value.(type) {
	case kube.Content:
		return len(value) == 0 && !known.EmptyMatters
	case []any:
		return len(value) == 0
	case string:
		// An entry of a map, such as a label, is there even when it is empty.
		if parent := c.path.Parent().Last().Schema.orUnknown(); parent.Element != nil {
			return false
		}
		return value == "" && (known.ZeroDropped || known.Type == "")
	}
	return known.ZeroDropped && isZero(value)
}

func (c *comparison) fields(inheritedDefault any) {
	parent := c.path.Last()
	git, live := kube.Map(parent.Git), kube.Map(parent.Live)
	names := make([]string, 0, len(live)+1)
	for name, value := range live {
		if other := git[name]; isMap(value) || isList(value) || !Equal(value, other) {
			names = append(names, name)
		}
	}
	for name := range git {
		if _, listed := live[name]; !listed {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	for _, name := range names {
		value, set := git[name]
		if !c.skips(name, set) {
			c.descend(Step{Name: name, Git: value, Live: live[name], SetInGit: set, Schema: parent.Schema.Child(name)},
				kube.Get(inheritedDefault, name))
		}
	}
}

func (c *comparison) skips(name string, setInGit bool) bool {
	switch len(c.path) {
	case 1:
		serversStatus := name == "status" && !setInGit
		return name == "apiVersion" || name == "kind" || serversStatus
	case 2:
		return c.path.Under("metadata") && slices.Contains(serverMetadata, name)
	case 3:
		return name == kube.LastAppliedAnnotation && c.path.Under("metadata", "annotations")
	}
	return false
}

func isMap(value any) bool {
	_, is := value.(kube.Content)
	return is
}

func isList(value any) bool {
	_, is := value.([]any)
	return is
}

func isZero(value any) bool {
	switch value {
	case false, "", int64(0), float64(0):
		return true
	}
	return false
}

// IsZero reports whether value is false, 0, "", {} or [].
func IsZero(value any) bool {
	switch value := value.(type) {
	case kube.Content:
		return len(value) == 0
	case []any:
		return len(value) == 0
	}
	return isZero(value)
}
