package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/driftaudit/driftaudit/audit"
	"github.com/driftaudit/driftaudit/gitsource"
	"github.com/driftaudit/driftaudit/gitsource/spec"
	"github.com/driftaudit/driftaudit/internal/textfile"
)

// argoCDAPI holds the config's keys for Argo CD's API.
type argoCDAPI struct {
	ArgoCDServer    string            `json:"argocdServer,omitempty"`
	ArgoCDTokenFile string            `json:"argocdTokenFile,omitempty"`
	ArgoCDCAFile    string            `json:"argocdCAFile,omitempty"`
	ArgoCDRequests  int               `json:"argocdRequests,omitempty"`
	ArgoCDHosted    bool              `json:"argocdHosted,omitempty"`
	ArgoCDSettings  map[string]string `json:"argocdSettings,omitempty"`
}

func (a *argoCDAPI) apiFlags(f *pflag.FlagSet) {
	f.StringVar(&a.ArgoCDServer, "argocd-server", a.ArgoCDServer, "`URL` of Argo CD's API, which renders what cannot be rendered here; ARGOCD_SERVER by default")
	f.StringVar(&a.ArgoCDTokenFile, "argocd-token-file", a.ArgoCDTokenFile, "`FILE` with a read-only token for it; ARGOCD_AUTH_TOKEN by default")
	f.StringVar(&a.ArgoCDCAFile, "argocd-ca-file", a.ArgoCDCAFile, "`FILE` with its certificate or authority, in PEM")
	f.BoolVar(&a.ArgoCDHosted, "argocd-hosted", a.ArgoCDHosted, "also take the Applications and settings from the API, as no cluster of yours runs Argo CD")
}

func (c *config) apiOptions() (audit.ArgoCDAPI, error) {
	api := audit.ArgoCDAPI{
		Server: c.ArgoCDServer, Token: os.Getenv("ARGOCD_AUTH_TOKEN"), Requests: c.ArgoCDRequests, Hosted: c.ArgoCDHosted, Settings: c.ArgoCDSettings,
	}
	var problems []error
	if c.ArgoCDTokenFile != "" {
		token, err := textfile.ReadFile(c.ArgoCDTokenFile)
		api.Token, problems = string(token), append(problems, about("--argocd-token-file", err))
	}
	if c.ArgoCDCAFile != "" {
		certificates, err := textfile.ReadFile(c.ArgoCDCAFile)
		api.CA, problems = string(certificates), append(problems, about("--argocd-ca-file", err))
	}
	// A shell may have ARGOCD_SERVER for the argocd command's sake. That alone asks nothing of us.
	asked := c.ArgoCDHosted || c.ArgoCDTokenFile != ""
	liveWithToken := strings.TrimSpace(api.Token) != "" && len(c.Snapshots) == 0
	if asked || liveWithToken {
		api.Server = cmp.Or(api.Server, os.Getenv("ARGOCD_SERVER"))
	}
	if api.Server == "" && c.ArgoCDTokenFile != "" {
		problems = append(problems, errors.New("--argocd-token-file needs --argocd-server"))
	}
	return api, errors.Join(problems...)
}

// plugin says what to do with one config management plugin.
type plugin struct {
	Name         string          `json:"name,omitempty"`
	Renderer     string          `json:"renderer,omitempty"`
	BuildOptions string          `json:"buildOptions,omitempty"`
	Kustomize    *spec.Kustomize `json:"kustomize,omitempty"`
	Helm         *spec.Helm      `json:"helm,omitempty"`
	Directory    *spec.Directory `json:"directory,omitempty"`
	ShowValues   bool            `json:"showValues,omitempty"`
}

// pluginOptions gives the plugins that have a stand-in, and the names of those whose values may be shown.
func (c *config) pluginOptions() (mapped []gitsource.Plugin, shown []string, _ error) {
	var problems []error
	for i, p := range c.Plugins {
		at := fmt.Sprintf("plugins[%d]", i)
		if slices.ContainsFunc(c.Plugins[:i], func(earlier plugin) bool { return earlier.Name == p.Name }) {
			problems = append(problems, fmt.Errorf("%s: the name %q has an entry already", at, p.Name))
		}
		if p.ShowValues {
			shown = append(shown, p.Name)
		}
		if p.Helm != nil && len(p.Helm.ValuesObject) > 0 {
			problems = append(problems, fmt.Errorf("%s: the config reads every value as text, so write helm.valuesObject as YAML in helm.values", at))
		}
		standIn := gitsource.Plugin{Name: p.Name, Renderer: p.Renderer, BuildOptions: p.BuildOptions, Kustomize: p.Kustomize, Helm: p.Helm, Directory: p.Directory}
		if standIn != (gitsource.Plugin{Name: p.Name}) {
			mapped, problems = append(mapped, standIn), append(problems, about(at, standIn.Validate()))
		}
	}
	return mapped, shown, errors.Join(problems...)
}
