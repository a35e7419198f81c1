package argocd

import (
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/driftaudit/driftaudit/internal/argoversion"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// Project is the part of an AppProject's spec that an audit needs. The zero value, for one that was not read, permits everything.
type Project struct {
	Name             string        `json:"-"`
	SyncWindows      []syncWindow  `json:"syncWindows"`
	SourceNamespaces []string      `json:"sourceNamespaces"`
	Destinations     []Destination `json:"destinations"`

	ClusterAllowList   []resourcePattern `json:"clusterResourceWhitelist"`
	ClusterDenyList    []resourcePattern `json:"clusterResourceBlacklist"`
	NamespaceAllowList []resourcePattern `json:"namespaceResourceWhitelist"`
	NamespaceDenyList  []resourcePattern `json:"namespaceResourceBlacklist"`
}

// ParseProject reads what it can of an AppProject.
func ParseProject(object *kube.Object) Project {
	var project struct {
		Spec Project `json:"spec"`
	}
	// A field that cannot be read only costs an explanation.
	_ = json.Unmarshal(object.JSON(), &project)
	project.Spec.Name = object.Key().Name
	return project.Spec
}

// Projects reads the AppProjects, by name, each with what it inherits through globalProjects.
func (s *Settings) Projects(objects []*kube.Object) map[string]Project {
	var globals []struct {
		ProjectName   string               `json:"projectName"`
		LabelSelector metav1.LabelSelector `json:"labelSelector"`
	}
	// Argo CD also goes on without a list that does not load.
	if yaml.Unmarshal([]byte(s.Data["globalProjects"]), &globals) != nil {
		globals = nil
	}
	own, projects := map[string]Project{}, map[string]Project{}
	for _, object := range objects {
		own[object.Key().Name] = ParseProject(object)
	}
	for _, object := range objects {
		project := own[object.Key().Name]
		for _, global := range globals {
			selector, err := metav1.LabelSelectorAsSelector(&global.LabelSelector)
			if err == nil && global.ProjectName != project.Name && selector.Matches(object.Labels()) {
				project.inherit(own[global.ProjectName])
			}
		}
		if !argoversion.ClusterResourcesByName.In(s.Version) {
			project.ClusterAllowList, project.ClusterDenyList = withoutNames(project.ClusterAllowList), withoutNames(project.ClusterDenyList)
		}
		projects[project.Name] = project
	}
	return projects
}

func (p *Project) inherit(global Project) {
	p.SyncWindows = append(slices.Clip(p.SyncWindows), global.SyncWindows...)
	p.Destinations = append(slices.Clip(p.Destinations), global.Destinations...)
	p.ClusterAllowList = append(slices.Clip(p.ClusterAllowList), global.ClusterAllowList...)
	p.ClusterDenyList = append(slices.Clip(p.ClusterDenyList), global.ClusterDenyList...)
	p.NamespaceAllowList = append(slices.Clip(p.NamespaceAllowList), global.NamespaceAllowList...)
	p.NamespaceDenyList = append(slices.Clip(p.NamespaceDenyList), global.NamespaceDenyList...)
}
