package gitrepo

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"

	"github.com/driftaudit/driftaudit/gitsource/internal/job"
)

const (
	// historyDepth is how many commits are fetched at a time when more than a few are needed.
	historyDepth = 250
	// After fewSingles commits fetched one by one, recent history is cheaper; after manySingles, all of it is.
	fewSingles  = 3
	manySingles = 20
	// After maxFailures fetches have failed, the repository counts as down.
	maxFailures = 2
)

// want is one fetch: a commit and its ancestors to a depth, or with no hash every branch and tag in full.
type want struct {
	hash  plumbing.Hash
	depth int
}

var everything = want{}

func recent(refs *packp.AdvRefs) want {
	if refs.Head == nil {
		return everything
	}
	return want{*refs.Head, historyDepth}
}

// obtain gives a commit, and fetches the least that will bring it.
func (r *Repository) obtain(ctx context.Context, hash plumbing.Hash, depth int) (*Commit, error) {
	var commit *Commit
	err := r.fetchUntil(ctx, func() bool {
		commit = r.store.find(hash)
		return commit != nil
	}, func(refs *packp.AdvRefs) []want { return r.plan(refs, hash, depth) })
	if commit == nil && err == nil {
		err = job.Unavailable("%s does not have the commit %s", r.endpoint.Name, hash)
	}
	return commit, err
}

func (r *Repository) plan(refs *packp.AdvRefs, hash plumbing.Hash, depth int) []want {
	direct, allowed := directly(refs, hash, depth)
	switch {
	case !refs.Capabilities.Supports(capability.Shallow) && allowed:
		return []want{everything, direct}
	case !refs.Capabilities.Supports(capability.Shallow):
		return []want{everything}
	case !allowed:
		return []want{recent(refs), everything}
	case r.singles < fewSingles || depth > 1 && r.singles < manySingles:
		return []want{direct, recent(refs), everything}
	case r.singles < manySingles:
		return []want{recent(refs), direct, everything}
	}
	return []want{recent(refs), everything, direct}
}

// directly says how to ask for a commit itself: a server hands out what it advertises, and the rest only if it says so.
func directly(refs *packp.AdvRefs, hash plumbing.Hash, depth int) (want, bool) {
	for name, tip := range refs.References {
		if tip == hash || refs.Peeled[name] == hash {
			return want{tip, depth}, true
		}
	}
	isHead := refs.Head != nil && *refs.Head == hash
	return want{hash, depth}, isHead ||
		refs.Capabilities.Supports(capability.AllowReachableSHA1InWant) ||
		refs.Capabilities.Supports(capability.AllowTipSHA1InWant)
}

// fetchUntil works through a plan until found is content. No fetch is made twice in a run.
func (r *Repository) fetchUntil(ctx context.Context, found func() bool, plan func(*packp.AdvRefs) []want) error {
	if found() || r.endpoint.URL == nil {
		return nil
	}
	refs, err := r.refs(ctx)
	if err != nil {
		return err
	}
	if err := r.store.fetching.Acquire(ctx); err != nil {
		return err
	}
	defer r.store.fetching.Release()
	for _, step := range plan(refs) {
		if found() {
			return nil
		}
		if err := r.fetchOnce(ctx, step); err != nil {
			return err
		}
	}
	found()
	return nil
}

func (r *Repository) fetchOnce(ctx context.Context, step want) error {
	if err, ok := r.tried[step]; ok {
		return err
	}
	if len(r.failures) >= maxFailures {
		return r.failures[0]
	}
	r.store.pool.log.DebugContext(ctx, "fetching", "repository", r.endpoint.Name, "commit", step.hash, "depth", step.depth)
	err := r.endpoint.Fetch(ctx, func(ctx context.Context) error {
		err := r.download(ctx, step)
		if errors.Is(err, errNotOurs) && step != everything {
			// The plan's next step may still bring it.
			return nil
		}
		return err
	})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if r.tried == nil {
		r.tried = map[want]error{}
	}
	r.tried[step] = err
	r.singles++
	if err != nil {
		r.failures = append(r.failures, err)
	}
	return err
}

// request has no "have" lines. The pack then stands alone, and multi_ack, which Azure DevOps demands and go-git cannot
// negotiate with, is harmless.
func (w want) request(refs *packp.AdvRefs) *packp.UploadRequest {
	request := packp.NewUploadRequestFromCapabilities(refs.Capabilities)
	request.Capabilities.Delete(capability.ThinPack)
	if refs.Capabilities.Supports(capability.NoProgress) {
		_ = request.Capabilities.Set(capability.NoProgress)
	}
	if w.depth > 0 && refs.Capabilities.Supports(capability.Shallow) {
		_ = request.Capabilities.Set(capability.Shallow)
		request.Depth = packp.DepthCommits(w.depth)
	}
	if w != everything {
		request.Wants = []plumbing.Hash{w.hash}
		return request
	}
	tips := map[plumbing.Hash]bool{}
	if refs.Head != nil {
		tips[*refs.Head] = true
	}
	for name, hash := range refs.References {
		if strings.HasPrefix(name, branchPrefix) || strings.HasPrefix(name, tagsPrefix) {
			tips[hash] = true
		}
	}
	request.Wants = slices.Collect(maps.Keys(tips))
	return request
}
