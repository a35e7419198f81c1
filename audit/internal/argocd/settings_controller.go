package argocd

import (
	"strconv"
	"strings"
	"time"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// controllerOption is a setting of the application controller: a flag, whose default is a variable, which the shipped
// manifests fill from a key of a ConfigMap.
type controllerOption struct {
	flag, variable, key string
	// isSwitch says that the flag needs no value.
	isSwitch bool
}

var (
	serverSideDiffOption = controllerOption{"--server-side-diff-enabled", "ARGOCD_APPLICATION_CONTROLLER_SERVER_SIDE_DIFF", "controller.diff.server.side", true}
	pollOption           = controllerOption{"--app-resync", "ARGOCD_RECONCILIATION_TIMEOUT", "timeout.reconciliation", false}
	namespacesOption     = controllerOption{"--application-namespaces", "ARGOCD_APPLICATION_NAMESPACES", "application.namespaces", false}
)

// optionValue is what the controller's workload says of an option.
type optionValue struct {
	text string
	// inFlag and inVariable say where the workload itself spells it out.
	inFlag, inVariable bool
	// referred says that the workload may take it from another object.
	referred bool
}

// read lets the controller's own flags and variables beat the ConfigMap.
func (o controllerOption) read(data map[string]string, controller kube.Content) optionValue {
	value := optionValue{text: data[o.key]}
	for _, container := range kube.List(controller, "spec", "template", "spec", "containers") {
		value.referred = value.referred || kube.Get(container, "envFrom") != nil
		for _, variable := range kube.List(container, "env") {
			switch text := kube.String(variable, "value"); {
			case kube.String(variable, "name") != o.variable || value.inFlag:
			case text == "":
				value.referred = true
			default:
				value.text, value.inVariable = text, true
			}
		}
		if given := o.flagValues(append(kube.Strings(container, "command"), kube.Strings(container, "args")...)); len(given) > 0 {
			value.text, value.inFlag = given[len(given)-1], true
			if o == namespacesOption {
				value.text = strings.Join(given, ",")
			}
		}
	}
	return value
}

func (o controllerOption) flagValues(words []string) (values []string) {
	for i, word := range words {
		switch name, value, hasValue := strings.Cut(word, "="); {
		case name != o.flag:
		case hasValue:
			values = append(values, value)
		case o.isSwitch:
			values = append(values, "true")
		case i+1 < len(words):
			values = append(values, words[i+1])
		}
	}
	return values
}

func (s *Settings) readController(controller kube.Content, parametersRead bool) {
	s.ServerSideDiff, _ = strconv.ParseBool(strings.ToLower(serverSideDiffOption.read(s.Data, controller).text))
	s.PollEvery = pollPeriod(pollOption.read(s.Data, controller))
	namespaces := namespacesOption.read(s.Data, controller)
	s.applicationNamespaces = strings.Fields(strings.ReplaceAll(namespaces.text, ",", " "))
	neverSet := controller != nil && !namespaces.referred
	setOnController := namespaces.inFlag || namespaces.inVariable
	s.namespacesKnown = parametersRead || setOnController || neverSet
}

func pollPeriod(value optionValue) time.Duration {
	text, times := value.text, 1
	if days, inDays := strings.CutSuffix(text, "d"); inDays {
		text, times = days+"h", 24
	} else if value.inFlag {
		text += "s"
	}
	if period, err := time.ParseDuration(text); err == nil && period >= 0 {
		return period * time.Duration(times)
	}
	return 3 * time.Minute
}
