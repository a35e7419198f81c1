package gitsource

import (
	"context"
	"fmt"
	"strings"

	"github.com/driftaudit/driftaudit/gitsource/internal/access"
	"github.com/driftaudit/driftaudit/gitsource/internal/artifact"
	"github.com/driftaudit/driftaudit/gitsource/internal/job"
	"github.com/driftaudit/driftaudit/gitsource/internal/tree"
	"github.com/driftaudit/driftaudit/gitsource/spec"
)

// maxQuestions stops a render that walks a tree made to be endless.
const maxQuestions = 200_000

// host answers the questions of one source's renderer, and records them.
type host struct {
	ctx     context.Context
	client  *Client
	request Request
	sources []*openSource
	own     *openSource

	steps []step
	asked map[job.Query]bool
	// offered holds the folders and files that were read ahead.
	offered map[job.Query]step
	// unsteady is set when a question failed, and so might be answered otherwise next time.
	unsteady bool
}

// step is a question, and enough of its answer to tell whether another is the same.
type step struct {
	query       job.Query
	fingerprint string
	// source and real say which file it was, for a path.
	source *openSource
	real   string
}

// Ask answers a renderer.
func (h *host) Ask(query job.Query) job.Answer {
	if len(h.steps) >= maxQuestions {
		h.unsteady = true
		return job.Answer{Failure: job.Fail(fmt.Errorf("rendering was stopped after reading %d files", maxQuestions))}
	}
	taken, answer, content := h.look(query)
	if content != nil {
		var err error
		answer.Data, err = content()
		answer.Failure = job.Fail(err)
		h.unsteady = h.unsteady || err != nil
	}
	h.record(taken)
	return answer
}

func (h *host) record(taken step) {
	if h.asked == nil {
		h.asked = map[job.Query]bool{}
	}
	if !h.asked[taken.query] {
		h.asked[taken.query] = true
		h.steps = append(h.steps, taken)
	}
}

// look answers a question short of reading the content, which it leaves to the function that it returns, if any.
func (h *host) look(query job.Query) (taken step, answer job.Answer, content func() ([]byte, error)) {
	taken.query = query
	err := h.ctx.Err()
	switch {
	case err != nil:
	case query.Op == job.OpRevision:
		taken.fingerprint, answer.Data = h.own.Revision, []byte(h.own.Revision)
	case query.Op == job.OpChart || query.Op == job.OpDownload:
		var found *artifact.Artifact
		if found, err = h.download(query); err == nil {
			taken.fingerprint, content = found.Digest, func() ([]byte, error) { return found.Data(h.ctx) }
		}
	default:
		content, err = h.lookInTree(&taken, &answer)
	}
	if err != nil {
		taken.fingerprint, answer = "failed: "+err.Error(), job.Answer{Failure: job.Fail(err)}
	}
	return taken, answer, content
}

func (h *host) download(query job.Query) (*artifact.Artifact, error) {
	if query.Op == job.OpDownload {
		return h.client.artifacts.File(h.ctx, query.Root.URL)
	}
	return h.client.artifacts.Chart(h.ctx, artifact.Chart{
		Project:         h.request.Project,
		RepoURL:         query.Root.URL,
		Name:            query.Path,
		Version:         query.Root.Revision,
		PassCredentials: query.PassCredentials,
		Dependency:      true,
	})
}

func (h *host) lookInTree(taken *step, answer *job.Answer) (content func() ([]byte, error), err error) {
	if taken.source, err = h.source(taken.query.Root); err != nil {
		return nil, err
	}
	node, resolved, err := tree.Find(h.ctx, taken.source.root, taken.query.Path)
	if node == nil {
		return nil, err
	}
	node = h.request.edited(taken.source, resolved, node)
	answer.Kind, answer.Real, taken.real = node.Kind(), resolved, resolved
	var fingerprint strings.Builder
	fmt.Fprintf(&fingerprint, "%d %s\x00", answer.Kind, resolved)
	switch {
	case taken.query.Op == job.OpRead && answer.Kind == job.File:
		fingerprint.WriteString(node.ID())
		content = node.Data
	case taken.query.Op == job.OpList && answer.Kind == job.Dir:
		answer.Entries, err = node.Entries(h.ctx)
		for _, entry := range answer.Entries {
			fmt.Fprintf(&fingerprint, "%d %s\x00", entry.Kind, entry.Name)
		}
	}
	taken.fingerprint = fingerprint.String()
	return content, err
}

func (h *host) source(root job.Root) (*openSource, error) {
	if root.URL != "" {
		return h.client.openGit(h.ctx, h.request, spec.Source{RepoURL: root.URL, TargetRevision: root.Revision}, h.own.endpoint)
	}
	if root.Ref == "" {
		return h.own, nil
	}
	for i, source := range h.request.Sources {
		switch other := h.sources[i]; {
		case source.Ref != root.Ref:
		case source.Chart != "":
			return nil, fmt.Errorf("the source $%s is a chart, which cannot be referred to", root.Ref)
		case sameRepository(other, h.own) && other.Revision != h.own.Revision:
			return nil, fmt.Errorf("$%s is at %.7s and the source that uses it at %.7s, but one repository cannot be used at two commits",
				root.Ref, other.Revision, h.own.Revision)
		default:
			return other, nil
		}
	}
	return nil, fmt.Errorf("no source has the ref %s", root.Ref)
}

func sameRepository(a, b *openSource) bool {
	return a.endpoint != nil && b.endpoint != nil && access.Normalize(a.endpoint.Given) == access.Normalize(b.endpoint.Given)
}
