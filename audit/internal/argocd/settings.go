package argocd

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/driftaudit/driftaudit/audit/internal/glob"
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
	Faults         []Fault
	ServerSideDiff bool
	// PollEvery is 0 where polling is off.
	PollEvery time.Duration

	ignoreStatus          string
	ignoreAggregatedRoles bool
	knownTypeFields       map[string][]string
	exclusions            []resourceFilter
	inclusions            []resourceFilter
}

// Fault is a setting that Argo CD cannot load.
type Fault struct {
	Key     string
	Problem string
}

type resourceFilter struct {
	APIGroups []string `json:"apiGroups"`
	Kinds     []string `json:"kinds"`
	Clusters  []string `json:"clusters"`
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
	s := &Settings{Version: version, Namespace: namespace, Data: ConfigMapData(parameters), knownTypeFields: map[string][]string{}}
	maps.Copy(s.Data, ConfigMapData(configMap))
	s.Tracking = Tracking{
		Method:         s.Data["application.resourceTrackingMethod"],
		LabelKey:       cmp.Or(s.Data["application.instanceLabelKey"], "app.kubernetes.io/instance"),
		InstallationID: s.Data["installationID"],
		version:        version,
	}
	s.ServerSideDiff = serverSideDiff(s.Data["controller.diff.server.side"] == "true", controller)
	s.PollEvery = 3 * time.Minute
	if period, err := time.ParseDuration(s.Data["timeout.reconciliation"]); err == nil {
		s.PollEvery = period
	}
	s.readCompareOptions()
	s.decode("resource.exclusions", &s.exclusions)
	s.decode("resource.inclusions", &s.inclusions)
	s.readOverrides()
	if !slices.Contains([]string{ByLabel, ByAnnotation, ByBoth}, s.Tracking.Method) {
		s.Tracking.Method = ByLabel
		if argoversion.AnnotationTrackingByDefault.In(version) {
			s.Tracking.Method = ByAnnotation
		}
	}
	return s
}

// serverSideDiff lets the controller's own flags and variables beat the ConfigMap.
func serverSideDiff(configured bool, controller *kube.Object) bool {
	for _, container := range kube.List(controller.Content(), "spec", "template", "spec", "containers") {
		for _, variable := range kube.List(container, "env") {
			if value := kube.String(variable, "value"); value != "" && kube.String(variable, "name") == "ARGOCD_APPLICATION_CONTROLLER_SERVER_SIDE_DIFF" {
				configured = value == "true"
			}
		}
		for _, word := range append(kube.Strings(container, "command"), kube.Strings(container, "args")...) {
			if value, isFlag := strings.CutPrefix(word, "--server-side-diff-enabled"); isFlag {
				configured = value != "=false"
			}
		}
	}
	return configured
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

// ExcludedBy names the setting that makes Argo CD neither watch, compare nor apply a kind, or gives "".
func (s *Settings) ExcludedBy(key kube.Key, server string) string {
	matches := func(filter resourceFilter) bool {
		return filter.coversCluster(server) && (len(filter.APIGroups) == 0 || glob.Any(filter.APIGroups, key.Group)) &&
			(len(filter.Kinds) == 0 || slices.Contains(filter.Kinds, "*") || slices.Contains(filter.Kinds, key.Kind))
	}
	switch {
	case key.Group == "events.k8s.io" || key.Group == "metrics.k8s.io" || (key.Group == "" && key.Kind == "Event") ||
		(key.Group == "coordination.k8s.io" && key.Kind == "Lease"):
		return BuiltInExclusions
	case slices.ContainsFunc(s.exclusions, matches):
		return "resource.exclusions"
	case !slices.ContainsFunc(s.inclusions, matches) &&
		slices.ContainsFunc(s.inclusions, func(filter resourceFilter) bool { return filter.coversCluster(server) }):
		return "resource.inclusions"
	}
	return ""
}

// BuiltInExclusions is what ExcludedBy gives for the kinds that no setting brings back.
const BuiltInExclusions = "Argo CD's built-in exclusion list"

func (f resourceFilter) coversCluster(server string) bool {
	return len(f.Clusters) == 0 || glob.Any(f.Clusters, server)
}

// InstanceName is the name under which an Application tracks its objects.
func (s *Settings) InstanceName(app *Application) string {
	if app.Metadata.Namespace == s.Namespace {
		return app.Metadata.Name
	}
	return app.Metadata.Namespace + "_" + app.Metadata.Name
}
