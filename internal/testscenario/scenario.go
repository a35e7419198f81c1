// Package testscenario reads, generates and plays scenarios: what happens to one Application, in Git and in the cluster.
package testscenario

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/driftaudit/driftaudit/internal/argoversion"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/textfile"
)

// Suite is the scenarios of one installation.
type Suite struct {
	// Settings is the data of argocd-cm.
	Settings map[string]string `json:"settings,omitempty"`
	// Cluster holds manifests that are there before Argo CD is, such as CRDs and MutatingAdmissionPolicies.
	Cluster string `json:"cluster,omitempty"`
	// ControllerManager runs kube-controller-manager.
	ControllerManager bool       `json:"controllerManager,omitempty"`
	Scenarios         []Scenario `json:"-"`
}

// Scenario is the story of one Application, which has a folder and a namespace of its name.
type Scenario struct {
	Name  string `json:"-"`
	Story string `json:"story,omitempty"`
	// Application is a merge patch over a plain Application.
	Application kube.Content `json:"application,omitempty"`
	Steps       []Step       `json:"steps"`
	Expect      Outcome      `json:"expect,omitzero"`
	// Since replaces Expect from a release of Argo CD on. The last entry that applies counts.
	Since []Change `json:"since,omitempty"`
}

// Outcome is how a scenario ends.
type Outcome struct {
	ArgoCDSays string `json:"argocdSays"`
	// Findings are all those above info, each as "check Kind/name pointer…".
	Findings []string `json:"findings"`
}

// String is the same for equal outcomes, in whatever order the findings are listed.
func (o Outcome) String() string {
	return fmt.Sprintf("%s with %q", o.ArgoCDSays, slices.Sorted(slices.Values(o.Findings)))
}

// Change is an outcome from some releases on: the first on each line, oldest first.
type Change struct {
	Releases []string `json:"releases"`
	Expect   Outcome  `json:"expect"`
}

// Step has one of its first six fields.
type Step struct {
	// Commit puts manifests into Git, in place of those of the same kind and name.
	Commit string `json:"commit,omitempty"`
	// InGit and InCluster name an object as "Kind/name", to Patch or to Delete there.
	InGit     string `json:"inGit,omitempty"`
	InCluster string `json:"inCluster,omitempty"`
	// Apply puts manifests into the cluster, past Argo CD.
	Apply string `json:"apply,omitempty"`
	// Application is a merge patch for the Application.
	Application kube.Content `json:"application,omitempty"`
	Sync        *Sync        `json:"sync,omitempty"`

	// Patch is a JSON patch if a list. A mapping is a strategic merge patch, or a merge patch for a custom resource.
	Patch  any  `json:"patch,omitempty"`
	Delete bool `json:"delete,omitempty"`
	// Manager is the field manager of a write to the cluster.
	Manager    string `json:"manager,omitempty"`
	ServerSide bool   `json:"serverSide,omitempty"`
	// Subresource is "status" or "scale", for a Patch in the cluster.
	Subresource string `json:"subresource,omitempty"`
	// MayFail lets the API server refuse such a write.
	MayFail bool `json:"mayFail,omitempty"`
}

// Sync says how to sync.
type Sync struct {
	Prune bool `json:"prune,omitempty"`
}

const (
	suiteFile = "installation.yaml"
	sizeLimit = 1 << 20
)

// Load reads a folder: installation.yaml, if it is there, and a scenario from each other YAML file.
func Load(dir string) (Suite, error) {
	var suite Suite
	entries, err := os.ReadDir(dir)
	if err != nil {
		return suite, err
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch extension := filepath.Ext(path); {
		case entry.Name() == suiteFile:
			err = decodeFile(path, &suite)
		case extension == ".yaml" || extension == ".yml":
			scenario := Scenario{Name: strings.TrimSuffix(entry.Name(), extension)}
			if err = decodeFile(path, &scenario); err == nil {
				err = scenario.check(path)
			}
			suite.Scenarios = append(suite.Scenarios, scenario)
		}
		if err != nil {
			return suite, err
		}
	}
	return suite, nil
}

// decodeFile keeps the types of a patch's values, which textfile.DecodeFile would turn into text.
func decodeFile(path string, target any) error {
	text, err := textfile.ReadFileUpTo(path, sizeLimit)
	if err != nil {
		return err
	}
	if err := yaml.UnmarshalStrict(text, target); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func (s Scenario) check(path string) error {
	if len(s.Steps) == 0 || s.Expect.ArgoCDSays == "" {
		return fmt.Errorf("%s: a scenario needs steps and expect.argocdSays", path)
	}
	for i, step := range s.Steps {
		if err := step.check(); err != nil {
			return fmt.Errorf("%s: step %d: %w", path, i+1, err)
		}
	}
	if _, err := s.ExpectedOn(argoversion.Version{}); err != nil {
		return fmt.Errorf("%s: since: %w", path, err)
	}
	return nil
}

func (s Step) check() error {
	actions := 0
	for _, has := range []bool{s.Commit != "", s.InGit != "", s.InCluster != "", s.Apply != "", s.Application != nil, s.Sync != nil} {
		if has {
			actions++
		}
	}
	edits, changes := s.InGit != "" || s.InCluster != "", s.Patch != nil || s.Delete
	switch {
	case actions != 1:
		return errors.New("it needs exactly one of commit, inGit, inCluster, apply, application and sync, which is written sync: {}")
	case edits != changes:
		return errors.New("inGit and inCluster go with patch or delete")
	case s.Subresource != "" && (s.InCluster == "" || s.Patch == nil):
		return errors.New("subresource goes with inCluster and patch")
	}
	return nil
}

// ExpectedOn gives the outcome on one release.
func (s Scenario) ExpectedOn(version argoversion.Version) (Outcome, error) {
	outcome := s.Expect
	for _, change := range s.Since {
		if len(change.Releases) == 0 {
			return outcome, errors.New("an entry has no releases")
		}
		releases := make([]argoversion.Version, len(change.Releases))
		for i, text := range change.Releases {
			var err error
			if releases[i], err = argoversion.Parse(text); err != nil {
				return outcome, err
			}
		}
		if version.Has(releases...) {
			outcome = change.Expect
		}
	}
	return outcome, nil
}
