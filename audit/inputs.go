package audit

import (
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/snapshot"
	"github.com/driftaudit/driftaudit/internal/kube"
)

const (
	inputsFormat  = "driftaudit-inputs"
	inputsVersion = 1
)

// Inputs is all that one run, or one shard of it, gathered. It is masked, and enough to judge again with no network.
type Inputs struct {
	header   inputsHeader
	snapshot *snapshot.Snapshot
	// gathered follows the snapshot's Applications.
	gathered []*facts.Gathered
	// judged holds the verdicts that gathering reached on its way, and indexed the installation that it built for them.
	// They save work, and are never stored.
	judged  []*verdict
	indexed *facts.Installation
}

// inputsHeader is the first line of the stored form. A line for each Application follows, then the snapshot.
type inputsHeader struct {
	Format        string          `json:"format"`
	Version       int             `json:"version"`
	ToolVersion   string          `json:"toolVersion"`
	ArgoCDVersion string          `json:"argocdVersion"`
	Shard         Shard           `json:"shard"`
	Policy        Policy          `json:"policy"`
	Incomplete    string          `json:"incomplete,omitempty"`
	Warnings      []string        `json:"warnings,omitempty"`
	Proposal      []*kube.Object  `json:"proposal,omitempty"`
	UpgradeTo     string          `json:"upgradeTo,omitempty"`
	Applications  int             `json:"applications"`
	AuditLogs     []loggedCluster `json:"auditLogs,omitempty"`
	Pseudonyms    bool            `json:"pseudonyms,omitempty"`
}

// Write stores the inputs as gzipped JSON values, one after another.
func (in *Inputs) Write(w io.Writer) error {
	compressed := gzip.NewWriter(w)
	encoder := json.NewEncoder(compressed)
	err := encoder.Encode(in.header)
	for i := 0; err == nil && i < len(in.gathered); i++ {
		err = encoder.Encode(in.gathered[i])
	}
	if err == nil {
		err = snapshot.Write(compressed, in.snapshot)
	}
	return cmp.Or(err, compressed.Close())
}

// ReadInputs reads what Write stored, in this or any earlier release.
func ReadInputs(r io.Reader) (*Inputs, error) {
	in, err := readInputs(r)
	if err != nil {
		return nil, fmt.Errorf("reading a run's inputs: %w", err)
	}
	return in, nil
}

func readInputs(r io.Reader) (*Inputs, error) {
	compressed, err := gzip.NewReader(r)
	if err != nil {
		return nil, err
	}
	decoder, in := json.NewDecoder(compressed), &Inputs{}
	switch err := decoder.Decode(&in.header); {
	case err != nil:
		return nil, err
	case in.header.Format != inputsFormat:
		return nil, errors.New("the file holds something else")
	case in.header.Version > inputsVersion:
		return nil, fmt.Errorf("they have format version %d, which needs a newer driftaudit", in.header.Version)
	}
	for range in.header.Applications {
		in.gathered = append(in.gathered, facts.NewGathered())
		if err := decoder.Decode(in.gathered[len(in.gathered)-1]); err != nil {
			return nil, err
		}
	}
	if in.snapshot, err = snapshot.Decode(decoder); err != nil {
		return nil, err
	}
	// Reading to the end checks the checksum.
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, cmp.Or(err, errors.New("something follows their snapshot"))
	}
	misplaced := func(g *facts.Gathered) bool { return g.Cluster < 0 || g.Cluster >= len(in.snapshot.Clusters) }
	if len(in.gathered) != len(in.snapshot.ControlPlane.Applications) || slices.ContainsFunc(in.gathered, misplaced) {
		return nil, errors.New("their Applications and their snapshot do not fit together")
	}
	return in, nil
}

// settings reads Argo CD's settings, with proposed ConfigMaps in place of the real ones.
func (in *Inputs) settings(proposal []*kube.Object) *argocd.Settings {
	plane := in.snapshot.ControlPlane
	configMap := func(name string) *kube.Object {
		for _, object := range proposal {
			if object.Key().Kind == "ConfigMap" && object.Key().Name == name {
				return object
			}
		}
		return plane.ConfigMaps[name]
	}
	// An unknown version is stored as "", which parses to the zero Version.
	version, _ := argocd.ParseVersion(in.header.ArgoCDVersion)
	return argocd.NewSettings(plane.Namespace, version, configMap(settingsName), configMap(parametersName), plane.Controller)
}

const (
	settingsName   = "argocd-cm"
	parametersName = "argocd-cmd-params-cm"
)

func (in *Inputs) entries() []*facts.Entry {
	entries := make([]*facts.Entry, len(in.gathered))
	inParallel(len(entries), processors(), func(i int) {
		// One that does not parse was marked as failed when it was gathered.
		app, _ := argocd.ParseApplication(in.snapshot.ControlPlane.Applications[i])
		entries[i] = &facts.Entry{Application: app, Gathered: in.gathered[i]}
	})
	return entries
}
