package argocd

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/driftaudit/driftaudit/internal/argoversion"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// Settings is what argocd-cm and argocd-cmd-params-cm say, with the defaults of one version.
type Settings struct {
	Version   Version
	Namespace string
	// Data holds the keys of both ConfigMaps.
	Data     map[string]string
	Tracking Tracking
	// Rules are the ignore rules of argocd-cm.
	Rules []*Rule
	// Faults are keys that Argo CD cannot load, which stops every comparison.
	Faults []Fault
	// Disregarded are entries that Argo CD drops with no more than a line in its log.
	Disregarded    []Fault
	ServerSideDiff bool
	// PollEvery is 0 where polling is off.
	PollEvery time.Duration

	ignoreStatus          string
	ignoreAggregatedRoles bool
	knownTypeFields       map[string][]knownTypeField
	exclusions            []resourceFilter
	inclusions            []resourceFilter
	selectors             []resourceFilter
	applicationNamespaces []string
	// namespacesKnown is false where what would hold application.namespaces was not read.
	namespacesKnown bool
}

// Fault is a setting that Argo CD cannot load.
type Fault struct {
	Key     string
	Problem string
}

// ConfigMapData gives a ConfigMap's data; none for nil.
func ConfigMapData(configMap *kube.Object) map[string]string {
	data := map[string]string{}
	for key, value := range kube.Map(configMap.Content(), "data") {
		if value != nil {
			data[key] = fmt.Sprint(value)
		}
	}
	return data
}

// NewSettings reads the two ConfigMaps and the controller's workload, any of which may be nil.
func NewSettings(namespace string, version Version, configMap, parameters, controller *kube.Object) *Settings {
	s := &Settings{Version: version, Namespace: namespace, Data: ConfigMapData(parameters), knownTypeFields: map[string][]knownTypeField{}}
	maps.Copy(s.Data, ConfigMapData(configMap))
	s.Tracking = Tracking{
		Method:         s.Data["application.resourceTrackingMethod"],
		LabelKey:       cmp.Or(s.Data["application.instanceLabelKey"], "app.kubernetes.io/instance"),
		InstallationID: s.Data["installationID"],
		version:        version,
	}
	s.readController(controller.Content(), parameters != nil)
	s.readCompareOptions()
	s.readFilters()
	s.readOverrides()
	if !slices.Contains([]string{ByLabel, ByAnnotation, ByBoth}, s.Tracking.Method) {
		s.Tracking.Method = ByLabel
		if argoversion.AnnotationTrackingByDefault.In(version) {
			s.Tracking.Method = ByAnnotation
		}
	}
	return s
}

func (s *Settings) readCompareOptions() {
	var options struct {
		IgnoreResourceStatusField string `json:"ignoreResourceStatusField"`
		IgnoreAggregatedRoles     bool   `json:"ignoreAggregatedRoles"`
	}
	s.decode("resource.compareoptions", &options)
	s.ignoreAggregatedRoles = options.IgnoreAggregatedRoles
	switch field := options.IgnoreResourceStatusField; {
	case field == "crd" || field == "all":
		s.ignoreStatus = field
	case field == "none" || field == "off" || field == "false":
	case argoversion.AllStatusIgnoredByDefault.In(s.Version):
		s.ignoreStatus = "all"
	default:
		s.ignoreStatus = "crd"
	}
}

func (s *Settings) decode(key string, into any) {
	if err := yaml.Unmarshal([]byte(s.Data[key]), into); err != nil {
		s.Faults = append(s.Faults, Fault{key, "its YAML does not load: " + err.Error()})
	}
}

// InstanceName is the name under which an Application tracks its objects.
func (s *Settings) InstanceName(app *Application) string {
	if app.Metadata.Namespace == s.Namespace {
		return app.Metadata.Name
	}
	return app.Metadata.Namespace + "_" + app.Metadata.Name
}
