package diff

import (
	"slices"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// Ownership cannot tell a default from drift: a client-side apply comes to own the defaults, a server-side apply
// leaves them with no owner, and a person's edit owns those that it triggered. So they are kept as a table, which
// TestMinimalObjectsAreClean proves against a real API server.

// site is a live node that Git lacks.
type site struct {
	name   string
	value  any
	parent any
	path   Path
}

func (s site) root() any { return s.path[0].Live }

// defaultRule says whether the server put the value there.
type defaultRule func(site) Nature

// defaultsByType holds rules by type and field. "*" stands for any key of a map, and "[]" for an item of the type.
type defaultsByType map[string]map[string]defaultRule

var defaultTables = []defaultsByType{podDefaults, workloadDefaults, clusterDefaults}

func builtInDefault(at Path) Nature {
	step, parent := at.Last(), at.Parent().Last()
	holder, name := parent.Schema.orUnknown().Type, step.Name
	if step.IsItem {
		holder, name = step.Schema.orUnknown().Type, "[]"
	}
	for _, table := range defaultTables {
		rules := table[holder]
		rule := rules[name]
		if rule == nil {
			rule = rules["*"]
		}
		if rule != nil {
			return rule(site{name: name, value: step.Live, parent: parent.Live, path: at})
		}
	}
	return RealChange
}

func when(condition func(site) bool) defaultRule {
	return func(at site) Nature {
		if condition(at) {
			return Default
		}
		return RealChange
	}
}

// is takes the default as JSON. More than one value means that it depends on the Kubernetes version.
func is(values ...string) defaultRule {
	var decoded []any
	for _, value := range values {
		wrapped, err := kube.Decode([]byte(`{"value":` + value + `}`))
		if err != nil {
			panic("a default is not JSON: " + value)
		}
		decoded = append(decoded, wrapped["value"])
	}
	return when(func(at site) bool {
		return slices.ContainsFunc(decoded, func(value any) bool { return Equal(value, at.value) })
	})
}

// copies is a default taken from a sibling field.
func copies(sibling ...string) defaultRule {
	return when(func(at site) bool { return Equal(at.value, kube.Get(at.parent, sibling...)) })
}

func always(site) Nature    { return Default }
func allocated(site) Nature { return Allocated }

// onKind limits a rule to objects of one kind.
func onKind(kind string, rule defaultRule) defaultRule {
	return func(at site) Nature {
		if kube.String(at.root(), "kind") != kind {
			return RealChange
		}
		return rule(at)
	}
}
