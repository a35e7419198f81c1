package pullrequest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/transport"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"
	"github.com/go-git/go-git/v5/storage/memory"
)

// branchPrefix starts every branch that is ever written.
const branchPrefix = "driftaudit/"

// remote is a repository as it was when it was opened. It uses go-git's sessions and not its clone, which would fetch
// every file and cannot delete a branch on condition that nobody has moved it.
type remote struct {
	upload  transport.UploadPackSession
	receive transport.ReceivePackSession
	refs    *packp.AdvRefs
	objects *memory.Storage
}

func (h *host) openRemote(ctx context.Context, repository string) (*remote, error) {
	endpoint, err := transport.NewEndpoint(h.web.String() + "/" + repository + ".git")
	if err != nil {
		return nil, err
	}
	client := githttp.NewClientWithOptions(h.http, &githttp.ClientOptions{RedirectPolicy: githttp.NoFollowRedirects})
	login, r := &githttp.BasicAuth{Username: h.user, Password: h.Token}, &remote{objects: memory.NewStorage()}
	if r.upload, err = client.NewUploadPackSession(endpoint, login); err != nil {
		return nil, err
	}
	if r.receive, err = client.NewReceivePackSession(endpoint, login); err != nil {
		return nil, err
	}
	r.refs, err = r.upload.AdvertisedReferencesContext(ctx)
	return r, explainGit(err)
}

func explainGit(err error) error {
	switch {
	case errors.Is(err, transport.ErrAuthenticationRequired), errors.Is(err, transport.ErrAuthorizationFailed):
		return fmt.Errorf("%w: it needs the right to read the repository and to push", errTokenRefused)
	case errors.Is(err, transport.ErrRepositoryNotFound):
		return errNotFound
	}
	return err
}

// tip is the zero hash for a branch that does not exist.
func (r *remote) tip(branch string) plumbing.Hash {
	return r.refs.References[plumbing.NewBranchReferenceName(branch).String()]
}

// branchAt gives the branch that a targetRevision follows, if that is still at the commit.
func (r *remote) branchAt(revision, commit string) (string, error) {
	branch := strings.TrimPrefix(revision, "refs/heads/")
	for _, link := range r.refs.Capabilities.Get(capability.SymRef) {
		if head, isHead := strings.CutPrefix(link, "HEAD:refs/heads/"); isHead && (revision == "" || revision == "HEAD") {
			branch = head
		}
	}
	switch tip, tried := r.tip(branch), plumbing.NewHash(commit); {
	case tip.IsZero():
		return "", fmt.Errorf("the targetRevision %q is not a branch, so there is nothing to merge into", revision)
	case tip != tried:
		return "", fmt.Errorf("the branch %s has moved to %s, and the patch was tried on %s. Run again when Argo CD has compared the new commit",
			branch, short(tip), short(tried))
	}
	return branch, nil
}

// fetch gets commits with their trees, and none of their history. A server that can leave out the files does.
func (r *remote) fetch(ctx context.Context, commits ...plumbing.Hash) error {
	request := packp.NewUploadPackRequest()
	request.Wants, request.Depth = slices.Compact(slices.DeleteFunc(commits, plumbing.Hash.IsZero)), packp.DepthCommits(1)
	err := request.Capabilities.Set(capability.Shallow)
	if r.refs.Capabilities.Supports(capability.Filter) {
		request.Filter, err = packp.FilterBlobNone(), errors.Join(err, request.Capabilities.Set(capability.Filter))
	}
	if err != nil {
		return err
	}
	pack, err := r.upload.UploadPack(ctx, request)
	if err != nil {
		return explainGit(err)
	}
	return errors.Join(packfile.UpdateObjectStorage(r.objects, pack), pack.Close())
}

// push moves one of our branches, and only if it is still at from. The zero hash stands for no branch.
func (r *remote) push(ctx context.Context, branch string, from, to plumbing.Hash, objects []plumbing.Hash) error {
	if !strings.HasPrefix(branch, branchPrefix) {
		return fmt.Errorf("refusing to write to %s, which is not below %s", branch, branchPrefix)
	}
	request := packp.NewReferenceUpdateRequest()
	request.Commands = []*packp.Command{{Name: plumbing.NewBranchReferenceName(branch), Old: from, New: to}}
	if err := request.Capabilities.Set(capability.ReportStatus); err != nil {
		return err
	}
	if !to.IsZero() {
		var pack bytes.Buffer
		if _, err := packfile.NewEncoder(&pack, r.objects, false).Encode(objects, 0); err != nil {
			return err
		}
		request.Packfile = io.NopCloser(&pack)
	}
	report, err := r.receive.ReceivePack(ctx, request)
	switch err = explainGit(err); {
	case err == nil, errors.Is(err, errTokenRefused), errors.Is(err, errNotFound):
		return err
	case report != nil:
		return fmt.Errorf("it has moved meanwhile, or a rule of the server forbids it (%w)", err)
	}
	return fmt.Errorf("%w; the push may have arrived all the same, and the next run goes on from there", err)
}
