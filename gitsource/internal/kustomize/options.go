package kustomize

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/pflag"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
)

// buildOptions is kustomize.buildOptions from argocd-cm.
type buildOptions struct {
	library *krusty.Options
	helm    bool
	// plugins says that Argo CD may run plugins. We never do.
	plugins bool
}

func parseBuildOptions(text string) (buildOptions, error) {
	options := buildOptions{library: krusty.MakeDefaultOptions()}
	flags := pflag.NewFlagSet("kustomize.buildOptions", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	// Kustomize 3 wrote its flags with underscores.
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(strings.ReplaceAll(name, "_", "-"))
	})
	flags.BoolVar(&options.helm, "enable-helm", false, "")
	flags.BoolVar(&options.plugins, "enable-alpha-plugins", false, "")
	flags.BoolVar(&options.library.AddManagedbyLabel, "enable-managedby-label", false, "")
	restrictor := flags.String("load-restrictor", "", "")
	reorder := flags.String("reorder", "", "")
	if err := flags.Parse(strings.Fields(text)); err != nil {
		return options, fmt.Errorf("kustomize.buildOptions in argocd-cm: %w", err)
	}
	if *restrictor == types.LoadRestrictionsNone.String() || *restrictor == "none" {
		options.library.LoadRestrictions = types.LoadRestrictionsNone
	}
	options.library.Reorder = cmp.Or(krusty.ReorderOption(*reorder), krusty.ReorderOptionUnspecified)
	return options, nil
}
