package gitsource

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"time"

	"github.com/driftaudit/driftaudit/gitsource/internal/access"
	"github.com/driftaudit/driftaudit/gitsource/internal/artifact"
	"github.com/driftaudit/driftaudit/gitsource/internal/cache"
	"github.com/driftaudit/driftaudit/gitsource/internal/gitrepo"
	"github.com/driftaudit/driftaudit/gitsource/internal/job"
	"github.com/driftaudit/driftaudit/gitsource/internal/worker"
	"github.com/driftaudit/driftaudit/internal/mask"
)

const (
	defaultFetchTimeout  = 3 * time.Minute
	defaultRenderTimeout = 90 * time.Second
	defaultRenderMemory  = 512 << 20
)

// Client fetches each repository once. It is safe for concurrent use.
type Client struct {
	workspace *workspace
	resolver  *access.Resolver
	git       *gitrepo.Pool
	artifacts *artifact.Store
	cache     *cache.Cache
	workers   *worker.Pool
	// plugins is a pointer, so that a Client stays comparable.
	plugins *[]Plugin
	log     *slog.Logger
}

// Open makes a Client. It touches no network.
func Open(options Options) (*Client, error) {
	if options.FetchTimeout < 0 || options.RenderTimeout < 0 || options.RenderMemory < 0 {
		return nil, errors.New("the limits of a fetch and a render cannot be negative")
	}
	for _, plugin := range options.Plugins {
		if err := plugin.Validate(); err != nil {
			return nil, fmt.Errorf("the plugin %q: %w", plugin.Name, err)
		}
	}
	c := &Client{plugins: &options.Plugins, log: cmp.Or(options.Log, slog.New(slog.DiscardHandler))}
	config, err := accessConfig(options, c.log)
	if err != nil {
		return nil, err
	}
	if c.workspace, err = openWorkspace(options.CacheDir); err != nil {
		return nil, err
	}
	c.resolver = access.NewResolver(config)
	c.git = gitrepo.NewPool(c.workspace.folder(clonesFolder), c.log)
	c.cache = c.workspace.cache(c.log)
	c.artifacts = artifact.NewStore(c.resolver, c.cache)
	c.workers = worker.NewPool(options.WorkerCommand, worker.Limits{
		Time:   cmp.Or(options.RenderTimeout, defaultRenderTimeout),
		Memory: cmp.Or(options.RenderMemory, defaultRenderMemory),
	})
	return c, nil
}

func accessConfig(options Options, log *slog.Logger) (access.Config, error) {
	config := access.Config{
		RepoMap:         map[string]string{},
		KnownHosts:      options.KnownHosts,
		TLSCertificates: options.TLSCertificates,
		Timeout:         cmp.Or(options.FetchTimeout, defaultFetchTimeout),
		Log:             log,

		WorkloadIdentityURLs: options.WorkloadIdentityURLs,
	}
	for i, mapping := range options.RepoMap {
		if mapping.Prefix == "" || mapping.Target == "" {
			return config, fmt.Errorf("entry %d of the repository map needs both a prefix and a target", i+1)
		}
		config.RepoMap[mapping.Prefix] = cmp.Or(config.RepoMap[mapping.Prefix], mapping.Target)
	}
	for _, credential := range options.Credentials {
		config.Credentials = append(config.Credentials, access.NewCredential(credential.Template, credential.Data))
	}
	return config, nil
}

// Close stops the workers and removes temporary files.
func (c *Client) Close() error {
	c.workers.Close()
	c.resolver.Close()
	return errors.Join(c.git.Close(), c.cache.Close(), c.workspace.close())
}

// ServeWorker renders what a Client sends, until in ends. It sets limits on the whole process, which should do nothing
// else.
func ServeWorker(in io.Reader, out io.Writer) error { return worker.Serve(in, out) }

// maxErrorLength keeps a template's runaway message out of reports.
const maxErrorLength = 1000

// presentable is the last step of every error that leaves the package. The result wraps nothing but ErrUnavailable or
// ctx's error, since the errors within may hold more than their message.
func presentable(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	failure := job.Fail(err)
	failure.Message = fmt.Sprintf("%.*s", maxErrorLength, mask.Text(failure.Message))
	return failure.Err()
}
