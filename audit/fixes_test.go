package audit_test

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"sigs.k8s.io/yaml"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/recording"
	"github.com/driftaudit/driftaudit/internal/testprogram"
)

// words splits a snippet as a shell does, by asking one.
func words(t *testing.T, command string) []string {
	t.Helper()
	output := testprogram.Output(t, testprogram.Command(t, "sh", "-c", `printf '%s\0' `+command))
	return strings.Split(strings.TrimSuffix(output, "\x00"), "\x00")
}

// remedy applies a finding's fix to an object of the dump, and gives false to drop the object.
type remedy func(kube.Key, kube.Content) bool

// remedyOf reads the first snippet that is a kubectl command, an ignore rule or a sync option that bears on a rule.
func remedyOf(t *testing.T, finding result.Finding) remedy {
	t.Helper()
	for i, snippet := range finding.Fix.Snippets {
		// Half of a fix ends nothing, and a dump has no Git for the other half.
		if i+1 < len(finding.Fix.Snippets) && finding.Fix.Snippets[i+1].Continues {
			continue
		}
		var fragment kube.Content
		if snippet.Language == "yaml" {
			must(t, yaml.Unmarshal([]byte(snippet.Text), &fragment))
		}
		switch {
		case strings.HasPrefix(snippet.Text, "kubectl patch"), strings.HasPrefix(snippet.Text, "kubectl delete"):
			// A deletion comes after the dry run that guards it.
			commands := strings.Split(snippet.Text, " &&\n")
			last := commands[len(commands)-1]
			if !strings.HasPrefix(last, "kubectl") {
				last = commands[0]
			}
			return commandRemedy(t, words(t, last))
		case strings.Contains(snippet.Text, "resource.customizations") || strings.Contains(snippet.Text, "resourceTrackingMethod"):
			return mergeInto("ConfigMap", "argocd-cm", fragment)
		case strings.Contains(snippet.Text, "ignoreDifferences") || strings.Contains(snippet.Text, "RespectIgnoreDifferences"):
			return mergeInto("Application", kube.String(fragment, "metadata", "name"), fragment)
		}
	}
	return nil
}

func commandRemedy(t *testing.T, command []string) remedy {
	t.Helper()
	return func(key kube.Key, content kube.Content) bool {
		target := strings.TrimSuffix(strings.ToLower(key.Kind)+"."+key.Group, ".") + "/" + key.Name
		if command[2] != target || (key.Namespace != "" && command[3] != "--namespace="+key.Namespace) {
			return true
		}
		if command[1] == "delete" {
			return false
		}
		patch, err := jsonpatch.DecodePatch([]byte(command[len(command)-1]))
		must(t, err)
		encoded, err := json.Marshal(content)
		must(t, err)
		encoded, err = patch.Apply(encoded)
		must(t, err)
		clear(content)
		must(t, json.Unmarshal(encoded, &content))
		// The server deletes an object whose last finalizer goes.
		return kube.Get(content, "metadata", "deletionTimestamp") == nil || kube.Get(content, "metadata", "finalizers") != nil
	}
}

func mergeInto(kind, name string, fragment kube.Content) remedy {
	return func(key kube.Key, content kube.Content) bool {
		if key.Kind == kind && key.Name == name {
			mergeFragment(content, fragment)
		}
		return true
	}
}

func mergeFragment(content, fragment kube.Content) {
	for key, value := range fragment {
		switch {
		case value == nil:
			delete(content, key)
		case kube.Map(value) != nil && kube.Map(content, key) != nil:
			mergeFragment(kube.Map(content, key), kube.Map(value))
		default:
			content[key] = value
		}
	}
}

