package audit

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/snapshot"
)

// permissionGroup is a set of permissions that people grant, or withhold, together.
type permissionGroup struct {
	role string
	// without says what the audit lacks without them.
	without string
	matches func(snapshot.Trial) bool
}

func isForbiddenSecret(trial snapshot.Trial) bool {
	return trial.Forbidden && trial.Resource.String() == "secrets"
}

func isForbiddenKind(trial snapshot.Trial) bool { return trial.Forbidden && !isForbiddenSecret(trial) }

func trialsWhere(trials []snapshot.Trial, matches func(snapshot.Trial) bool) []snapshot.Trial {
	return slices.DeleteFunc(slices.Clone(trials), func(trial snapshot.Trial) bool { return !matches(trial) })
}

// diagnosePermissions gives a warning for each group with something forbidden, and for each other fault.
func diagnosePermissions(subject, user string, trials []snapshot.Trial, groups []permissionGroup) []Diagnosis {
	var diagnoses []Diagnosis
	for _, group := range groups {
		if forbidden := trialsWhere(trials, group.matches); len(forbidden) > 0 {
			diagnoses = append(diagnoses, Diagnosis{
				Subject: subject, Outcome: OutcomeWarning, Fix: grant(group.role, user, forbidden),
				Message: fmt.Sprintf("listing %s is forbidden, so %s", resourcesOf(forbidden), group.without),
			})
		}
	}
	byProblem := map[string][]snapshot.Trial{}
	for _, trial := range trials {
		if trial.Problem != "" {
			byProblem[trial.Problem] = append(byProblem[trial.Problem], trial)
		}
	}
	for _, problem := range slices.Sorted(maps.Keys(byProblem)) {
		diagnoses = append(diagnoses, Diagnosis{
			Subject: subject, Outcome: OutcomeWarning, Message: fmt.Sprintf("cannot list %s: %s", resourcesOf(byProblem[problem]), problem),
		})
	}
	return diagnoses
}

// resourcesOf names the first few.
func resourcesOf(trials []snapshot.Trial) string {
	var names []string
	for _, trial := range trials {
		names = append(names, trial.Resource.String())
	}
	const named = 4
	if names = slices.Compact(names); len(names) > named {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:named], ", "), len(names)-named)
	}
	return strings.Join(names, ", ")
}

func grant(role, user string, forbidden []snapshot.Trial) string {
	advice := "To allow it, apply this in that cluster:"
	if rbacSubject(user) == "" {
		advice = "To allow it, apply this in that cluster, and bind it to " + user + ":"
	}
	return advice + "\n" + rolesFor(role, user, forbidden)
}

// rolesFor gives the roles that allow what was forbidden, as YAML, bound to the user where the credentials name one.
func rolesFor(prefix, user string, forbidden []snapshot.Trial) string {
	byNamespace := map[string][]snapshot.Trial{}
	for _, trial := range forbidden {
		byNamespace[trial.Namespace] = append(byNamespace[trial.Namespace], trial)
	}
	var documents []string
	for _, namespace := range slices.Sorted(maps.Keys(byNamespace)) {
		// Other rules get another name, so that applying a later fix does not undo an earlier one.
		rules := rulesFor(byNamespace[namespace])
		digest := sha256.Sum256([]byte(rules))
		name := fmt.Sprintf("%s-%x", prefix, digest[:3])
		kind, metadata := "ClusterRole", fmt.Sprintf("{name: %s}", name)
		if namespace != "" {
			kind, metadata = "Role", fmt.Sprintf("{name: %s, namespace: %q}", name, namespace)
		}
		const head = "apiVersion: rbac.authorization.k8s.io/v1\nkind: %s\nmetadata: %s\n"
		documents = append(documents, fmt.Sprintf(head, kind, metadata)+rules)
		if subject := rbacSubject(user); subject != "" {
			documents = append(documents, fmt.Sprintf(head+"roleRef: {apiGroup: rbac.authorization.k8s.io, kind: %s, name: %s}\nsubjects:\n- %s\n",
				kind+"Binding", metadata, kind, name, subject))
		}
	}
	return strings.Join(documents, "---\n")
}

func rulesFor(forbidden []snapshot.Trial) string {
	resources := map[string][]string{}
	for _, trial := range forbidden {
		resources[trial.Resource.Group] = append(resources[trial.Resource.Group], trial.Resource.Resource)
	}
	var rules strings.Builder
	rules.WriteString("rules:\n")
	for _, group := range slices.Sorted(maps.Keys(resources)) {
		slices.Sort(resources[group])
		fmt.Fprintf(&rules, "- apiGroups: [%q]\n  resources: [%s]\n  verbs: [get, list]\n", group, strings.Join(slices.Compact(resources[group]), ", "))
	}
	return rules.String()
}

// rbacSubject knows only service accounts: the server may prefix any other name that is in the credentials.
func rbacSubject(user string) string {
	account, isAccount := strings.CutPrefix(user, "system:serviceaccount:")
	namespace, name, _ := strings.Cut(account, ":")
	if !isAccount || name == "" {
		return ""
	}
	return fmt.Sprintf("{kind: ServiceAccount, namespace: %q, name: %q}", namespace, name)
}
