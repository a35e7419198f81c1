//go:build conformance

package offer_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"

	"github.com/driftaudit/driftaudit/audit"
	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/check"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/testgit"
)

func TestTheFirstFixOfEveryFindingEndsItAndChangesNothingElse(t *testing.T) {
	play(t, func(s *stage) {
		findings, before := s.audit(), s.objects()
		s.assertStoriesCause(findings)
		files := testgit.Files{}
		var commands []string
		for _, finding := range findings {
			commands = append(commands, s.paste(finding, files)...)
		}
		for _, command := range commands {
			if output, err := s.shell(command); err != nil {
				s.t.Errorf("%s\n%v: %s", command, err, output)
			}
		}
		s.t.Logf("ran %d commands, and changed %d files", len(commands), len(files))
		s.argo.Commit("Paste the fixes", files)
		s.settle()
		left := s.audit()
		s.assertOnlyNamedFieldsChanged(findings, before)

		// A fix must also outlast the next sync, and the controllers' next round.
		s.argo.Sync(s.names...)
		s.assertOnlyNamedFieldsChanged(findings, before)
		s.each(func(story story) string { return story.Controller })
		s.argo.Refresh(s.where(func(story story) bool { return story.Controller != "" })...)
		left = append(left, s.audit()...)
		lasting := map[string]bool{}
		for _, finding := range left {
			s.t.Errorf("after the fixes, %s has %s: %s", finding.Application, finding.Check, finding.Summary)
			lasting[finding.ID] = true
		}
		ended := slices.DeleteFunc(slices.Clone(findings), func(f result.Finding) bool { return lasting[f.ID] })
		s.t.Logf("Argo CD %s: the first fix ended %d of %d findings", s.argo.Version, len(ended), len(findings))
	})
}

// audit gives the findings above info.
func (s *stage) audit() []result.Finding {
	s.t.Helper()
	res := must(audit.Run(s.t.Context(), audit.Options{Access: audit.Access{Kubeconfig: s.argo.Kubeconfig}, ArgoCDVersion: s.argo.Version}))(s.t)
	for _, app := range res.Applications {
		if app.Coverage != result.Audited {
			s.t.Errorf("%s is %s: %s", app.ID, app.Coverage, app.Reason)
		}
	}
	return slices.DeleteFunc(res.Findings, func(f result.Finding) bool { return f.Severity == result.Info })
}

func (s *stage) assertStoriesCause(findings []result.Finding) {
	s.t.Helper()
	found := map[string][]string{}
	for _, finding := range findings {
		name := strings.TrimPrefix(string(finding.Application), "argocd/")
		found[name] = append(found[name], finding.Check)
	}
	for _, name := range append([]string{"", "root"}, s.names...) {
		if slices.Sort(found[name]); !slices.Equal(found[name], s.stories[name].Finds) {
			s.t.Errorf("%s has %v, and should have %v", name, found[name], s.stories[name].Finds)
		}
	}
}

// paste merges the YAML of a finding's first fix into the file that it names, and gives the commands to run.
func (s *stage) paste(finding result.Finding, files testgit.Files) (commands []string) {
	s.t.Helper()
	if len(finding.Fix.Snippets) == 0 {
		s.t.Errorf("%s: %s has nothing to paste: %s", finding.Application, finding.Check, finding.Fix.Text)
	}
	for i, snippet := range finding.Fix.Snippets {
		switch {
		case i > 0 && !snippet.Continues:
			return commands
		case snippet.Language == "sh":
			commands = append(commands, snippet.Text)
			continue
		case snippet.Place == nil:
			s.t.Errorf("%s: %q names no file", finding.Application, snippet.Title)
			continue
		}
		file, patch := snippet.Place.File, snippet.Text
		if files[file] == "" {
			files[file] = s.argo.Git.Git("show", "main:"+file)
		}
		if snippet.Place.Kind == result.InKustomization {
			patch = fmt.Sprintf("patches: [{patch: %q}]", patch)
		}
		files[file] = merged(s.t, files[file], patch)
	}
	return commands
}

// merged lays YAML over a file as Kustomize would, with Kubernetes' own code.
func merged(t *testing.T, text, patch string) string {
	t.Helper()
	document, changes := must(yaml.YAMLToJSON([]byte(text)))(t), must(yaml.YAMLToJSON([]byte(patch)))(t)
	key, version := kube.KeyOf(must(kube.Decode(document))(t))
	switch typed, err := scheme.Scheme.New(key.GroupKind().WithVersion(version)); {
	case string(changes) == "null":
	case err == nil:
		document = must(strategicpatch.StrategicMergePatch(document, changes, typed))(t)
	default:
		document = must(jsonpatch.MergePatch(document, changes))(t)
	}
	return string(must(yaml.JSONToYAML(document))(t))
}

// objects reads all that the stories deploy.
func (s *stage) objects() map[kube.Key]kube.Content {
	s.t.Helper()
	output := must(s.shell("kubectl get deployments,configmaps,secrets,services,hpa,queues --all-namespaces --output=json"))(s.t)
	objects := map[kube.Key]kube.Content{}
	for _, item := range kube.List(must(kube.Decode(json.RawMessage(output)))(s.t), "items") {
		if key, _ := kube.KeyOf(kube.Map(item)); slices.Contains(s.names, key.Namespace) {
			delete(kube.Map(item), "status")
			objects[key] = kube.Map(item)
		}
	}
	return objects
}

func (s *stage) assertOnlyNamedFieldsChanged(findings []result.Finding, before map[kube.Key]kube.Content) {
	s.t.Helper()
	after := s.objects()
	for key, was := range before {
		differences := []diff.Difference{diff.Whole(was, nil)}
		if after[key] != nil {
			differences = diff.Compare(was, after[key], diff.BuiltInSchema(key.GroupKind().WithVersion("v1")))
		}
		for _, d := range differences {
			pointer := d.Path.GitPointer()
			allowed := slices.Contains(s.stories[key.Namespace].AlsoChanges, key.Kind+"/"+key.Name+" "+pointer)
			// A default goes with the node that it is in.
			isDefault := len(d.Path) > 2 && d.Path.Parent().Last().Live == nil
			if isDefault {
				pointer = d.Path.UpTo(func(step diff.Step) bool { return step.Live == nil }).GitPointer()
			}
			if !allowed && !slices.ContainsFunc(findings, func(f result.Finding) bool { return names(f, key, pointer) }) {
				s.t.Errorf("%s: %s changed from %v to %v, and no finding named it", key, d.Path, d.Git(), d.Live())
			}
		}
	}
}

// names reports whether a finding is about a node that its fix is meant to change. A controller's value is meant to stay.
func names(finding result.Finding, key kube.Key, pointer string) bool {
	meantToStay := slices.Contains([]string{"controller-fight", "rule-not-respected", "immutable-field", "equivalent-value"}, finding.Check)
	if check.KeyOf(finding.Resource) != key || meantToStay {
		return false
	}
	return len(finding.Fields) == 0 || slices.ContainsFunc(finding.Fields, func(field result.Field) bool {
		return argocd.Within(pointer, field.Pointer) || (pointer != "" && argocd.Within(field.Pointer, pointer))
	})
}