// Each check's fixes are applied together, in one audit, as they belong to different objects.
func TestApplyingAFixEndsItsFinding(t *testing.T) {
	fixed := map[string]bool{}
	for _, name := range recordings {
		findings, remedies := map[string][]result.Finding{}, map[string][]remedy{}
		for _, finding := range auditOf(t, name).Findings {
			if apply := remedyOf(t, finding); apply != nil {
				findings[finding.Check], remedies[finding.Check] = append(findings[finding.Check], finding), append(remedies[finding.Check], apply)
				fixed[finding.Check] = true
			}
		}
		for check := range findings {
			t.Run(name+"/"+check, func(t *testing.T) {
				t.Parallel()
				assertFixed(t, openRecording(t, name), findings[check], remedies[check])
			})
		}
	}
	for check := range strings.FieldsSeq(`unmanaged-field leftover-field ignored-git-change ignored-cluster-change uncompared-resource
		orphaned-resource untracked-resource parameter-override copied-tracking sync-keeps-live-value controller-fight admission-rewrite
		unstable-render sync-failed prune-blocked rule-or-semantics rule-not-respected rule-matches-nothing rule-invalid`) {
		if !fixed[check] {
			t.Errorf("no %s finding has a patch or a rule", check)
		}
	}
}

func assertFixed(t *testing.T, r *recorded, findings []result.Finding, remedies []remedy) {
	t.Helper()
	r.edit(t, func(key kube.Key, content kube.Content) bool {
		return !slices.ContainsFunc(remedies, func(apply remedy) bool { return !apply(key, content) })
	})
	var applications []string
	for _, finding := range findings {
		applications = append(applications, cmp.Or(string(finding.Application), "*"))
	}
	res := run(t, selecting(r, applications...))
	for _, before := range findings {
		for _, after := range findingsOf(res, before.Application) {
			sameRule := before.Resource != nil || before.Application != "" || after.Rule.ID == before.Rule.ID
			if after.Check == before.Check && nameOf(after) == nameOf(before) && after.Writer == before.Writer && sameRule && after.Severity != result.Info {
				t.Errorf("%s: after %v it is still found: %s", before.Application, before.Fix.Snippets, after.Summary)
			}
		}
	}
}

func TestTheNarrowestRuleKeepsWhatAControllerChangesAndFreesTheRest(t *testing.T) {
	r := openRecording(t, recording.ArgoCD3)
	r.edit(t, func(key kube.Key, content kube.Content) bool {
		broad := []any{kube.Content{"group": "apps", "kind": "Deployment", "jsonPointers": []any{"/spec"}}}
		on("Application", "recommender", broad, "spec", "ignoreDifferences")(key, content)
		return true
	})
	findings := slices.DeleteFunc(findingsOf(run(t, selecting(r, "recommender")), "argocd/recommender"), func(f result.Finding) bool {
		return f.Check != "rule-too-broad"
	})
	if len(findings) != 1 {
		t.Fatalf("findings: %+v", findings)
	}
	assertFixed(t, r, findings, []remedy{remedyOf(t, findings[0])})
	for _, rule := range run(t, selecting(r, "recommender")).IgnoreRules {
		if rule.Application == "argocd/recommender" {
			assertPlaces(t, "hides", rule.Hides, "Deployment/recommender spec.template.spec.containers[recommender].resources.requests.cpu")
		}
	}
}

func TestAnIgnoredRandomValueIsNoChangeInGit(t *testing.T) {
	r := openRecording(t, recording.ArgoCD3)
	findings := findingsOf(auditOf(t, recording.ArgoCD3), "argocd/session-store")
	r.edit(t, func(key kube.Key, content kube.Content) bool {
		says("session-store", "Synced")(key, content)
		return remedyOf(t, findings[0])(key, content)
	})
	assertAlarms(t, findingsOf(run(t, selecting(r, "session-store")), "argocd/session-store"))
}

func TestAManagerThatIsNotAtWorkTodayIsNotCorrectedToAnother(t *testing.T) {
	r := openRecording(t, ownersRecording)
	r.editOne(t, "ConfigMap", "argocd-cm", func(content kube.Content) {
		kube.Set(content, "managedFieldsManagers: [keda]", "data", "resource.customizations.ignoreDifferences.apps_Deployment")
	})
	findings := findingsOf(run(t, r.options()), "")
	assertAlarms(t, findings)
	due("rule-matches-nothing", result.Info, "unused").assertPaid(t, findings)
}
