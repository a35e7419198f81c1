package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

	"github.com/driftaudit/driftaudit/audit"
	"github.com/driftaudit/driftaudit/audit/result"
)

type renderOptions struct {
	output string
}

func newRenderCommand(term *terminal) *cobra.Command {
	var opts renderOptions
	cmd := configured(&cobra.Command{
		Use:   "render NAMESPACE/NAME",
		Short: "Print the objects that Argo CD compares for one Application",
		Long: `Print one Application's objects as Argo CD compares them: at the revision that it last compared, with namespace
and tracking set, hooks left out, and Secret values masked.`,
		Example: "  driftaudit render argocd/ledger",
		Args:    cobra.ExactArgs(1),
	}, term, func(ctx context.Context, cfg *config, args []string) error {
		return runRender(ctx, opts, cfg, term, args[0])
	},
		(*config).clusterFlags, (*config).renderFlags)
	cmd.Flags().StringVarP(&opts.output, "output", "o", "yaml", "`FORMAT`: yaml, or json for one List")
	return cmd
}

func runRender(ctx context.Context, opts renderOptions, cfg *config, term *terminal, id string) error {
	write, known := map[string]func(io.Writer, []json.RawMessage) error{"yaml": writeDocuments, "json": writeList}[opts.output]
	if !known {
		return usage(fmt.Errorf("--output: %q is no format: use yaml or json", opts.output))
	}
	if namespace, name, _ := strings.Cut(id, "/"); namespace == "" || name == "" {
		return usage(fmt.Errorf("%q is not NAMESPACE/NAME, such as argocd/%s", id, strings.Trim(id, "/")))
	}
	options, err := cfg.auditOptions(term)
	if err != nil {
		return usage(err)
	}
	options.NoGit = false
	ctx, cancel := cfg.limited(ctx)
	defer cancel()
	objects, err := audit.Render(ctx, options, result.ApplicationID(id))
	if err != nil {
		return err
	}
	return write(term.stdout, objects)
}

func writeDocuments(w io.Writer, objects []json.RawMessage) error {
	for _, object := range objects {
		text, err := yaml.JSONToYAML(object)
		if err == nil {
			_, err = fmt.Fprintf(w, "---\n%s", text)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func writeList(w io.Writer, objects []json.RawMessage) error {
	return indented(w).Encode(struct {
		APIVersion string            `json:"apiVersion"`
		Kind       string            `json:"kind"`
		Items      []json.RawMessage `json:"items"`
	}{"v1", "List", append([]json.RawMessage{}, objects...)})
}

func indented(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder
}
