package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/driftaudit/driftaudit/internal/textfile"
)

const (
	configFlag     = "config"
	variablePrefix = "DRIFTAUDIT_"
	// maxConfigSize is all that a ConfigMap can hold.
	maxConfigSize = 1 << 20
)

// flagGroup binds some flags to a config. The config's values are their defaults.
type flagGroup func(*config, *pflag.FlagSet)

// configured gives cmd the groups' flags and --config, and runs it with the effective config.
func configured(cmd *cobra.Command, term *terminal, run func(context.Context, *config, []string) error, groups ...flagGroup) *cobra.Command {
	groups = append(groups, (*config).logFlags)
	cmd.Flags().SortFlags = false
	cmd.Flags().String(configFlag, "", "YAML config `FILE`; flags win over it, and so do "+variablePrefix+"* variables")
	bind(new(defaultConfig()), cmd.Flags(), groups)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		cfg, err := loadConfig(cmd.Flags(), groups)
		// Even a fault in the config is told in the log format that was asked for.
		if err := errors.Join(err, term.configureLog(cfg.Log)); err != nil {
			return usage(err)
		}
		return run(cmd.Context(), cfg, args)
	}
	return cmd
}

func bind(cfg *config, flags *pflag.FlagSet, groups []flagGroup) {
	for _, group := range groups {
		group(cfg, flags)
	}
}

// loadConfig reads the file, and lays the variables and then the given flags over it.
func loadConfig(given *pflag.FlagSet, groups []flagGroup) (*config, error) {
	cfg, defaults := &config{}, defaultConfig()
	var problems []error
	if _, paths := valuesOf(given.Lookup(configFlag)); len(paths) > 0 && paths[0] != "" {
		problems = append(problems, textfile.DecodeFile(paths[0], maxConfigSize, cfg))
		cfg.anchor(filepath.Dir(paths[0]))
	}
	cfg.Out, cfg.Listen = cmp.Or(cfg.Out, defaults.Out), cmp.Or(cfg.Listen, defaults.Listen)

	bound := pflag.NewFlagSet("", pflag.ContinueOnError)
	bind(cfg, bound, groups)
	bound.VisitAll(func(flag *pflag.Flag) {
		origin, values := valuesOf(given.Lookup(flag.Name))
		for _, value := range values {
			if err := flag.Value.Set(value); err != nil {
				problems = append(problems, fmt.Errorf("%s: %w", origin, err))
			}
		}
	})
	return cfg, errors.Join(problems...)
}

// valuesOf gives what a flag was set to, or else its variable. In a variable, commas separate a list's items.
func valuesOf(flag *pflag.Flag) (origin string, values []string) {
	list, isList := flag.Value.(interface{ GetSlice() []string })
	variable := variablePrefix + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
	value := os.Getenv(variable)
	switch {
	case flag.Changed && isList:
		return "--" + flag.Name, list.GetSlice()
	case flag.Changed:
		return "--" + flag.Name, []string{flag.Value.String()}
	case value == "":
		return "", nil
	case isList:
		return variable, splitList(value)
	default:
		return variable, []string{value}
	}
}

func splitList(text string) []string {
	var items []string
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}
