package argocd

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/glob"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// resourcePattern is an entry of a project's allow or deny list. Only the lists of cluster resources have names.
type resourcePattern struct {
	Group string `json:"group"`
	Kind  string `json:"kind"`
	Name  string `json:"name"`
}

func withoutNames(patterns []resourcePattern) []resourcePattern {
	patterns = slices.Clone(patterns)
	for i := range patterns {
		patterns[i].Name = ""
	}
	return patterns
}

func listed(patterns []resourcePattern, key kube.Key) bool {
	fits := func(pattern, text string) bool {
		matched, _ := path.Match(pattern, text)
		return matched
	}
	return slices.ContainsFunc(patterns, func(p resourcePattern) bool {
		fitsName := p.Name == "" || key.Namespace != "" || fits(p.Name, key.Name)
		return fits(p.Group, key.Group) && fits(p.Kind, key.Kind) && fitsName
	})
}

// DestinationsField is what Forbids gives for an object in a namespace to which the project may not deploy.
const DestinationsField = "destinations"

// Forbids names the field of the project that keeps an object from its Applications, or gives "". Argo CD then does
// not see the live object, and refuses any sync that includes it. cluster has the destination's name and server.
func (p Project) Forbids(key kube.Key, cluster Destination) string {
	cluster.Namespace = key.Namespace
	switch clusterScoped := key.Namespace == ""; {
	case p.Name == "":
	case clusterScoped && listed(p.ClusterDenyList, key):
		return "clusterResourceBlacklist"
	case clusterScoped && !listed(p.ClusterAllowList, key):
		return "clusterResourceWhitelist"
	case clusterScoped:
	case listed(p.NamespaceDenyList, key):
		return "namespaceResourceBlacklist"
	case p.NamespaceAllowList != nil && !listed(p.NamespaceAllowList, key):
		return "namespaceResourceWhitelist"
	case !p.deploysTo(cluster):
		return DestinationsField
	}
	return ""
}

// deploysTo wants an entry that matches, and none that denies by a pattern with "!".
func (p Project) deploysTo(to Destination) bool {
	denies := func(pattern, text string) bool {
		rest, negated := strings.CutPrefix(pattern, "!")
		return negated && glob.Match(rest, text)
	}
	fits := func(pattern, text string) bool {
		if strings.HasPrefix(pattern, "!") {
			return text != "" && !denies(pattern, text)
		}
		return text != "" && glob.Match(pattern, text)
	}
	permitted := false
	for _, entry := range p.Destinations {
		fitsCluster, fitsNamespace := fits(entry.Name, to.Name) || fits(entry.Server, to.Server), fits(entry.Namespace, to.Namespace)
		deniesCluster := denies(entry.Name, to.Name) || denies(entry.Server, to.Server)
		deniesNamespaceThere := fitsCluster && denies(entry.Namespace, to.Namespace)
		if (deniesCluster && fitsNamespace) || deniesNamespaceThere {
			return false
		}
		permitted = permitted || (fitsCluster && fitsNamespace)
	}
	return permitted
}

// Disowns says why Argo CD does not take an Application for one of its own, or gives "".
func (s *Settings) Disowns(app *Application, project Project) string {
	switch namespace := app.Metadata.Namespace; {
	case namespace == s.Namespace:
	case s.namespacesKnown && !namespaceListed(s.applicationNamespaces, namespace):
		return fmt.Sprintf("it is not Argo CD's: application.namespaces does not list its namespace %s", namespace)
	case project.Name != "" && !namespaceListed(project.SourceNamespaces, namespace):
		return fmt.Sprintf("Argo CD refuses it: sourceNamespaces of the project %s does not list its namespace %s", project.Name, namespace)
	}
	return ""
}

// namespaceListed takes globs, and regular expressions between slashes.
func namespaceListed(patterns []string, namespace string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		if len(pattern) <= 2 || pattern[0] != '/' || pattern[len(pattern)-1] != '/' {
			return glob.Match(pattern, namespace)
		}
		// Argo CD's dialect also looks ahead, as in /^((?!kube).)*$/. What Go cannot read is taken to match.
		expression, err := regexp.Compile(pattern[1 : len(pattern)-1])
		return err != nil || expression.MatchString(namespace)
	})
}
